"""An executor plays a runner's tasks. This one uses the machine's own threads, and `cluster.py` has the other."""

from collections.abc import Sequence
from concurrent.futures import Future
from contextvars import copy_context
from functools import partial
from typing import TYPE_CHECKING, Protocol, TypeAlias

from sim.common.threads import Threads
from sim.execution.jobs import Chunk, ChunkResult, Need, OpenJob, perform

if TYPE_CHECKING:
    from distributed import Client

Cluster: TypeAlias = "str | Client | None"


class ClusterError(Exception):
    """The cluster failed.

    It becomes an InputError only as the study ends, so no study mistakes it for a game's fault.
    """


class Executor(Protocol):
    threads: int
    overhead: float  # the seconds allowed for handing out one task and taking it back
    task_seconds: float  # the usual length of a task. With very many threads, tasks are made longer.

    def prepare(self, needs: Sequence[Need], first: OpenJob) -> None: ...

    def submit(self, chunks: Sequence[Chunk]) -> Future[list[ChunkResult]]: ...

    def check(self) -> None:
        """Raises ClusterError if the tasks in flight can no longer finish."""

    def close(self) -> None: ...


class LocalExecutor:
    overhead, task_seconds = 0.001, 0.25

    def __init__(self, threads: int) -> None:
        self.threads, self._pool = threads, Threads(threads)

    def prepare(self, needs: Sequence[Need], first: OpenJob) -> None:
        first.player()  # a game that cannot be packed need not wait for the compiler
        for need in needs:
            need()

    def submit(self, chunks: Sequence[Chunk]) -> Future[list[ChunkResult]]:
        return self._pool.submit(partial(copy_context().run, perform, chunks))  # so that a long task can be cancelled

    def check(self) -> None:
        pass

    def close(self) -> None:
        self._pool = Threads(self.threads)  # dropping the old one ends its threads
