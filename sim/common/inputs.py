"""The files that a command reads, and so must not write."""

import os
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from fnmatch import fnmatchcase
from pathlib import Path, PurePosixPath

from sim.common.files import real_path


@dataclass(frozen=True)
class Input:
    """A file that a command reads. With a `pattern`, any file, present or future, matching it in the folder `path`."""

    path: Path  # absolute, as the current folder may change before a result is saved
    reason: str  # for a message, such as "this run builds on that patch"
    pattern: str | None = None

    def covers(self, file: Path) -> bool:
        """Whether writing `file` would change what is read. It need not exist yet."""
        file = real_path(file)
        if self.pattern is None:
            return is_same_file(self.path, file)
        return _would_match(self.path, PurePosixPath(self.pattern.replace("\\", "/")).parts, file)


def is_same_file(one: Path, other: Path) -> bool:
    """Whether two paths lead to one file. Letter case is ignored, since games move to systems that ignore it."""
    try:
        if one.samefile(other):
            return True
    except OSError:  # one of them is not there yet
        pass
    return _folded(one) == _folded(other)


def _folded(path: Path) -> tuple[str, ...]:
    return tuple(part.casefold() for part in real_path(path).parts)


def _would_match(start: Path, pattern: tuple[str, ...], file: Path) -> bool:
    """Whether `start.glob(pattern)` would find `file`, once the file and its folders existed."""
    if not pattern:  # an include passes over hidden files and Excel's locks
        return not start.name.startswith((".", "~$")) and is_same_file(start, file)
    step, rest = pattern[0], pattern[1:]
    if step == "..":
        return _would_match(start / step, rest, file)
    names = set(os.listdir(start) if os.path.isdir(start) and os.access(start, os.R_OK) else ())  # noqa: PTH112, PTH208
    if _folded(file)[: len(folder := _folded(start))] == folder:
        names.update(file.parts[len(folder) :][:1])
    if step == "**":
        inner = (start / name for name in names if not os.path.islink(start / name))  # noqa: PTH114
        return _would_match(start, rest, file) or any(_would_match(each, pattern, file) for each in inner)
    return any(
        _would_match(start / name, rest, file) for name in names if fnmatchcase(name.casefold(), step.casefold())
    )


@dataclass
class _Recording:
    inputs: list[Input] = field(default_factory=list)
    checks: list[Callable[[list[Input]], None]] = field(default_factory=list)


_recording: ContextVar[_Recording | None] = ContextVar("recording", default=None)


@contextmanager
def recording_inputs(check: Callable[[list[Input]], None] | None = None) -> Iterator[None]:
    """Records the files read within the `with` block. `check` is called with each new batch, and may raise."""
    outer = _recording.get() or _Recording()
    token = _recording.set(_Recording(outer.inputs, [*outer.checks, *filter(None, [check])]))
    try:
        yield
    finally:
        _recording.reset(token)


def record_inputs(inputs: Iterable[Input]) -> None:
    if (recording := _recording.get()) and (new := [each for each in inputs if each not in recording.inputs]):
        recording.inputs += new
        for check in recording.checks:
            check(new)


def recorded_inputs() -> list[Input]:
    """What the running command has read so far."""
    return list((_recording.get() or _Recording()).inputs)
