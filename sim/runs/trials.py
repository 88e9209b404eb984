"""Plays many short runs from a roster, and keeps each fight's result so that two runs can be paired."""

import threading
from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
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
from sim.runs.progress import Progress
from sim.runs.scenario import fault_of
from sim.runs.tally import LATEST, Tally

TOTALS = ("total_uses", "total_damage", "total_stamina", "total_ticks", "total_legal")
_CHUNK = 256  # fights between looks at whether to stop
_BUNDLE = 200  # the least fights in one task of a thread
_SCORES = np.zeros(len(Outcome), np.float32)
_SCORES[[Outcome.WIN, Outcome.DRAW, Outcome.TIMEOUT]] = 1, 0.5, 0.5


class Stage:
    """A roster with its agents' priority lists."""

    def __init__(self, game: Game, sheets: Sequence[Sheet], title: str) -> None:
        self.roster = Roster(game, sheets, title)
        self.mind_rows = pack_mind(self.roster.packer)
        self.roster.write()
        self.sheets = list(self.roster.builds)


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

    def __add__(self, later: "Run") -> "Run":
        joined = np.concatenate([self.scores, later.scores]), np.concatenate([self.leads, later.leads])
        return Run(*joined, self.skills + later.skills, self.timeouts + later.timeouts)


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


class Players:
    """One pool of threads and one line of progress, for a whole study."""

    def __init__(self, workers: int) -> None:
        engine()
        self.fights = self.activations = 0
        self.progress, self.span = Progress("fights played"), (0.0, 0.0)
        self._pool, self._stopped, self._own = ThreadPoolExecutor(workers), threading.Event(), threading.local()

    def close(self) -> None:
        self._stopped.set()
        self._pool.shutdown(cancel_futures=True)
        self.progress.close()

    def play(self, trials: Sequence[Trial]) -> list[Run]:
        """Progress goes from one end of `span` to the other."""
        order = sorted(range(len(trials)), key=lambda place: trials[place].stage.roster.title)
        bundles, size = [list[int]()], 0
        for place in order:
            if size >= _BUNDLE:
                bundles.append([])
                size = 0
            bundles[-1].append(place)
            size += trials[place].fights
        runs: dict[int, Run] = {}
        played = self._pool.map(lambda bundle: [self._play(trials[place]) for place in bundle], bundles)
        for done, (bundle, results) in enumerate(zip(bundles, played, strict=True)):
            for place, (run, activations) in zip(bundle, results, strict=True):
                runs[place] = run
                self.fights, self.activations = self.fights + len(run.scores), self.activations + activations
            self.progress.update(self.fights, self.span[0] + (self.span[1] - self.span[0]) * done / len(bundles))
        return [runs[place] for place in range(len(trials))]

    def _play(self, trial: Trial) -> tuple[Run, int]:
        seat: _Seat | None = getattr(self._own, "seat", None)
        if seat is None or seat.stage is not trial.stage:
            seat = self._own.seat = _Seat(trial.stage)
        seat.prepare(trial)
        chunk = 1 if Agent.SEARCH in map(code_of, trial.agents) else _CHUNK
        end, parts = trial.first + trial.fights, []
        for first in range(trial.first, end, chunk):
            if self._stopped.is_set():
                raise InterruptedError
            parts.append(seat.play(trial, first, min(chunk, end - first)))
        closes, known = parts[0] if len(parts) == 1 else np.concatenate(parts), seat.skills[: len(trial.known)]
        leads = (closes["party"] - closes["foes"]).astype(np.float32)
        timeouts = int(np.count_nonzero(closes["outcome"] == Outcome.TIMEOUT))
        run = Run(_SCORES[closes["outcome"]], leads, np.array([known[name] for name in TOTALS]), timeouts)
        return run, int(seat.fight.total_activations)
