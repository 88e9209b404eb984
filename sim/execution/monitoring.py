"""Lets a program that runs a study in a thread, as the lab does, follow its progress and cancel it."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass


class Cancelled(BaseException):
    """Ends a study as Ctrl-C would, so that what it has finished is saved."""


@dataclass
class Monitor:
    """The study writes `progress` and `share`. Any thread may set `is_cancelled`."""

    progress: str = ""
    share: float | None = None
    is_cancelled: bool = False


_monitor: ContextVar[Monitor | None] = ContextVar("monitor", default=None)


@contextmanager
def monitored(monitor: Monitor) -> Iterator[None]:
    """Within the `with`, progress goes to the monitor, and not to the terminal."""
    token = _monitor.set(monitor)
    try:
        yield
    finally:
        _monitor.reset(token)


def tell_monitor(progress: str, share: float | None = None) -> bool:
    """Returns False if there is no monitor."""
    if monitor := _monitor.get():
        monitor.progress, monitor.share = progress, share
    return monitor is not None


def stop_if_cancelled() -> None:
    if (monitor := _monitor.get()) and monitor.is_cancelled:
        raise Cancelled
