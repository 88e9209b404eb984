"""Plays scenarios in several versions of a game on the same luck, and keeps each fight's result."""

import threading
from collections.abc import Iterable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.agents.packing import assign_agents
from sim.combat.codes import Ending
from sim.compiled.records import as_array
from sim.errors import InputError
from sim.game import limits
from sim.game.fingerprints import Fingerprints
from sim.game.game import Game
from sim.game.lineups import Lineup, Names, line_up
from sim.runs.engine import engine
from sim.runs.options import derived_seed
from sim.runs.plan import Plan, affordable
from sim.runs.progress import Progress
from sim.runs.scenario import Scenario, Table
from sim.runs.tally import LATEST
from sim.runs.trials import Stage

_RESULT = np.dtype([("outcome", "i1"), ("party_fell", "?"), ("rounds", "i2"), ("party", "f4")])
_TASK = 2_000  # fights
_MANY = 8  # scenarios, from which it pays to pack their builds together
_MOST_BUILDS = limits.FIGHTERS - 12  # on one stage, with room for their summons


@dataclass(frozen=True)
class Case:
    """A scenario by its names, which mean something in each version of a game."""

    name: str
    party: Names
    foes: Names | None = None  # None if `party` names an encounter
    distance: float | None = None
    surprised: str | None = None
    matchup: tuple[int, str, str] | None = None  # its level and builds, if it is one of a suite's duels


class Edition:
    """One version of a game."""

    def __init__(self, game: Game) -> None:
        self.game, self._fingerprints = game, Fingerprints(game)
        self._cases: dict[Case, tuple[Lineup, str]] = {}
        self._stages: dict[Case, list[Case]] = {}  # those that share one
        self._packed: dict[Case, Scenario] = {}
        self._packing = threading.Lock()

    def lineup(self, case: Case) -> Lineup:
        if case not in self._cases:
            lineup = line_up(self.game, case.party, case.foes, case.distance, case.surprised)
            self._cases[case] = lineup, self._fingerprints.of(lineup)
        return self._cases[case][0]

    def fingerprint(self, case: Case) -> str:
        self.lineup(case)
        return self._cases[case][1]

    def expect(self, cases: Iterable[Case]) -> None:
        """Group those on open ground, to be packed together when one is first needed."""
        fresh = [case for case in dict.fromkeys(cases) if case not in self._packed and case not in self._stages]
        group: list[Case] = []
        builds: set[object] = set()
        for case in fresh:
            lineup = self.lineup(case)
            own = {(sheet.name, sheet.level) for sheet in lineup.sheets}
            if not (lineup.encounter.terrain or lineup.encounter.objects):
                group, builds = (group, builds | own) if len(builds | own) <= _MOST_BUILDS else ([], set(own))
                group.append(case)
                self._stages[case] = group

    def scenario(self, case: Case, agents: Sequence[str]) -> Scenario:
        with self._packing:
            if case not in self._packed and len(self._stages.get(case, ())) >= _MANY:
                self._pack_together(self._stages[case], agents)
            if case not in self._packed:
                self._packed[case] = Scenario.pack(self.game, self.lineup(case), agents)
            return self._packed[case]

    def _pack_together(self, cases: list[Case], agents: Sequence[str]) -> None:
        entrants = (each for case in cases for each in self.lineup(case).entrants if not each.summoned)
        sheets = {(each.sheet.name, each.sheet.level): each.sheet for each in entrants}
        try:
            stage = Stage(self.game, list(sheets.values()), self.game.name)
        except InputError:  # together they pass a limit that each may keep alone
            cases.clear()
            return
        for case in cases:
            lineup = self.lineup(case)
            book, names = stage.roster.book_for(lineup)
            self._packed[case] = Scenario(
                self.game, lineup, book, assign_agents(stage.mind_rows, lineup, agents), names
            )

    def release(self) -> None:
        self._packed.clear()
        self._stages.clear()


@dataclass
class Record:
    """The fights of one scenario, from the first on. Skills and turns are counted in blocks of fights."""

    skills: list[tuple[int, str, str]] = field(default_factory=list)  # side, character and skill
    results: NDArray[Any] = field(default_factory=lambda: np.zeros(0, _RESULT))
    sizes: list[int] = field(default_factory=list)
    uses: list[NDArray[np.int64]] = field(default_factory=list)
    turns: list[tuple[int, int]] = field(default_factory=list)  # those that stamina ended, and all

    def extend(self, parts: Sequence["Record"]) -> None:
        self.results = np.concatenate([self.results, *(part.results for part in parts)])
        for part in parts:
            self.skills = part.skills
            self.sizes += part.sizes
            self.uses += part.uses
            self.turns += part.turns


