"""Runs the lab's slow work in a thread, where it can be followed and cancelled."""

import traceback
from collections.abc import Callable
from typing import TypeVar

from sim.errors import InputError
from sim.execution.monitoring import Cancelled, Monitor, monitored, stop_if_cancelled

T = TypeVar("T")
CANCELLED = "Cancelled. What was finished is kept, so asking again carries on from there."


def message_of(error: Exception) -> str:
    if isinstance(error, InputError):
        return str(error).replace("--set: ", "")  # the pending edits are loaded as --set would be
    if isinstance(error, OSError):
        return f"{error.filename or 'A file'}: {error.strerror or error}."
    traceback.print_exception(error)
    return f"This is a fault in balance-sim ({error!r}). Please report it, with the lines in the lab's terminal."


def attempt(monitor: Monitor, work: Callable[[], T]) -> T | str:
    """What the work returns, or else a message that says why it did not finish."""
    try:
        with monitored(monitor):
            stop_if_cancelled()
            return work()
    except Cancelled:
        return CANCELLED
    except Exception as error:  # a thread has nobody else to tell
        return message_of(error)
