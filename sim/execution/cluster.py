"""Sends a runner's tasks to a Dask cluster that is already running. It starts no process and opens no port."""

import asyncio
import operator
import pickle
import re
import sys
import time
from collections.abc import Callable, Coroutine, Sequence
from concurrent.futures import CancelledError, Future
from contextlib import suppress
from functools import partial
from itertools import count
from pkgutil import resolve_name
from typing import Any, TypeVar

from dask.task_spec import Task
from distributed import Client, KilledWorker

from sim.common.threads import Threads, has_ended
from sim.errors import InputError
from sim.execution.executors import Cluster, ClusterError
from sim.execution.jobs import Chunk, ChunkResult, Job, Need, OpenJob
from sim.execution.serialization import ENGINE, dump_job, dump_shared

T = TypeVar("T")
CONNECTING, FIRST_WORKER, SILENCE, NO_WORKERS = 3.0, 3.0, 15.0, 30.0  # timeouts, in seconds
_ASK_EVERY = 1.0
_MOST_SENT = 64
_POLLS_BEFORE_MESSAGE = 30
_ADDRESS = re.compile(r"((tcp|tls|ws|wss)://)?([\w.-]+|\[[\da-fA-F:.]+\]):(?P<port>\d{1,5})")
_LOST = "the scheduler has stopped answering. Start it and its workers again."


def _shared_ids(job: Job[Any]) -> tuple[int, ...]:
    """All of them count, since jobs that share a game may each have a play of their own."""
    return tuple(map(id, job.shared))


