"""Refuses a wrong `--out` before a command plays, so that no long run is lost for a bad file name."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial, wraps
from os import PathLike
from pathlib import Path
from typing import Any

from sim.commands import declaration_of
from sim.common.inputs import recording_inputs


@contextmanager
def checking_destination(command: str, out: str | PathLike[str] | None) -> Iterator[None]:
    """Checks `out` at once. Within the `with`, each game that is loaded is also checked not to read that file."""
    check = None
    if out is not None:
        from sim.game.editing.destinations import check_destination, refuse_inputs
        from sim.output.formats import check_ending

        check_ending(out, command, declaration_of(command).presentation)
        check_destination(file := Path(out).expanduser())
        check = partial(refuse_inputs, file)
    with recording_inputs(check):
        yield


def with_destination_check(function: Callable[..., Any]) -> Callable[..., Any]:
    """Wraps a command's function so that its `out` is checked first. This is what `sim.fight` and the rest are."""
    command = function.__name__

    @wraps(function)
    def run(*arguments: Any, **options: Any) -> Any:
        with checking_destination(command, options.get("out") if declaration_of(command).saves_result else None):
            return function(*arguments, **options)

    run.__module__ = "sim"  # where pickle must find it, as for multiprocessing
    return run
