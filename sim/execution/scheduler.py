"""Cuts long jobs and bundles short ones into tasks of about equal length, and adds up their results."""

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

_GROWTH = 16  # a chunk may be this many times as long as all that has been timed
_SMOOTHING = 0.75
LONGEST_CHUNK = 10**9


class Timing:
    """Recent seconds for one trial (`each`) and for opening a job (`opening`), as moving averages."""

    def __init__(self) -> None:
        self.timed = 0
        self.each = self.opening = self._seconds = self._count = 0.0

    def learn(self, chunk: Chunk, reply: ChunkResult) -> None:
        self.timed += chunk.length
        self._seconds, self._count = self._seconds * _SMOOTHING + reply.playing, self._count * _SMOOTHING + chunk.length
        self.each = max(1e-9, self._seconds / self._count)
        if chunk.start == 0:
            self.opening += (reply.opening - self.opening) * (1 - _SMOOTHING)


class JobState(NamedTuple):
    """What a checkpoint keeps of a job."""

    played: int
    goal: int
    total: Any


@dataclass(eq=False)
class _RunningJob:
    place: int
    open_job: OpenJob
    state: JobState
    assigned: int
    timing: Timing = field(default_factory=Timing)
    early: dict[int, tuple[Chunk, ChunkResult]] = field(default_factory=dict)  # results that came early, by start


def _task_seconds(executor: Executor, work: float) -> float:
    """How long a task should take. Tasks shrink with the seconds of `work` left, so that threads finish together."""
    longest = max(executor.task_seconds, executor.threads * executor.overhead)
    return min(longest, max(work / (4 * executor.threads), math.sqrt(work * executor.overhead), executor.overhead))


class Scheduler:
    """Hands out the chunks of some jobs, and adds up each job's results in order.

    Unless `keep_going` is set, an error in one job cancels all the jobs after it.
    """

    def __init__(
        self, jobs: Sequence[Job[Any]], checkpoint: Checkpoint, timings: defaultdict[Hashable, Timing], keep_going: bool
    ) -> None:
        self.jobs, self.checkpoint, self.timings, self.keep_going = jobs, checkpoint, timings, keep_going
        self.results: list[Any] = [None] * len(jobs)
        self.counted = 0  # trials played, for showing progress
        self.waiting_results = 0
        self._next, self._end = 0, len(jobs)
        self._open: dict[OpenJob, _RunningJob] = {}
        self._ready: list[tuple[int, _RunningJob]] = []  # a heap of the jobs that have chunks to hand out
        self._unassigned = sum(job.size for job in jobs)

    @property
    def is_done(self) -> bool:
        return not self._open and self._next >= self._end

    @property
    def share(self) -> float:
        begun = [(entry.open_job.job, entry.state) for entry in self._open.values() if entry.state.played]
        parts = sum(own.played / job.expected(own.played, own.total) for job, own in begun)
        return (self._next - len(self._open) + parts) / len(self.jobs)

    def next_task(self, executor: Executor) -> list[Chunk]:
        """The chunks for one thread to play next. It is empty if there is nothing to hand out for now."""
        chunks, seconds, budget = list[Chunk](), 0.0, executor.task_seconds
        while seconds < budget and (entry := self._first_ready()):
            job, left = entry.open_job.job, entry.state.goal - entry.assigned
            kind = self.timings[job.kind]
            timing, count = entry.timing if entry.timing.timed >= _GROWTH * job.least else kind, job.least
            if timing.timed:
                waiting = self._end - self._next
                ahead = (self._unassigned if waiting or len(self._ready) > 1 else left) * timing.each
                budget = _task_seconds(executor, ahead + waiting * kind.opening)
                count = max(count, int(budget / timing.each))
            trusted = max(job.least, _GROWTH * kind.timed)
            count = min(left if left < 1.5 * count else count, trusted, LONGEST_CHUNK)
            cost = count * timing.each + kind.opening * (entry.assigned == 0)
            if chunks and (seconds + cost > 1.5 * budget or not timing.timed):
                break
            chunks.append(Chunk(entry.open_job, entry.assigned, count))
            entry.assigned, self._unassigned, seconds = entry.assigned + count, self._unassigned - count, seconds + cost
            if count == left:
                heapq.heappop(self._ready)
            if count < left or not timing.timed:
                break
        return chunks

    def _first_ready(self) -> _RunningJob | None:
        while self._ready and self._ready[0][1].open_job not in self._open:
            heapq.heappop(self._ready)
        while not self._ready and self._next < self._end:
            place, job = self._next, self.jobs[self._next]
            state = JobState(*(self.checkpoint.recall(job.key) or (0, job.goal(0, None), None)))
            entry = _RunningJob(place, OpenJob(job), state, state.played)
            self._next, self._unassigned = place + 1, self._unassigned - state.played
            self._open[entry.open_job] = entry
            self.counted += state.played * job.unit
            self._queue_or_close(entry)
        return self._ready[0][1] if self._ready else None

    def _queue_or_close(self, entry: _RunningJob) -> None:
        if entry.state.played < entry.state.goal:
            heapq.heappush(self._ready, (entry.place, entry))
        else:
            self._close(entry, entry.state.total)

    def _close(self, entry: _RunningJob, result: Any) -> None:
        self.results[entry.place] = result
        self._unassigned -= entry.open_job.job.size - entry.assigned
        self.waiting_results -= len(self._open.pop(entry.open_job).early)

    def receive(self, chunk: Chunk, reply: ChunkResult) -> None:
        """Accepts a chunk's result in any order, and holds it until the chunks before it have come."""
        if (entry := self._open.get(chunk.open_job)) is None:
            return
        if not isinstance(reply.part, InputError):
            entry.timing.learn(chunk, reply)
            self.timings[chunk.open_job.job.kind].learn(chunk, reply)
        entry.early[chunk.start], self.waiting_results = (chunk, reply), self.waiting_results + 1
        while entry.state.played in entry.early:
            self.waiting_results -= 1
            self.take(*entry.early.pop(entry.state.played))

    def take(self, chunk: Chunk, reply: ChunkResult) -> None:
        """Adds the result of a job's next chunk to its total."""
        entry = self._open[chunk.open_job]
        job, (played, goal, total) = chunk.open_job.job, entry.state
        if isinstance(reply.part, InputError):
            self._close(entry, reply.part)
            if not self.keep_going:
                self._end = entry.place
                for later in [other for other in self._open.values() if other.place > entry.place]:
                    self._close(later, None)
            return
        self.counted += chunk.length * job.unit
        played, total = played + chunk.length, reply.part if total is None else total + reply.part
        entry.state = JobState(played, job.goal(played, total) if played == goal else goal, total)
        self.checkpoint.note(job.key, tuple(entry.state), finished=played == entry.state.goal)
        if played == goal:
            self._queue_or_close(entry)
