"""Who plays a runner's tasks: this machine's threads, or a cluster."""

from collections.abc import Sequence
from concurrent.futures import Future
from functools import partial
from typing import TYPE_CHECKING, Protocol, TypeAlias

from sim.common.threads import Threads
from sim.execution.jobs import Chunk, ChunkResult, Need, OpenJob, perform

if TYPE_CHECKING:
    from distributed import Client

Cluster: TypeAlias = "str | Client | None"


class ClusterError(Exception):
    """The runner makes an InputError of it at last. Until then no study can take it for a fault of the game."""


class Executor(Protocol):
    threads: int
    overhead: float  # the seconds allowed for handing out one task and taking it back
    usual: float  # the seconds of a task, unless the threads are too many to be kept busy so

    def prepare(self, needs: Sequence[Need], first: OpenJob) -> None: ...

    def submit(self, pieces: Sequence[Chunk]) -> Future[list[ChunkResult]]: ...

    def check(self) -> None:
        """Raises ClusterError if waiting is of no use."""

    def close(self) -> None: ...


class LocalExecutor:
    overhead, usual = 0.001, 0.25

    def __init__(self, threads: int) -> None:
        self.threads, self._pool = threads, Threads(threads)

    def prepare(self, needs: Sequence[Need], first: OpenJob) -> None:
        first.player()  # a game that cannot be packed need not wait for the compiler
        for need in needs:
            need()

    def submit(self, pieces: Sequence[Chunk]) -> Future[list[ChunkResult]]:
        return self._pool.submit(partial(perform, pieces))

    def check(self) -> None:
        pass

    def close(self) -> None:
        self._pool = Threads(self.threads)  # dropping the old one ends its threads
