"""Plays scenarios in several versions of a game on the same luck, and keeps each fight's result."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.combat.codes import Ending, Outcome
from sim.compiled.records import Ints, as_array
from sim.runs.adventures import FINISHED, Journey, Witness
from sim.runs.editions import Case, Edition
from sim.runs.engine import engine
from sim.runs.jobs import Job, Player, kept_spans, spans
from sim.runs.options import derived_seed
from sim.runs.plan import Plan, worth_a_call
from sim.runs.runner import Runner
from sim.runs.tables import Table, player_at_tables
from sim.runs.tally import LATEST
from sim.scenes.chains import MEASURES
from sim.scenes.walking import walker

_RESULT = np.dtype([("outcome", "i1"), ("party_fell", "?"), ("rounds", "i4"), ("party", "f4")])
_FIELDS = _RESULT.names or ()
_LEAST = {"fight": 16, "adventure": 128, "challenge": 4_096}
_BY_BLOCK = ("sizes", "turns", "uses", "measures")
Skill = tuple[int, str, str]  # its side, character and id


def _no_blocks() -> Ints:
    return np.zeros(0, np.int64)


@dataclass
class Record:
    """Some fights of one scenario. All but their results are counted in blocks of fights, with a row for each."""

    skills: list[Skill] = field(default_factory=list)
    results: NDArray[Any] = field(default_factory=lambda: np.zeros(0, _RESULT))
    sizes: Ints = field(default_factory=_no_blocks)
    turns: Ints = field(default_factory=_no_blocks)  # those that stamina ended, and all
    uses: Ints = field(default_factory=_no_blocks)  # by skill
    measures: Ints = field(default_factory=_no_blocks)  # of challenges, by MEASURES
    activations: int = 0
    mid_block: bool = False  # it starts in a block that other fights began

    def extend(self, parts: Sequence["Record"]) -> None:
        """With parts that each start a block."""
        whole = [self, *parts] if len(self.results) else parts
        for name in ("results", *_BY_BLOCK):
            setattr(self, name, np.concatenate([getattr(part, name) for part in whole]))
        self.skills, self.activations = parts[-1].skills, sum(part.activations for part in whole)

    def __add__(self, later: "Record") -> "Record":
        total, seam = Record(mid_block=self.mid_block), len(self.sizes)
        total.extend([self, later])
        for name in _BY_BLOCK if later.mid_block else ():
            rows = getattr(total, name)
            rows[seam - 1] += rows[seam]
            setattr(total, name, np.delete(rows, seam, axis=0))
        return total


class _Filling(Job[Record]):
    """The fights of a record that follow those it has `played`."""

    def __init__(self, ledger: "Ledger", edition: Edition, case: Case, played: int, size: int) -> None:
        self.edition, self.case, self.played, self.size = edition, case, played, size
        self.seed, self.block, self.agents = ledger.seed_of(case), ledger.block, ledger.plan.agents
        self.key = case, edition.fingerprint(case), self.seed, self.block, played, size
        self.kind = len(edition.lineup(case).entrants) if case.kind == "fight" else case
        self.shared, self.least = (edition,), worth_a_call(_LEAST[case.kind], self.agents)
        self.needs = {"fight": (engine,), "adventure": (engine, walker), "challenge": (walker,)}[case.kind]

    def open(self) -> Player[Record]:
        if self.case.kind != "fight":
            return partial(self._travel, self.edition.journeys(self.case, self.agents))
        return player_at_tables(self.edition.scenario(self.case, self.agents), self._fight)

    def _blank(self, skills: list[Skill], start: int, length: int) -> tuple[Record, list[int]]:
        """And where in it each block starts."""
        starts = sorted({0, *range(-start % self.block, length, self.block)})
        turns, uses, measures = (np.zeros((len(starts), width), np.int64) for width in (2, len(skills), len(MEASURES)))
        results, sizes = np.zeros(length, _RESULT), np.diff([*starts, length])
        return Record(skills, results, sizes, turns, uses, measures, mid_block=start % self.block > 0), starts

    def _fight(self, table: Table, start: int, length: int) -> Record:
        entrants, names = table.scenario.lineup.entrants, table.scenario.names
        owners = [(entrants[who].side, entrants[who].sheet.name, skill) for who, skill in names.skills]
        places = {owner: place for place, owner in enumerate(dict.fromkeys(owners))}
        columns = np.array([places[each] for each in owners], int)
        uses, latest = as_array(table.fight.skills)["total_uses"][: len(owners)], as_array(table.tally.latest)
        endings = as_array(table.fight.fighters)["total_endings"][: len(entrants)]
        part, starts = self._blank(list(places), start, length)
        for block, (begin, end) in enumerate(zip(starts, [*starts[1:], length], strict=True)):
            for first, count in spans(begin, end, LATEST):
                number = self.played + start + first + 1
                table.play(self.seed, number, count)
                closes = latest[np.arange(number, number + count) % LATEST]
                for name in _FIELDS:
                    part.results[name][first : first + count] = closes[name]
            part.uses[block] = np.bincount(columns, uses, len(places))
            part.turns[block] = endings[:, Ending.STAMINA].sum(), endings.sum()
            uses[:], endings[:] = 0, 0
        part.activations, table.fight.total_activations = int(table.fight.total_activations), 0
        return part

    def _travel(self, journeys: Sequence[Journey], start: int, length: int) -> Record:
        """Finishing counts as a win."""
        (part, starts), numbers = self._blank([], start, length), self.played + start + 1 + np.arange(length)
        measures = np.zeros((len(MEASURES), length), np.int64)
        stride = LATEST if self.case.kind == "adventure" else length
        for turn, journey in enumerate(journeys):
            own = np.flatnonzero(numbers % len(journeys) == turn)
            for rows in (own[first : first + stride] for first in range(0, len(own), stride)):
                parties = journey.play(self.seed, numbers[rows], Witness())
                outcomes = np.where(parties.endings == FINISHED, Outcome.WIN, Outcome.LOSS)
                figures = outcomes, parties.fell, parties.rounds, parties.health_share
                for name, values in zip(_FIELDS, figures, strict=True):
                    part.results[name][rows] = values
                measures[:, rows] = parties.measures
                part.activations += parties.activations
        part.measures = np.add.reduceat(measures, starts, axis=1).T
        return part


class Ledger:
    """Versions in which a scenario is the same share its record."""

    def __init__(self, runner: Runner, plan: Plan, block: int = 500) -> None:
        """`block` matters only to a study that compares uses of skills, whose intervals come from the blocks."""
        self.runner, self.plan, self.block, self.seed = runner, plan, block, plan.seed
        self.records: dict[tuple[Case, str, int], Record] = {}

    @property
    def effort(self) -> dict[str, float]:
        """For a result's meta."""
        fights = sum(len(record.results) for record in self.records.values())
        activations = sum(record.activations for record in self.records.values())
        return {"fights": fights, "activations": activations, "seconds": self.runner.seconds}

    def seed_of(self, case: Case) -> int:
        """Duels have luck of their own, so that a build's can be pooled."""
        return derived_seed(self.seed, case.matchup) % 10**9 if case.matchup else self.seed

    def record(self, edition: Edition, case: Case) -> Record:
        if (key := (case, edition.fingerprint(case), self.seed)) not in self.records:
            self.records[key] = Record()
        return self.records[key]

    def fill(self, wanted: Iterable[tuple[Edition, Case, int]], until: float = 1.0) -> None:
        """Play each scenario up to that many fights. `until` is the share of the study that will then be done."""
        most: dict[int, tuple[Edition, Case, int]] = {}
        for edition, case, fights in wanted:
            record = self.record(edition, case)
            if fights > max(len(record.results), most[id(record)][2] if id(record) in most else 0):
                most[id(record)] = edition, case, fights
        jobs: list[tuple[Record, list[_Filling]]] = []
        for edition, case, fights in most.values():
            record = self.record(edition, case)
            lacking = kept_spans(len(record.results), fights, self.block)
            jobs.append((record, [_Filling(self, edition, case, *span) for span in lacking]))
        parts = iter(self.runner.run([job for _, own in jobs for job in own], until))
        for record, own in jobs:
            record.extend([next(parts) for _ in own])
