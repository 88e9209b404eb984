"""Cuts jobs into tasks of about equal length, and adds up what comes back."""

import heapq
import math
from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from sim.errors import InputError
from sim.execution.checkpoints import Checkpoint
from sim.execution.executors import Executor
from sim.execution.jobs import Chunk, ChunkResult, Job, OpenJob

_GROWTH = 16  # a task may hold this many times as much as has been timed
_MEMORY = 0.75
LONGEST_PIECE = 10**9


class Pace:
    """How long things have lately taken."""

    def __init__(self) -> None:
        self.timed = 0
        self.each = self.opening = self._seconds = self._count = 0.0

    def learn(self, piece: Chunk, answer: ChunkResult) -> None:
        self.timed += piece.length
        self._seconds, self._count = self._seconds * _MEMORY + answer.playing, self._count * _MEMORY + piece.length
        self.each = max(1e-9, self._seconds / self._count)
        if piece.start == 0:
            self.opening += (answer.opening - self.opening) * (1 - _MEMORY)


class JobState(NamedTuple):
    """All that is kept of a job."""

    played: int
    goal: int
    total: Any


@dataclass(eq=False)
class _Entry:
    place: int
    open_job: OpenJob
    standing: JobState
    dealt: int
    pace: Pace = field(default_factory=Pace)
    early: dict[int, tuple[Chunk, ChunkResult]] = field(default_factory=dict)  # by start, waiting for those before


def _task_seconds(executor: Executor, work: float) -> float:
    """Tasks shrink with the `work` that is left, so that the threads end together, while that is worth the overhead."""
    longest = max(executor.usual, executor.threads * executor.overhead)
    return min(longest, max(work / (4 * executor.threads), math.sqrt(work * executor.overhead), executor.overhead))


class Scheduler:
    """Each job is added up in order. Unless it is `tolerant`, an error gives up all later jobs."""

    def __init__(
        self, jobs: Sequence[Job[Any]], checkpoint: Checkpoint, paces: defaultdict[Hashable, Pace], tolerant: bool
    ) -> None:
        self.jobs, self.checkpoint, self.paces, self.tolerant = jobs, checkpoint, paces, tolerant
        self.results: list[Any] = [None] * len(jobs)
        self.counted = 0  # for progress
        self.held = 0  # answers that came early
        self._next, self._end = 0, len(jobs)
        self._open: dict[OpenJob, _Entry] = {}
        self._hungry: list[tuple[int, _Entry]] = []  # a heap of those with more to deal
        self._undealt = sum(job.size for job in jobs)

    @property
    def is_done(self) -> bool:
        return not self._open and self._next >= self._end

    @property
    def share(self) -> float:
        begun = [(entry.open_job.job, entry.standing) for entry in self._open.values() if entry.standing.played]
        parts = sum(own.played / job.expected(own.played, own.total) for job, own in begun)
        return (self._next - len(self._open) + parts) / len(self.jobs)

    def deal(self, executor: Executor) -> list[Chunk]:
        """The next task, which is empty if there is none for now."""
        pieces, seconds, budget = list[Chunk](), 0.0, executor.usual
        while seconds < budget and (entry := self._first_hungry()):
            job, left = entry.open_job.job, entry.standing.goal - entry.dealt
            kind = self.paces[job.kind]
            pace, count = entry.pace if entry.pace.timed >= _GROWTH * job.least else kind, job.least
            if pace.timed:
                waiting = self._end - self._next
                ahead = (self._undealt if waiting or len(self._hungry) > 1 else left) * pace.each
                budget = _task_seconds(executor, ahead + waiting * kind.opening)
                count = max(count, int(budget / pace.each))
            trusted = max(job.least, _GROWTH * kind.timed)
            count = min(left if left < 1.5 * count else count, trusted, LONGEST_PIECE)
            cost = count * pace.each + kind.opening * (entry.dealt == 0)
            if pieces and (seconds + cost > 1.5 * budget or not pace.timed):
                break
            pieces.append(Chunk(entry.open_job, entry.dealt, count))
            entry.dealt, self._undealt, seconds = entry.dealt + count, self._undealt - count, seconds + cost
            if count == left:
                heapq.heappop(self._hungry)
            if count < left or not pace.timed:
                break
        return pieces

    def _first_hungry(self) -> _Entry | None:
        while self._hungry and self._hungry[0][1].open_job not in self._open:
            heapq.heappop(self._hungry)
        while not self._hungry and self._next < self._end:
            place, job = self._next, self.jobs[self._next]
            standing = JobState(*(self.checkpoint.recall(job.key) or (0, job.goal(0, None), None)))
            entry = _Entry(place, OpenJob(job), standing, standing.played)
            self._next, self._undealt = place + 1, self._undealt - standing.played
            self._open[entry.open_job] = entry
            self.counted += standing.played * job.unit
            self._go_on(entry)
        return self._hungry[0][1] if self._hungry else None

    def _go_on(self, entry: _Entry) -> None:
        if entry.standing.played < entry.standing.goal:
            heapq.heappush(self._hungry, (entry.place, entry))
        else:
            self._close(entry, entry.standing.total)

    def _close(self, entry: _Entry, result: Any) -> None:
        self.results[entry.place] = result
        self._undealt -= entry.open_job.job.size - entry.dealt
        self.held -= len(self._open.pop(entry.open_job).early)

    def receive(self, piece: Chunk, answer: ChunkResult) -> None:
        if (entry := self._open.get(piece.open_job)) is None:
            return
        if not isinstance(answer.part, InputError):
            entry.pace.learn(piece, answer)
            self.paces[piece.open_job.job.kind].learn(piece, answer)
        entry.early[piece.start], self.held = (piece, answer), self.held + 1
        while entry.standing.played in entry.early:
            self.held -= 1
            self.take(*entry.early.pop(entry.standing.played))

    def take(self, piece: Chunk, answer: ChunkResult) -> None:
        """The next answer of its job."""
        entry = self._open[piece.open_job]
        job, (played, goal, total) = piece.open_job.job, entry.standing
        if isinstance(answer.part, InputError):
            self._close(entry, answer.part)
            if not self.tolerant:
                self._end = entry.place
                for later in [other for other in self._open.values() if other.place > entry.place]:
                    self._close(later, None)
            return
        self.counted += piece.length * job.unit
        played, total = played + piece.length, answer.part if total is None else total + answer.part
        entry.standing = JobState(played, job.goal(played, total) if played == goal else goal, total)
        self.checkpoint.note(job.key, tuple(entry.standing), finished=played == entry.standing.goal)
        if played == goal:
            self._go_on(entry)
