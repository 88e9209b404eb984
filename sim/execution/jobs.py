"""A job is a numbered series of fights, trials or rolls. Threads play it in chunks, here or on a cluster."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

from sim.errors import InputError


class Summable(Protocol):
    def __add__(self, later: Self, /) -> Self: ...


P = TypeVar("P", bound=Summable)
Player = Callable[[int, int], P]  # plays a chunk, given its start (from 0) and its length
Need = Callable[[], object]
_MOST_KEPT = 100_000


class Job(ABC, Generic[P]):
    """Work that can be cut into chunks anywhere, because the chunks' results always add up to the same total."""

    size: int  # the number of trials, or the most if `goal` may stop earlier
    key: Hashable  # names the job in a checkpoint: plain values that, with the study's games, decide its result
    kind: Hashable  # jobs of one kind are assumed to be equally quick, until each has been timed
    shared: Sequence[object]  # large objects that other jobs use too, which a cluster's worker is sent only once
    needs: Sequence[Need]  # functions that compile the code which it runs
    least = 1  # the smallest chunk that is worth a call
    unit = 1  # how much one trial adds to the count that progress shows

    @abstractmethod
    def open(self) -> Player[P]:
        """Prepares the job, and returns a function that plays a chunk of it. Several threads may call that at once."""

    def goal(self, played: int, total: P | None) -> int:
        """The count at which the scheduler should ask again. Returning `played` ends the job early."""
        return self.size

    def expected(self, played: int, total: P) -> int:
        """An estimate of the final count, for showing progress."""
        return self.size


def spans(start: int, end: int, step: int) -> Iterator[tuple[int, int]]:
    """Cuts a range into parts of at most `step`, and gives each part's start and length."""
    return ((first, min(step, end - first)) for first in range(start, end, step))


def kept_spans(start: int, end: int, block: int = 1) -> Iterator[tuple[int, int]]:
    """Cuts a range into jobs that keep each fight's result. Short jobs are quick to add up and to save."""
    return spans(start, end, max(1, _MOST_KEPT // block) * block)


class OpenJob:
    """Opens a job for the first thread that needs it, and frees its memory with the last chunk."""

    def __init__(self, job: Job[Any]) -> None:
        self.job, self._opening = job, threading.Lock()
        self._player: Player[Any] | None = None

    def player(self, last: bool = False) -> Player[Any]:
        with self._opening:
            player = self._player or self.job.open()
            self._player = None if last else player
        return player


class Chunk(NamedTuple):
    open_job: OpenJob
    start: int
    length: int


class ChunkResult(NamedTuple):
    part: Any  # the total of the chunk, or an InputError
    opening: float  # the seconds spent on opening the job, and on playing
    playing: float


def perform(chunks: Sequence[Chunk]) -> list[ChunkResult]:
    """Plays one task, which is the chunks that a thread was given together."""
    replies = []
    for open_job, start, length in chunks:
        began = opened = time.perf_counter()
        try:
            player = open_job.player(last=start + length == open_job.job.size)
            opened = time.perf_counter()
            part = _play(player, start, length)
        except InputError as error:
            part = error
        replies.append(ChunkResult(part, opened - began, time.perf_counter() - opened))
    return replies


def _play(player: Player[P], start: int, length: int) -> P:
    """If the chunk has a fault, halves it to find the first trial with one. The error is then the same for any cuts."""
    try:
        return player(start, length)
    except InputError:
        if length == 1:
            raise
    half = length // 2
    return _play(player, start, half) + _play(player, start + half, length - half)
