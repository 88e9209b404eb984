"""Plays very many short runs that differ only in who fights and with which skills, without packing each one."""

import hashlib
import threading
from collections.abc import Hashable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from sim.agents.kinds import Agent
from sim.agents.learning.play import BlockIds, Play
from sim.agents.packing import pack_mind
from sim.agents.selection import agent_of, budget_of, code_of, policies_of
from sim.engine.state.book import Book
from sim.execution.jobs import kept_spans
from sim.execution.runner import Runner
from sim.game.characters import Sheet
from sim.game.game import Game
from sim.game.summons import places_for_summons
from sim.jit.records import as_array, view
from sim.packing.roster import Roster, RosterSides, Skills
from sim.simulation.fights.faults import fault_of
from sim.simulation.fights.job import Borrow, FightJob
from sim.simulation.fights.packed_scenario import PackedScenario
from sim.simulation.fights.results import FightResults, play_for_results
from sim.simulation.fights.simulator import Simulator

_own = threading.local()  # each thread's latest simulators, by their rosters
_MOST_KEPT = 6


class PackedRoster:
    """Many builds packed together once, with their priority lists."""

    def __init__(self, game: Game, sheets: Sequence[Sheet], title: str) -> None:
        self.roster = Roster(game, sheets, title)
        packer = self.roster.packer
        mind = pack_mind(packer).encode()
        self.packed = PackedScenario(game, packer.lineup, self.roster.encode(), mind, packer.names, BlockIds.of(packer))
        self.sheets = list(self.roster.builds)
        self._made_of = game, sheets, title

    def __reduce__(self) -> tuple[Any, ...]:
        return PackedRoster, self._made_of

    @cached_property
    def shared(self) -> tuple[object, ...]:
        """A run refers to sheets by identity, so a cluster's worker must get them together with the roster."""
        return self, *self._made_of[1]

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256(repr([(each.name, each.level, each.learning.known) for each in self.sheets]).encode())
        digest.update(b"".join(content for _, content in self.packed.book.pieces))
        return digest.hexdigest()


@dataclass(frozen=True)
class RosterRun:
    """Some fights between builds of one roster. It is a FightSetup."""

    packed_roster: PackedRoster
    cast: RosterSides
    known: Skills | None  # by the build under study, which is the party's first; or None if no build is
    health: Mapping[Sheet, int]
    agents: tuple[str, str]
    seed: int
    first: int
    fights: int
    watched: bool = False  # notes which of its skills are ever legal

    @property
    def key(self) -> Hashable:
        place, cast = self.packed_roster.roster.builds.__getitem__, self.cast
        sides = tuple(map(place, cast.party)), tuple(map(place, cast.foes)), cast.distance
        health = tuple(map(place, self.health)), tuple(self.health.values())
        return self.packed_roster.digest, sides, health, self.known, self.watched

    @property
    def shared(self) -> Sequence[object]:
        return self.packed_roster.shared

    @property
    def fighters(self) -> int:
        return len(self.cast.party) + len(self.cast.foes)

    @property
    def packed(self) -> PackedScenario:
        return self.packed_roster.packed

    @property
    def is_learned(self) -> bool:
        """Whether anyone's play in it is learned, which may be so of a summons alone."""
        if self.known is not None:
            return True
        game, starters = (
            self.packed.game,
            [(side, each) for side, row in enumerate((self.cast.party, self.cast.foes)) for each in row],
        )
        everyone = starters + places_for_summons(game, starters, self.packed_roster.roster.title)
        return policies_of(code_of(agent_of(sheet, self.agents[side])) for side, sheet in everyone) > 1

    def open(self) -> Borrow:
        return self._borrow

    @contextmanager
    def _borrow(self) -> Iterator[Simulator]:
        kept: dict[PackedRoster, _RosterSimulator] = vars(_own).setdefault("simulators", {})
        simulator = kept.pop(self.packed_roster, None) or _RosterSimulator(self.packed_roster)
        simulator.write_scenario(self)
        yield simulator
        kept[self.packed_roster] = simulator  # it is not put back after a fault
        if len(kept) > _MOST_KEPT:
            del kept[next(iter(kept))]


class _RosterSimulator(Simulator):
    """Edits its own copy of the roster's Book into the Book of each run in turn."""

    def __init__(self, packed_roster: PackedRoster) -> None:
        super().__init__(packed_roster.packed)
        self.packed_roster = packed_roster
        self.book: Any = view(Book, self.memory[0])
        self._all_skills = as_array(self.fight.skills)

    def write_scenario(self, run: RosterRun) -> None:
        book, mind = self.book, self.mind
        self.packed_roster.roster.write_scenario(book, run.cast, run.known, run.health)
        entrants = book.entrants[: book.fighter_count]
        for who, (build, side) in enumerate(zip(entrants["build"].tolist(), entrants["side"].tolist(), strict=True)):
            agent = code_of(agent_of(self.packed_roster.sheets[build], run.agents[side]))
            # A priority list could not adapt to the skills that the build under study is given.
            mind.agents[who] = (
                Agent.TACTICAL if who == 0 and run.known is not None and agent == Agent.SCRIPTED else agent
            )
        self.policies = policies_of(mind.agents[who] for who in range(len(entrants)))
        mind.budgets[0], mind.budgets[1] = map(budget_of, run.agents)
        mind.prepared, mind.watching = False, run.watched
        self.skills = self._all_skills[: len(run.known or ())]
        self.skills.view("i8")[...] = 0

    def _fault_in(self, fight: str) -> Exception:
        builds = self.book.entrants["build"][: self.book.fighter_count]
        names = replace(self.packed.names, fighters=[self.packed_roster.sheets[build].name for build in builds])
        where = f"in a fight of {' and '.join(dict.fromkeys(names.fighters))}"
        return fault_of(self.fight, self.packed.game, names, where)


def play_roster_runs(
    runner: Runner, play: Play | None, roster_runs: Sequence[RosterRun], until: float = 1.0
) -> list[FightResults]:
    """Plays the runs grouped by roster, since changing to another roster costs a thread some time."""
    groups = {
        place: [
            FightJob(run, play, play_for_results, run.seed, size, first, least=32)
            for first, size in kept_spans(run.first, run.first + run.fights)
        ]
        for place, run in sorted(enumerate(roster_runs), key=lambda pair: pair[1].packed_roster.roster.title)
    }
    parts = iter(runner.run([job for group in groups.values() for job in group], until))
    runs = {place: FightResults.joined([next(parts) for _ in group]) for place, group in groups.items()}
    return [runs[place] for place in range(len(roster_runs))]
