"""The message and the exit status for each way that a command can fail."""

import errno
import sys
import traceback

from sim.common.wording import printable
from sim.errors import InputError

NOT_PASSED, BAD_INPUT, SYSTEM_FAILED, CRASHED, INTERRUPTED = 1, 2, 3, 4, 130
_NO_MEMORY = "out of memory. Close other programs, or ask for fewer fights, builds or --workers."
# How Python reports a thread, or a library, for which there is no memory left.
_NO_MEMORY_SIGNS = ("can't start new thread", "failed to map segment", "cannot map zero-fill pages", "paging file")
_FIXES = {
    errno.ENOSPC: "The disk is full. Free some space, and run the command again.",
    errno.EDQUOT: "Your share of the disk is full. Free some space, and run the command again.",
    errno.EFBIG: "The size of files is limited here. Raise the limit (ulimit -f), or write to another disk.",
    errno.EACCES: "Check the permissions of it and its folders, and that it is not open in Excel or another program.",
    errno.EROFS: "Choose a place that can be written to.",
}


def report_failure(error: Exception) -> int:
    """Prints what went wrong, and returns the exit status."""
    notes = list(getattr(error, "__notes__", ()))
    if isinstance(error, InputError):
        status, message = BAD_INPUT, str(error)
    elif _is_out_of_memory(error):
        status, message = SYSTEM_FAILED, _NO_MEMORY
    elif isinstance(error, OSError):
        place, cause = f"{error.filename}: " * bool(error.filename), error.strerror or str(error)
        status, message = SYSTEM_FAILED, f"{place}{cause}. {_FIXES.get(error.errno or 0, '')}".strip()
    else:
        traceback.print_exception(error)  # which shows the notes
        status, message, notes = CRASHED, "this is a fault in balance-sim. Please report it, with the lines above.", []
    for line in "\n".join([message, *notes]).split("\n"):
        print(f"sim: {printable(line)}", file=sys.stderr)
    return status


def _is_out_of_memory(error: BaseException | None) -> bool:
    """A library may raise an error of its own on top of the cause."""
    if error is None:
        return False
    return (
        isinstance(error, MemoryError)
        or getattr(error, "errno", None) == errno.ENOMEM
        or any(sign in str(error) for sign in _NO_MEMORY_SIGNS)
        or _is_out_of_memory(error.__cause__ or error.__context__)
    )
