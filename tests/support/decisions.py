"""Steps through a fight in Python, where the engine's functions work on the same memory as when they are compiled."""

import numpy as np

from sim.engine.choices.choice_list import Manner, adopt, note_repertoires
from sim.engine.choices.listing import list_choices
from sim.engine.state.book import Book
from sim.engine.state.codes import Outcome
from sim.engine.turns.forward_model import advance, take
from sim.engine.turns.starting import begin_fight, prepare, take_places
from sim.game.lineups import line_up
from sim.jit.records import view
from sim.simulation.fights.packed_scenario import PackedScenario
from sim.simulation.fights.simulator import Simulator


class Decision:
    """A fight that stands at a decision, with its choices listed."""

    def __init__(self, game, encounter):
        self.packed = PackedScenario.pack(game, line_up(game, encounter), ("tactical", "tactical"))
        simulator = Simulator(self.packed)
        self.book, self.fight, self.mind = view(Book, simulator.memory[0]), simulator.fight, simulator.mind
        self.legal = self.mind.legal
        prepare(self.book, self.fight)
        note_repertoires(self.book, self.legal)
        take_places(self.book, self.fight)
        with np.errstate(over="ignore"):
            begin_fight(self.book, self.fight, np.uint64(1), 1)
        self._advance()

    @property
    def choices(self):
        return self.legal.choices[: self.legal.count]

    def of(self, name):
        """The choices of a skill, or of a Manner such as "away"."""
        if name.upper() in Manner.__members__:
            return [each for each in self.choices if each.manner == Manner[name.upper()]]
        names = self.packed.names.actions
        return [each for each in self.choices if each.action >= 0 and names[each.action].skill == name]

    def subjects(self, name):
        return {self.packed.names.fighters[each.subject] for each in self.of(name)}

    @np.errstate(over="ignore")
    def take(self, choice):
        """Makes the choice, and plays on to the next decision."""
        adopt(self.book, self.fight, self.legal, choice)
        take(self.book, self.fight)
        self._advance()

    @np.errstate(over="ignore")
    def _advance(self):
        if advance(self.book, self.fight):
            list_choices(self.book, self.fight, self.mind.navigator, self.legal)
        assert self.fight.outcome != Outcome.FAULT
