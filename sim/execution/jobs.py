"""What a study hands to the runner, and how a thread, here or on a cluster, plays its share of that."""

import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import Any, Generic, NamedTuple, Protocol, Self, TypeVar

from sim.errors import InputError


class Summable(Protocol):
    def __add__(self, later: Self, /) -> Self: ...


P = TypeVar("P", bound=Summable)
Player = Callable[[int, int], P]  # given how many to skip, and how many to play
Need = Callable[[], object]
_KEPT = 100_000


class Job(ABC, Generic[P]):
    """A row of fights, trials or rolls. However it is cut up, its parts add up to the same, and adding changes none."""

    size: int  # with `goal`, the most
    key: Hashable  # plain values that say, with the study's games, all that its result depends on
    kind: Hashable  # jobs of a kind are taken to be equally quick, until they have been timed
    shared: Sequence[object]  # what it has in common with other jobs, which a cluster's worker is sent once
    needs: Sequence[Need]  # these compile what it runs
    least = 1  # fewer are not worth a call
    unit = 1  # what one of them adds to the count that progress shows

    @abstractmethod
    def open(self) -> Player[P]:
        """Makes ready to play, for any number of threads at once."""

    def goal(self, played: int, total: P | None) -> int:
        """How many to have played before asking again. `played` ends the job."""
        return self.size

    def expected(self, played: int, total: P) -> int:
        """A guess at the final count, for showing progress."""
        return self.size


def spans(start: int, end: int, step: int) -> Iterator[tuple[int, int]]:
    """Each one's start and length."""
    return ((first, min(step, end - first)) for first in range(start, end, step))


def kept_spans(start: int, end: int, block: int = 1) -> Iterator[tuple[int, int]]:
    """For jobs that keep each fight's result, which must be short to be quick to add up and to save."""
    return spans(start, end, max(1, _KEPT // block) * block)


class OpenJob:
    """A job, opened by the first thread that comes to it."""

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
    part: Any  # or an InputError
    opening: float  # in seconds
    playing: float


def perform(pieces: Sequence[Chunk]) -> list[ChunkResult]:
    answers = []
    for open_job, start, length in pieces:
        began = opened = time.perf_counter()
        try:
            player = open_job.player(last=start + length == open_job.job.size)
            opened = time.perf_counter()
            part = _play(player, start, length)
        except InputError as error:
            part = error
        answers.append(ChunkResult(part, opened - began, time.perf_counter() - opened))
    return answers


def _play(player: Player[P], start: int, length: int) -> P:
    """A fault is narrowed to the first one that has it, so that the error does not depend on the cuts."""
    try:
        return player(start, length)
    except InputError:
        if length == 1:
            raise
    half = length // 2
    return _play(player, start, half) + _play(player, start + half, length - half)
