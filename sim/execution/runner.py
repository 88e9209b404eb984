"""Runs a study's jobs. Studies see only this class, and not the threads, the cluster, progress or checkpoints."""

import time
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterator, Sequence
from concurrent.futures import Future
from contextlib import ExitStack, closing
from functools import partial
from queue import Empty, SimpleQueue
from types import TracebackType
from typing import TYPE_CHECKING, Self, TypeVar, cast

from sim.common.threads import MOMENT, Threads, outcome
from sim.errors import InputError
from sim.execution.checkpoints import Checkpoint
from sim.execution.executors import Cluster, ClusterError, Executor, LocalExecutor
from sim.execution.jobs import Chunk, ChunkResult, Job, Need, P
from sim.execution.monitoring import stop_if_cancelled
from sim.execution.progress import Progress
from sim.execution.scheduler import Scheduler, Timing

if TYPE_CHECKING:
    from sim.execution.cluster import ClusterExecutor

T = TypeVar("T")
U = TypeVar("U")
_IN_FLIGHT, _HELD = 3, 16  # for each thread: tasks, and results that wait for an earlier one
_AT_FIRST = 32  # tasks in flight before any has been timed, which are tiny
_AHEAD = 3


class Runner:
    """Runs the jobs of one study, inside a `with`.

    `about` is the study's games and all the options that bear on its result. A later run with the same `about` carries
    on from this one's checkpoint.
    """

    def __init__(
        self, workers: int = 1, cluster: Cluster = None, about: Sequence[object] = (), what: str = "fights played"
    ) -> None:
        self.is_local = cluster is None
        self.done = 0.0  # the share of the study that is done
        self._executor: Executor = LocalExecutor(workers) if cluster is None else _connect(cluster)
        self._checkpoint, self._progress = Checkpoint(about), Progress(what)
        self._timings = defaultdict[Hashable, Timing](Timing)
        self._prepared: set[Need] = set()
        self._counted = self._tasks_done = 0
        self._ended, self._undo = 0.0, ExitStack()

    def __enter__(self) -> Self:
        self._undo.callback(self._executor.close)
        self._undo.enter_context(self._checkpoint)
        self._undo.callback(self._progress.close)
        return self

    def __exit__(self, kind: type[BaseException] | None, error: BaseException | None, _: TracebackType | None) -> None:
        self._ended = self.seconds
        self._undo.__exit__(kind, error, None)
        if isinstance(error, ClusterError):
            raise InputError("\n".join([str(error), *getattr(error, "__notes__", ())])) from None

    @property
    def seconds(self) -> float:
        """The time spent on the study, including earlier runs that were stopped. Compiling is left out."""
        return self._ended or self._checkpoint.seconds

    def run(self, jobs: Sequence[Job[P]], until: float = 1.0) -> list[P]:
        """Returns each job's total, or raises the first job's error.

        `until` is the share of the whole study that is done afterwards, for showing progress.
        """
        results = self._play(jobs, until, keep_going=False)
        if error := next((each for each in results if isinstance(each, InputError)), None):
            raise error
        return cast(list[P], results)

    def run_aside(self, jobs: Sequence[Job[P]], what: str) -> list[P]:
        """As `run`, for work that prepares a study. It shows progress of its own, and its time is not counted."""
        usual, began = (self._progress, self.done, self._counted), self.seconds
        self._progress.close()
        self._progress, self.done, self._counted = self._progress.about(what, began), 0.0, 0
        try:
            return self.run(jobs)
        finally:
            self._progress.close()
            usual[0].due = self._progress.due
            self._progress, self.done, self._counted = usual
            self._checkpoint.started += self.seconds - began

    def attempt(self, jobs: Sequence[Job[P]], until: float) -> list[P | InputError]:
        """As `run`, with an error in place of each job that has one."""
        return self._play(jobs, until, keep_going=True)

    def ahead(self, work: Callable[[T], U], subjects: Sequence[T]) -> Iterator[Callable[[], U]]:
        """Starts `work` on the next few subjects in a thread, such as packing while earlier fights are played.

        Each item is a function that returns one subject's result.
        """
        thread, waiting = Threads(1), deque[Future[U]]()
        for place in range(len(subjects)):
            waiting += (thread.submit(partial(work, each)) for each in subjects[place + len(waiting) : place + _AHEAD])
            yield partial(outcome, waiting.popleft())

    def _play(self, jobs: Sequence[Job[P]], until: float, keep_going: bool) -> list[P | InputError]:
        executor, start, until = self._executor, self.done, max(self.done, until)
        scheduler = Scheduler(jobs, self._checkpoint, self._timings, keep_going)
        in_flight: dict[Future[list[ChunkResult]], list[Chunk]] = {}
        finished = SimpleQueue[Future[list[ChunkResult]]]()
        needs = list(dict.fromkeys(need for job in jobs for need in job.needs if need not in self._prepared))
        if jobs:
            self._untimed(self._checkpoint.read)
        try:
            while not scheduler.is_done:
                most = min(_IN_FLIGHT * executor.threads, _AT_FIRST + self._tasks_done)
                while (
                    len(in_flight) < most
                    and scheduler.waiting_results < _HELD * executor.threads
                    and (chunks := scheduler.next_task(executor))
                ):
                    if needs:
                        self._untimed(partial(self._prepare, needs, chunks[0]))
                    in_flight[future := executor.submit(chunks)] = chunks
                    future.add_done_callback(finished.put)
                if in_flight and (ended := _next_in(finished)):
                    self._tasks_done += 1
                    for chunk, reply in zip(in_flight.pop(ended), ended.result(), strict=True):
                        scheduler.receive(chunk, reply)
                executor.check()
                stop_if_cancelled()
                self._checkpoint.save_if_due()
                if self._progress.is_due:
                    share = start + (until - start) * scheduler.share
                    self._progress.update(self._counted + scheduler.counted, share, self.seconds)
        finally:
            for future in in_flight:
                future.cancel()
        self.done, self._counted = until, self._counted + scheduler.counted
        return scheduler.results

    def _prepare(self, needs: list[Need], first: Chunk) -> None:
        try:
            self._executor.prepare(needs, first.open_job)
        except InputError:  # the same error comes again as that job's result
            return
        self._prepared.update(needs)
        needs.clear()

    def _untimed(self, work: Callable[[], None]) -> None:
        began = time.perf_counter()
        try:
            work()
        finally:
            self._checkpoint.leave_out(time.perf_counter() - began)
            self._progress.due += time.perf_counter() - began


def _next_in(queue: SimpleQueue[T]) -> T | None:
    try:
        return queue.get(timeout=MOMENT)
    except Empty:
        return None


def address_of(cluster: Cluster) -> str | None:
    """The scheduler's address, for other processes, which cannot share a Client. It also checks the cluster."""
    if cluster is None:
        return None
    with closing(_connect(cluster)) as executor:
        return executor.address


def _connect(cluster: Cluster) -> "ClusterExecutor":
    try:
        from sim.execution.cluster import ClusterExecutor
    except ModuleNotFoundError as error:
        problem = f"--cluster needs Dask, and {error.name} is not installed."
        raise InputError(f"{problem} Install the extra: pip install 'balance-sim[cluster]'") from None
    return ClusterExecutor(cluster)
