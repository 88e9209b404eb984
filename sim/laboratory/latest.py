"""Work in the background, of which only the latest counts."""

import threading
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial
from typing import Generic, TypeVar

from sim.common.threads import Threads

T = TypeVar("T")
Work = Callable[[Callable[[], None]], Iterable[T]]  # it is given a check, to call often


class _SupersededError(Exception):
    pass


class Latest(Generic[T]):
    """`show` is given None as new work is asked for, and then only what that work yields or raises."""

    def __init__(self, show: Callable[[T | Exception | None], None]) -> None:
        self._show, self._turn = show, 0
        self._thread, self._showing = Threads(1), threading.Lock()

    def start(self, work: Work[T]) -> None:
        with self._showing:
            self._turn += 1
            self._show(None)
            self._thread.submit(partial(self._do, work, self._turn))

    def _do(self, work: Work[T], turn: int) -> None:
        def check() -> None:
            if turn != self._turn:
                raise _SupersededError

        def show(result: T | Exception) -> None:
            with self._showing:
                check()
                self._show(result)

        with suppress(_SupersededError):
            try:
                check()
                for result in work(check):
                    show(result)
            except Exception as error:  # a thread has nobody else to tell
                show(error)
