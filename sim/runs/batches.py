"""Plays scenarios on a pool of threads, in chunks short enough to answer Ctrl-C."""

import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass, field
from queue import Empty, SimpleQueue

from sim.combat.codes import Outcome
from sim.combat.packing.book import Names
from sim.game.game import Game
from sim.game.lineups import Lineup
from sim.runs.counts import Counts, collect
from sim.runs.engine import engine
from sim.runs.plan import Plan
from sim.runs.progress import Progress
from sim.runs.scenario import Scenario, Table

_CHUNK_SECONDS = 0.05
_FIRST_CHUNK, _LARGEST_CHUNK = 8, 1_000_000


@dataclass(frozen=True)
class Played:
    lineup: Lineup
    names: Names
    counts: Counts


def wins(counts: Counts) -> float:
    return counts.count(Outcome.WIN)


def score(counts: Counts) -> float:
    """Wins, with a draw or a timeout as half of one."""
    return wins(counts) + (counts.count(Outcome.DRAW) + counts.count(Outcome.TIMEOUT)) / 2


@dataclass(eq=False)
class _Job:
    place: int
    scenario: Scenario
    checkpoint: int
    dealt: int = 0  # fights handed to threads
    chunk: int = _FIRST_CHUNK
    counts: Counts | None = None
    idle: SimpleQueue[Table] = field(default_factory=SimpleQueue)

    def play(self, seed: int, first: int, count: int) -> Counts:
        try:
            table = self.idle.get_nowait()
        except Empty:
            table = Table(self.scenario)
            table.play(seed, first, 0)
        started = time.perf_counter()
        table.play(seed, first, count)
        fitting = int(count * _CHUNK_SECONDS / max(1e-6, time.perf_counter() - started))
        self.chunk = max(1, min(fitting, 32 * max(count, self.chunk), _LARGEST_CHUNK))
        counts = collect(table)
        self.idle.put(table)
        return counts


def play(
    game: Game, lineups: Sequence[Lineup], plan: Plan, successes: Callable[[Counts], float] = wins
) -> tuple[list[Played], float]:
    """Each line-up's counts, and the seconds spent playing. A precision applies to the rate of `successes`."""
    waiting = deque(enumerate(lineups))
    jobs: list[_Job] = []
    done: dict[int, Played] = {}
    running: dict[Future[Counts], _Job] = {}

    def open_job() -> _Job:
        place, lineup = waiting.popleft()
        jobs.append(_Job(place, Scenario.pack(game, lineup, plan.agents), plan.next_checkpoint(0, 0) or 0))
        return jobs[-1]

    def deal() -> None:
        while len(running) < 2 * plan.workers:
            job = next((job for job in jobs if job.dealt < job.checkpoint), None) or (open_job() if waiting else None)
            if job is None:
                return
            # Chunks shrink toward a checkpoint, so that the threads reach it together.
            left = job.checkpoint - job.dealt
            count = min(job.chunk, left, max(job.chunk // 16, left // plan.workers, 1))
            running[pool.submit(job.play, plan.seed, job.dealt + 1, count)] = job
            job.dealt += count

    def gather(job: _Job, counts: Counts) -> None:
        job.counts = counts = counts if job.counts is None else job.counts + counts
        if counts.fights == job.checkpoint:
            job.checkpoint = plan.next_checkpoint(counts.fights, successes(counts)) or 0
            if not job.checkpoint:
                jobs.remove(job)
                done[job.place] = Played(job.scenario.lineup, job.scenario.names, counts)

    open_job()
    engine()
    progress, pool, fights = Progress("fights played"), ThreadPoolExecutor(plan.workers), 0
    try:
        while jobs or waiting:
            deal()
            for future in wait(running, return_when=FIRST_COMPLETED).done:
                fights += future.result().fights
                gather(running.pop(future), future.result())
            begun = [job.counts for job in jobs if job.counts]
            shares = sum(counts.fights / plan.expected(counts.fights, successes(counts)) for counts in begun)
            progress.update(fights, (len(done) + shares) / len(lineups))
    finally:
        pool.shutdown(cancel_futures=True)
        progress.close()
    return [done[place] for place in range(len(lineups))], time.perf_counter() - progress.started
