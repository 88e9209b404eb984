"""Plays many short runs from a roster, and keeps each fight's result so that two runs can be paired."""

import hashlib
import threading
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.agents.mind import Agent, Mind
from sim.agents.packing import agent_of, budget_of, code_of, pack_mind
from sim.combat.book import Book
from sim.combat.codes import Outcome
from sim.combat.packing.roster import Cast, Roster, Skills
from sim.combat.state import Fight
from sim.compiled.records import allocate, as_array, view
from sim.game.characters import Sheet
from sim.game.game import Game
from sim.runs.engine import engine
from sim.runs.faults import fault_of
from sim.runs.jobs import Job, Player, kept_spans, spans
from sim.runs.plan import worth_a_call
from sim.runs.runner import Runner
from sim.runs.tally import LATEST, Tally

TOTALS = ("total_uses", "total_damage", "total_stamina", "total_ticks", "total_legal")
_SCORES = np.zeros(len(Outcome), np.float32)
_SCORES[[Outcome.WIN, Outcome.DRAW, Outcome.TIMEOUT]] = 1, 0.5, 0.5
_own = threading.local()  # each thread's latest seat


class Stage:
    """A roster with its agents' priority lists."""

    def __init__(self, game: Game, sheets: Sequence[Sheet], title: str) -> None:
        self.roster = Roster(game, sheets, title)
        self.mind_rows = pack_mind(self.roster.packer)
        self.roster.write()
        self.sheets = list(self.roster.builds)
        self._made_of = game, sheets, title

    def __reduce__(self) -> tuple[Any, ...]:
        return Stage, self._made_of

    @cached_property
    def shared(self) -> tuple[object, ...]:
        """Trials know a sheet by its identity, so the sheets must travel with their stage."""
        return self, *self._made_of[1]

    @cached_property
    def digest(self) -> str:
        digest = hashlib.sha256(repr([(each.name, each.level, each.learning.known) for each in self.sheets]).encode())
        digest.update(self.roster.memory.data)
        return digest.hexdigest()


@dataclass(frozen=True)
class Trial:
    stage: Stage
    cast: Cast
    known: Skills  # by the one under study, which has no use for a priority list
    health: Mapping[Sheet, int]
    agents: tuple[str, str]
    seed: int
    first: int
    fights: int
    watched: bool = False


@dataclass(frozen=True)
class Run:
    scores: NDArray[np.float32]  # of each fight: 1, a half or 0
    leads: NDArray[np.float32]  # the party's share of its health less the foes'
    skills: NDArray[np.int64]  # TOTALS for each known skill
    timeouts: int
    activations: int

    def __add__(self, later: "Run") -> "Run":
        return _joined([self, later])


def _joined(runs: Sequence[Run]) -> Run:
    if len(runs) == 1:
        return runs[0]
    scores, leads = np.concatenate([run.scores for run in runs]), np.concatenate([run.leads for run in runs])
    skills = np.sum([run.skills for run in runs], axis=0)
    return Run(scores, leads, skills, sum(run.timeouts for run in runs), sum(run.activations for run in runs))


class _Seat:
    """The memory in which one thread plays trials of one stage."""

    def __init__(self, stage: Stage) -> None:
        self.stage = stage
        self.memory = stage.roster.memory.copy(), allocate(Fight), stage.mind_rows.write(), allocate(Tally)
        self.book: Any = view(Book, self.memory[0])
        self.fight, self.mind = view(Fight, self.memory[1]), view(Mind, self.memory[2])
        self.latest = as_array(view(Tally, self.memory[3]).latest)
        self.skills = as_array(self.fight.skills)

    def prepare(self, trial: Trial) -> None:
        book, mind = self.book, self.mind
        self.stage.roster.seat(book, trial.cast, trial.known, trial.health)
        entrants = book.entrants[: book.fighter_count]
        for who, (build, side) in enumerate(zip(entrants["build"].tolist(), entrants["side"].tolist(), strict=True)):
            agent = code_of(agent_of(self.stage.sheets[build], trial.agents[side]))
            mind.agents[who] = Agent.TACTICAL if who == 0 and agent == Agent.SCRIPTED else agent
        mind.budgets[0], mind.budgets[1] = map(budget_of, trial.agents)
        mind.sized_up, mind.watching, self.fight.total_activations = False, trial.watched, 0
        self.skills[: len(trial.known)].view(np.int64)[...] = 0

    def play(self, trial: Trial, first: int, count: int) -> NDArray[Any]:
        if engine()(*self.memory, np.uint64(trial.seed), first, count):
            roster, builds = self.stage.roster, self.book.entrants["build"][: self.book.fighter_count]
            names = replace(roster.packer.names, fighters=[self.stage.sheets[build].name for build in builds])
            raise fault_of(
                self.fight, roster.game, names, f"in a fight of {' and '.join(dict.fromkeys(names.fighters))}"
            )
        return self.latest[np.arange(first, first + count) % LATEST]


class _Playing(Job[Run]):
    needs = (engine,)

    def __init__(self, trial: Trial, first: int, size: int) -> None:
        self.trial, self.first, self.size = trial, first, size
        place, cast = trial.stage.roster.builds.__getitem__, trial.cast
        sides = tuple(map(place, cast.party)), tuple(map(place, cast.foes)), cast.distance
        health = tuple(map(place, trial.health)), tuple(trial.health.values())
        self.key = trial.stage.digest, sides, health, trial.known, trial.agents, trial.watched, trial.seed, first, size
        self.kind, self.shared = (trial.agents, len(cast.party) + len(cast.foes)), trial.stage.shared
        self.least = worth_a_call(32, trial.agents)

    def open(self) -> Player[Run]:
        return self._play

    def _play(self, start: int, length: int) -> Run:
        trial, first = self.trial, self.first + start
        seat: _Seat | None = vars(_own).pop("seat", None)  # it is put back unless there is a fault
        if seat is None or seat.stage is not trial.stage:
            seat = _Seat(trial.stage)
        seat.prepare(trial)
        parts = [seat.play(trial, *span) for span in spans(first, first + length, LATEST)]
        closes, known = parts[0] if len(parts) == 1 else np.concatenate(parts), seat.skills[: len(trial.known)]
        leads = (closes["party"] - closes["foes"]).astype(np.float32)
        timeouts = int(np.count_nonzero(closes["outcome"] == Outcome.TIMEOUT))
        totals, _own.seat = np.array([known[name] for name in TOTALS]), seat
        return Run(_SCORES[closes["outcome"]], leads, totals, timeouts, int(seat.fight.total_activations))


def play_trials(runner: Runner, trials: Sequence[Trial], until: float = 1.0) -> list[Run]:
    """Stage by stage, since a thread takes a while to change its seat."""
    groups = {
        place: [_Playing(trial, *span) for span in kept_spans(trial.first, trial.first + trial.fights)]
        for place, trial in sorted(enumerate(trials), key=lambda pair: pair[1].stage.roster.title)
    }
    parts = iter(runner.run([job for group in groups.values() for job in group], until))
    runs = {place: _joined([next(parts) for _ in group]) for place, group in groups.items()}
    return [runs[place] for place in range(len(trials))]
