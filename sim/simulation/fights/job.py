"""The one job that plays fights. A study says who fights, and whether to keep totals or each fight's result."""

from collections.abc import Callable, Hashable, Sequence
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Protocol

from sim.agents.learning.play import Play
from sim.execution.jobs import P, Player
from sim.execution.precision import Precision, PrecisionJob
from sim.game.game import Game
from sim.game.lineups import Lineup
from sim.simulation.fights.entry_point import engine
from sim.simulation.fights.packed_scenario import PackedScenario
from sim.simulation.fights.simulator import Simulator, SimulatorPool
from sim.simulation.run_options import worth_a_call

# Plays a number of fights, given a simulator, the seed, the first fight's number and the count, and returns what is
# kept of them: `play_for_totals`, `play_for_results` or `play_in_blocks`.
Collector = Callable[[Simulator, int, int, int], P]
Borrow = Callable[[], AbstractContextManager[Simulator]]


class FightSetup(Protocol):
    """Who fights. It is pickled for a cluster's workers, and so packs nothing until it is opened."""

    @property
    def key(self) -> Hashable:
        """Plain values that tell these fighters from those of the study's other jobs."""

    @property
    def shared(self) -> Sequence[object]:
        """The large objects that it has in common with other jobs, such as the game."""

    @property
    def fighters(self) -> int: ...

    @property
    def agents(self) -> tuple[str, str]: ...

    @property
    def packed(self) -> PackedScenario: ...

    def open(self) -> Borrow: ...


@dataclass(frozen=True)
class ScenarioSetup:
    """A scenario that is packed on its own. `RosterRun` is the other kind of setup, for very many short runs."""

    pack: Callable[[tuple[str, str]], PackedScenario]
    agents: tuple[str, str]
    fighters: int
    key: Hashable
    shared: Sequence[object]

    @classmethod
    def of(cls, game: Game, lineup: Lineup, agents: tuple[str, str]) -> "ScenarioSetup":
        return cls(partial(PackedScenario.pack, game, lineup), agents, len(lineup.entrants), lineup.arguments, (game,))

    def __reduce__(self) -> tuple[object, ...]:
        return ScenarioSetup, (self.pack, self.agents, self.fighters, self.key, self.shared)

    @cached_property
    def packed(self) -> PackedScenario:
        return self.pack(self.agents)

    def open(self) -> Borrow:
        return SimulatorPool(self.packed).borrow


class FightJob(PrecisionJob[P]):
    """Plays `size` fights from number `first` on, or with a precision as many of them as that needs."""

    needs = (engine,)

    def __init__(
        self,
        setup: FightSetup,
        play: Play | None,
        collect: Collector[P],
        seed: int,
        size: int,
        first: int = 1,
        precision: Precision[P] | None = None,
        least: int = 16,
    ) -> None:
        super().__init__(size, precision)
        self.setup, self.play, self.collect, self.seed, self.first = setup, play, collect, seed, first
        self.key = setup.key, setup.agents, play and play.digest, seed, first, size
        self.shared = (*setup.shared, play) if play else setup.shared
        self.kind, self.least = (setup.agents, setup.fighters), worth_a_call(least, setup.agents)

    def open(self) -> Player[P]:
        borrow = self.setup.open()

        def play(start: int, length: int) -> P:
            with borrow() as simulator:
                simulator.use(self.play)
                return self.collect(simulator, self.seed, self.first + start, length)

        return play