class Ledger:
    """Versions in which a scenario is the same share its record."""

    def __init__(self, plan: Plan, block: int) -> None:
        engine()
        self.plan, self.block, self.seed = plan, block, plan.seed
        self.records: dict[tuple[Case, str, int], Record] = {}
        self.fights = self.activations = 0
        self.progress, self.done = Progress("fights played"), 0.0
        self._pool, self._stopped = ThreadPoolExecutor(plan.workers), threading.Event()

    def close(self) -> None:
        self._stopped.set()
        self._pool.shutdown(cancel_futures=True)
        self.progress.close()

    def seed_of(self, case: Case) -> int:
        """Duels have luck of their own, so that a build's can be pooled."""
        return derived_seed(self.seed, case.matchup) % 10**9 if case.matchup else self.seed

    def record(self, edition: Edition, case: Case) -> Record:
        return self.records.setdefault((case, edition.fingerprint(case), self.seed), Record())

    def fill(self, wanted: Iterable[tuple[Edition, Case, int]], until: float = 1.0) -> None:
        """Play each scenario up to that many fights. `until` is the share of the study that will then be done."""
        most: dict[int, tuple[Edition, Case, int]] = {}
        for edition, case, fights in wanted:
            record = self.record(edition, case)
            if fights > max(len(record.results), most[id(record)][2] if id(record) in most else 0):
                most[id(record)] = edition, case, fights
        for edition in dict.fromkeys(each[0] for each in most.values()):
            edition.expect(case for own, case, _ in most.values() if own is edition)
        size = max(1, affordable(_TASK, self.plan.agents) // self.block) * self.block
        tasks = [
            (edition, case, first, min(size, fights - first))
            for edition, case, fights in most.values()
            for first in range(len(self.record(edition, case).results), fights, size)
        ]
        parts: dict[int, list[Record]] = {key: [] for key in most}
        start = self.done
        for number, (task, (part, activations)) in enumerate(
            zip(tasks, self._pool.map(self._play, tasks), strict=True)
        ):
            parts[id(self.record(*task[:2]))].append(part)
            self.fights, self.activations = self.fights + task[3], self.activations + activations
            self.progress.update(self.fights, start + max(0.0, until - start) * (number + 1) / len(tasks))
        for key, (edition, case, _) in most.items():
            self.record(edition, case).extend(parts[key])
        self.done = max(start, until)

    def _play(self, task: tuple[Edition, Case, int, int]) -> tuple[Record, int]:
        edition, case, played, fights = task
        table, seed = Table(edition.scenario(case, self.plan.agents)), self.seed_of(case)
        entrants, names = table.scenario.lineup.entrants, table.scenario.names
        owners = [(entrants[who].side, entrants[who].sheet.name, skill) for who, skill in names.skills]
        places = {owner: place for place, owner in enumerate(dict.fromkeys(owners))}
        part, columns = (
            Record(list(places), np.zeros(fights, _RESULT)),
            np.array([places[each] for each in owners], int),
        )
        uses, latest = as_array(table.fight.skills)["total_uses"][: len(owners)], as_array(table.tally.latest)
        endings = as_array(table.fight.fighters)["total_endings"][: len(entrants)]
        step = 1 if any(agent.startswith("search") for agent in self.plan.agents) else LATEST // 4
        for start in range(0, fights, self.block):
            end = min(fights, start + self.block)
            for first in range(start, end, step):
                if self._stopped.is_set():
                    raise InterruptedError
                numbers = played + 1 + np.arange(first, min(end, first + step))
                table.play(seed, int(numbers[0]), len(numbers))
                closes = latest[numbers % LATEST]
                for name in _RESULT.names or ():
                    part.results[name][first : first + len(numbers)] = closes[name]
            part.sizes.append(end - start)
            part.uses.append(np.bincount(columns, uses, len(places)).astype(np.int64))
            part.turns.append((int(endings[:, Ending.STAMINA].sum()), int(endings.sum())))
            uses[:], endings[:] = 0, 0
        return part, int(table.fight.total_activations)
