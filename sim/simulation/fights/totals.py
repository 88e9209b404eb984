"""The totals of some fights of one scenario."""

from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.engine.state.codes import Outcome
from sim.jit.records import as_array
from sim.packing.book import BookNames
from sim.simulation.fights.simulator import Simulator
from sim.simulation.fights.tally import HALF_WORD, MARGINS, OUTCOMES

NO_FIGHT = np.iinfo(np.int64).max
_SKILL_TOTALS = ("total_uses", "total_damage", "total_limited", "total_crowded")
FIGURES = ("deaths", "overkill", "taken", "stamina", "dealt", "dealt_squares", "health", "health_squares")


@dataclass
class Counts:
    names: BookNames
    activations: int
    outcomes: NDArray[Any]  # by the side that went first, and outcome
    any_death: NDArray[Any]
    rounds: NDArray[Any]
    margins: NDArray[Any]  # by outcome and margin
    examples: NDArray[Any]
    fighters: NDArray[Any]  # by FIGURES and fighter, as Python integers that cannot overflow
    endings: NDArray[Any]  # by fighter and Ending
    skills: NDArray[Any]  # uses, damage, turns cut short and summons with no room, by known skill

    @property
    def fights(self) -> int:
        return int(self.outcomes.sum())

    def count(self, outcome: Outcome) -> int:
        return int(self.outcomes[:, outcome].sum())

    def wins(self) -> float:
        return self.count(Outcome.WIN)

    def score(self) -> float:
        """Wins, with a draw or a timeout as half of one."""
        return self.wins() + (self.count(Outcome.DRAW) + self.count(Outcome.TIMEOUT)) / 2

    def figure(self, name: str, who: int) -> int:
        return int(self.fighters[FIGURES.index(name), who])

    def __add__(self, other: "Counts") -> "Counts":
        sums = {field.name: getattr(self, field.name) + getattr(other, field.name) for field in fields(self)[1:]}
        return Counts(self.names, **sums | {"examples": np.minimum(self.examples, other.examples)})


def _drain(counts: NDArray[Any]) -> NDArray[Any]:
    taken = counts.copy()
    counts[...] = 0
    return taken


def play_for_totals(simulator: Simulator, seed: int, first: int, count: int) -> Counts:
    """Takes what the simulator has counted, and leaves its counts at zero."""
    simulator.play(seed, first, count)
    tally, fight, names = simulator.tally, simulator.fight, simulator.packed.names
    fighters = _drain(as_array(tally.fighters)[: len(names.fighters)])
    figures = [fighters[name].astype(object) for name in FIGURES[:4]]
    for figure in (fighters["dealt"], fighters["health"]):
        squares = (figure["squares_high"].astype(object) << HALF_WORD) + figure["squares_low"].astype(object)
        figures += [figure["total"].astype(object), squares]
    margins = _drain(as_array(tally.margins)).reshape(OUTCOMES, MARGINS)
    return Counts(
        replace(names, actions=[], formulas=[]),  # which only replays and faults need
        simulator.take_activations(),
        _drain(as_array(tally.outcomes)).reshape(2, OUTCOMES),
        _drain(as_array(tally.any_death)),
        _drain(as_array(tally.rounds)[: simulator.packed.game.rules.max_rounds + 1]),
        margins,
        np.where(margins > 0, as_array(tally.examples).reshape(OUTCOMES, MARGINS), NO_FIGHT),
        np.array(figures),
        _drain(as_array(fight.fighters)["total_endings"][: len(names.fighters)]),
        np.array([_drain(simulator.skills[name]) for name in _SKILL_TOTALS], dtype=object),
    )