class ClusterExecutor:
    overhead, task_seconds = 0.02, 1.0

    def __init__(self, cluster: Cluster) -> None:
        self._client: Any
        self._client, self._is_own = (cluster, False) if isinstance(cluster, Client) else (_client_at(cluster), True)
        if self._client.status != "running" or self._client.asynchronous:
            raise InputError("cluster: this Client is closed, or asynchronous. Give a running one: Client(ADDRESS).")
        self.address: str = self._client.scheduler.address
        self.threads, self._workers, self._needs = 0, list[str](), list[Need]()
        # By the ids of the objects that were sent, which are kept alive for that.
        self._sent: dict[tuple[int, ...], tuple[object, Any]] = {}
        self._thread_counts, self._asked = self._ask(self._count_threads()), time.monotonic()
        self._last_had_workers = self._asked + FIRST_WORKER - NO_WORKERS
        try:
            while not self.threads:
                time.sleep(0.01)
                self.check()
            self._wait(self._ask(self._inspect_workers()))
        except BaseException as error:
            self.close()
            raise InputError(str(error)) if isinstance(error, ClusterError) else error from None

    def _error(self, problem: str) -> ClusterError:
        return ClusterError(f"--cluster {self.address}: {problem}")

    def _refusal(self, who: str, engine: object) -> ClusterError:
        has = engine if isinstance(engine, str) else f"no balance-sim that it can import ({engine})"
        return self._error(f"{who} has {has}. Install what is here on every worker, and restart them: {ENGINE}.")

    def _ask(self, question: Coroutine[Any, Any, T]) -> Future[T]:
        return asyncio.run_coroutine_threadsafe(question, self._client.loop.asyncio_loop)

    def _wait(self, future: Future[T]) -> T:
        while not has_ended(future):
            self.check()
        return future.result()

    async def _count_threads(self) -> dict[str, int]:
        threads: dict[str, int] = await self._client.nthreads()
        return threads

    async def _inspect_workers(self) -> None:
        """Checks every worker's code version now, since a short study might never send a task to the wrong one."""
        try:
            engines = await self._client.run(resolve_name, "sim.execution.serialization:ENGINE", on_error="return")
        except OSError:
            raise self._error(_LOST) from None
        for worker, engine in sorted(engines.items()):
            if engine != ENGINE and not isinstance(engine, OSError):  # a worker that has just died does not matter
                raise self._refusal(f"the worker {worker}", engine)

    def check(self) -> None:
        now = time.monotonic()
        if self._client.status != "running":
            raise self._error(_LOST)
        if not self._thread_counts.done():
            if now - self._asked > SILENCE:
                raise self._error(_LOST)
            return
        if self._thread_counts.exception():
            raise self._error(_LOST)
        if threads := self._thread_counts.result():
            self.threads, self._workers, self._last_had_workers = sum(threads.values()), list(threads), now
        elif now - self._last_had_workers > NO_WORKERS:
            raise self._error(f"the scheduler has no workers. Start some: dask worker {self.address}")
        if now - self._asked > (_ASK_EVERY if threads else 0.1):
            self._thread_counts, self._asked = self._ask(self._count_threads()), now

    def prepare(self, needs: Sequence[Need], first: OpenJob) -> None:
        """Has all the workers compile at once, and returns when the first has finished."""
        self._needs += needs
        futures = [self._send([], [], workers=[worker], allow_other_workers=True) for worker in self._workers]
        try:
            for poll in count():
                if ended := [future for future in futures if future.done()]:
                    break
                if poll == _POLLS_BEFORE_MESSAGE:
                    print("Waiting for the workers. The first time, they compile.", file=sys.stderr, flush=True)
                has_ended(futures[0])
                self.check()
            ended[0].result()
        finally:
            for future in futures:
                future.cancel()

    def submit(self, chunks: Sequence[Chunk]) -> Future[list[ChunkResult]]:
        jobs = {_shared_ids(chunk.open_job.job): chunk.open_job.job for chunk in chunks}
        places = {key: place for place, key in enumerate(jobs)}
        dumped = [(dump_job(open_job.job), places[_shared_ids(open_job.job)], *span) for open_job, *span in chunks]
        return self._send(dumped, [self._shared_data(job) for job in jobs.values()])

    def _shared_data(self, job: Job[Any]) -> Any:
        """Sends a job's shared objects once. They go as a task's result, which Dask can make again if workers die."""
        key = _shared_ids(job)
        kept = self._sent.pop(key, None) or (job.shared, self._submit(bytes, dump_shared(job)))
        self._sent[key] = kept
        if len(self._sent) > _MOST_SENT:
            del self._sent[next(iter(self._sent))]
        return kept[1]

    def _submit(self, function: Callable[..., object], *arguments: object, **options: object) -> Any:
        try:
            return self._client.submit(function, *arguments, pure=False, **options)
        except Exception:
            self.check()
            raise

    def _send(
        self, dumped: Sequence[object], shared_data: Sequence[object], **options: object
    ) -> Future[list[ChunkResult]]:
        # Found by name on the worker, so that the scheduler needs no balance-sim, and a worker with none says so.
        serve, request = (
            Task(None, resolve_name, "sim.execution.serialization:serve"),
            pickle.dumps((self._needs, dumped)),
        )
        return self._ask(self._replies(self._submit(operator.call, serve, ENGINE, request, *shared_data, **options)))

    async def _replies(self, task: Any) -> list[ChunkResult]:
        try:
            reply = await task
        except ImportError as error:
            raise self._refusal("a worker", error) from None
        except KilledWorker:
            raise self._error("workers keep dying. See their logs: they may be short of memory.") from None
        except (CancelledError, OSError):
            raise self._error(_LOST if self._client.status != "running" else "its tasks were cancelled.") from None
        finally:
            task.release()  # which cancels it, if it has not run
        if isinstance(reply, str):
            raise self._refusal("a worker", reply)
        replies: list[ChunkResult] = pickle.loads(reply)
        return replies

    def close(self) -> None:
        self._thread_counts.cancel()
        for _, data in self._sent.values():
            data.release()
        if self._is_own:
            with suppress(OSError):  # a TimeoutError is one
                self._client.close(timeout=0.25)


def _client_at(address: object) -> Any:
    """Checks the address first, because Client would start a cluster of its own if given none."""
    match = _ADDRESS.fullmatch(address.strip()) if isinstance(address, str) else None
    if not match or not 0 < int(match["port"]) < 2**16:
        fix = "Give the one that 'dask scheduler' prints, such as tcp://192.0.2.1:8786, or in Python a Client."
        raise InputError(f"--cluster {address}: that is not the address of a scheduler. {fix}")
    try:
        # Dask's own timeout does not cover a server that accepts the connection and then stays silent.
        return (
            Threads(1)
            .submit(partial(Client, match[0], timeout=CONNECTING, set_as_default=False))
            .result(2 * CONNECTING)
        )
    except (OSError, RuntimeError, TypeError, ValueError) as error:
        why = "" if isinstance(error, OSError) else f" ({error})"
        fix = "Check the address, and that 'dask scheduler' runs there, or leave out --cluster."
        raise InputError(f"--cluster {address}: no scheduler answers{why}. {fix}") from None
