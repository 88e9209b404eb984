"""Daemon threads, and waits that Ctrl-C can end. Compiled code cannot be interrupted, so it is left to finish."""

import threading
import weakref
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
MOMENT = 0.1  # seconds: waits are this short because Ctrl-C cannot end one on Windows
_Call = tuple[Future[Any], Callable[[], Any]]


class Threads:
    """A thread pool that Python does not wait for at exit. Its threads end when it is garbage-collected."""

    def __init__(self, count: int) -> None:
        self.count, self._started = count, 0
        self._calls = SimpleQueue[_Call | None]()
        weakref.finalize(self, self._calls.put, None)

    def submit(self, function: Callable[[], T]) -> Future[T]:
        future = Future[T]()
        self._calls.put((future, function))
        if self._started < self.count:
            self._started += 1
            threading.Thread(target=_serve, args=(self._calls,), daemon=True).start()
        return future


def _serve(calls: SimpleQueue[_Call | None]) -> None:
    for future, function in iter(calls.get, None):
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(function())
            except BaseException as error:
                future.set_exception(error)
        del future, function
    calls.put(None)


def has_ended(future: Future[Any]) -> bool:
    """Waits briefly for the future, and tells whether it is done."""
    try:
        future.exception(MOMENT)
    except TimeoutError:
        return False
    return True


def outcome(future: Future[T]) -> T:
    """Like `future.result()`, but Ctrl-C ends the wait on Windows too."""
    while not has_ended(future):
        pass
    return future.result()
