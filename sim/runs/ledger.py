"""Plays scenarios in several versions of a game on the same luck, and keeps each fight's result."""

import gc
import sys
import threading
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.combat.codes import Ending, Outcome
from sim.compiled.records import Ints, as_array
from sim.runs.adventures import FINISHED, Witness
from sim.runs.editions import Case, Edition
from sim.runs.engine import engine
from sim.runs.options import derived_seed
from sim.runs.plan import Plan, affordable, are_slow
from sim.runs.progress import Progress
from sim.runs.scenario import Table
from sim.runs.tally import LATEST
from sim.scenes.chains import MEASURES

_RESULT = np.dtype([("outcome", "i1"), ("party_fell", "?"), ("rounds", "i4"), ("party", "f4")])
_TASKS = {"fight": 2_000, "adventure": 500, "challenge": 50_000}  # the fights or trials that a thread takes at once


@dataclass
class Record:
    """The fights of one scenario, from the first on. Skills and turns are counted in blocks of fights."""

    # Side, character and skill. For what a challenge measures: -1, "" and its name.
    skills: list[tuple[int, str, str]] = field(default_factory=list)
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


@contextmanager
def _quick_turns() -> Iterator[None]:
    """Between short runs of fights, a thread needs Python's lock, and would wait 5 ms each time for the packing."""
    usual = sys.getswitchinterval()
    sys.setswitchinterval(0.001)
    gc.freeze()  # else packing has the collector go through all of numba's objects again and again
    try:
        yield
    finally:
        gc.unfreeze()
        sys.setswitchinterval(usual)


class Ledger:
    """Versions in which a scenario is the same share its record."""

    def __init__(self, plan: Plan, block: int) -> None:
        engine()
        self.plan, self.block, self.seed = plan, block, plan.seed
        self.records: dict[tuple[Case, str, int], Record] = {}
        self.fights = self.activations = 0
        self.progress, self.done = Progress("fights played"), 0.0
        self._pool, self._stopped = ThreadPoolExecutor(plan.workers), threading.Event()
        self._undo = ExitStack()
        self._undo.enter_context(_quick_turns())

    def close(self) -> None:
        self._stopped.set()
        self._pool.shutdown(cancel_futures=True)
        self.progress.close()
        self._undo.close()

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
        tasks = [
            (edition, case, first, min(size, fights - first))
            for edition, case, fights in most.values()
            for size in [max(1, affordable(_TASKS[case.kind], self.plan.agents) // self.block) * self.block]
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
        if case.kind != "fight":
            return self._travel(edition, case, played + 1 + np.arange(fights))
        table, seed = Table(edition.scenario(case, self.plan.agents)), self.seed_of(case)
        entrants, names = table.scenario.lineup.entrants, table.scenario.names
        owners = [(entrants[who].side, entrants[who].sheet.name, skill) for who, skill in names.skills]
        places = {owner: place for place, owner in enumerate(dict.fromkeys(owners))}
        part = Record(list(places), np.zeros(fights, _RESULT))
        columns = np.array([places[each] for each in owners], int)
        uses, latest = as_array(table.fight.skills)["total_uses"][: len(owners)], as_array(table.tally.latest)
        endings = as_array(table.fight.fighters)["total_endings"][: len(entrants)]
        step = 1 if are_slow(self.plan.agents) else LATEST // 4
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

    def _travel(self, edition: Edition, case: Case, numbers: Ints) -> tuple[Record, int]:
        """Finishing counts as a win."""
        journeys, activations = edition.journeys(case, self.plan.agents), 0
        part = Record([(-1, "", name) for name in MEASURES[1:]], np.zeros(len(numbers), _RESULT))
        measures = np.zeros((len(MEASURES), len(numbers)), np.int64)
        stride = LATEST if case.kind == "adventure" else len(numbers)
        for turn, journey in enumerate(journeys):
            own = np.flatnonzero(numbers % len(journeys) == turn)
            for rows in (own[first : first + stride] for first in range(0, len(own), stride)):
                parties = journey.play(self.seed, numbers[rows], Witness(), self._stopped)
                outcomes = np.where(parties.endings == FINISHED, Outcome.WIN, Outcome.LOSS)
                for name, values in zip(
                    _RESULT.names or (), (outcomes, parties.fell, parties.rounds, parties.health_share), strict=True
                ):
                    part.results[name][rows] = values
                measures[:, rows], activations = parties.measures, activations + parties.activations
        starts = np.arange(0, len(numbers), self.block)
        part.sizes, part.turns = np.diff([*starts, len(numbers)]).tolist(), [(0, 0)] * len(starts)
        part.uses = list(np.add.reduceat(measures[1:], starts, axis=1).T)
        return part, activations
