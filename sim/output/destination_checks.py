"""Checks where a command's result is to go, before the command plays."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from os import PathLike
from pathlib import Path
from typing import Any

from sim.common.inputs import recording_inputs

OWN_OUT = ("report", "baseline", "tune")  # these write something other than their Result, and check it themselves


@contextmanager
def guarding(command: str, out: str | PathLike[str] | None) -> Iterator[None]:
    """Each game that is loaded within the `with` is held against `out` at once, and so before it is played."""
    check = None
    if out is not None:
        from sim.game.editing.destinations import check_destination, refuse_inputs
        from sim.output.formats import check_ending

        check_ending(out, command)
        check_destination(file := Path(out).expanduser())
        check = partial(refuse_inputs, file)
    with recording_inputs(check):
        yield


def guarded(command: Callable[..., Any]) -> Callable[..., Any]:
    """The command as `sim` offers it."""

    @wraps(command)
    def run(*subjects: Any, **options: Any) -> Any:
        with guarding(command.__name__, None if command.__name__ in OWN_OUT else options.get("out")):
            return command(*subjects, **options)

    run.__module__ = "sim"  # where pickle must find it, as for multiprocessing
    return run
