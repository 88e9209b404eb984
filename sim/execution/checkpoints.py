"""Saves what a long run has finished, so that the same command can carry on after it was stopped."""

import hashlib
import os
import pickle
import sys
import time
import zlib
from collections.abc import Hashable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from types import TracebackType
from typing import Any, Protocol, Self, runtime_checkable

from platformdirs import user_cache_path

from sim.common.files import write_whole
from sim.common.wording import printable
from sim.errors import InputError
from sim.execution.code_version import code_version

FOLDER_VARIABLE = "SIM_JOURNAL_DIR"
SAVE_EVERY = 2.0  # seconds
CARRY_ON = "What was finished is saved. Run the same command again to carry on."
_KEPT_DAYS = 30
_Entries = dict[Hashable, Any]


@runtime_checkable
class HasContent(Protocol):
    """Something that a study is about, such as a game, whose `repr` does not say all that it holds."""

    def exact_content(self) -> object: ...


def checkpoint_folder() -> Path:
    chosen = os.environ.get(FOLDER_VARIABLE)
    return Path(chosen).expanduser().absolute() if chosen else user_cache_path("balance-sim", False) / "journals"


class Checkpoint:
    """The saved totals of one study's jobs. With an empty `about`, it saves nothing.

    It has two files, named after a digest of the code and of `about`. Finished jobs are appended to one, and the
    running totals of the other jobs replace the second. Each record starts with the digest and a checksum, and is valid
    on its own. So a record that was cut short is skipped, and two runs that write at once do no harm.
    """

    def __init__(self, about: Sequence[object]) -> None:
        self._about, self._is_enabled = about, bool(about)
        self._digest, self._files = b"", list[Path]()
        self._earlier: _Entries = {}
        self._finished: _Entries = {}  # since the last save
        self._running: _Entries = {}
        self._has_unsaved = self._is_on_disk = False
        self.started = self._saved = time.perf_counter()

    @property
    def seconds(self) -> float:
        """The time spent so far, including earlier runs that were stopped."""
        return time.perf_counter() - self.started

    def leave_out(self, seconds: float) -> None:
        self.started, self._saved = self.started + seconds, self._saved + seconds

    def read(self) -> None:
        if self._files or not self._is_enabled:
            return
        plain = [each.exact_content() if isinstance(each, HasContent) else each for each in self._about]
        self._digest = hashlib.sha256(repr((code_version(), plain)).encode()).digest()
        self._files = [
            checkpoint_folder() / f"{self._digest.hex()[:32]}.{kind}.journal" for kind in ("finished", "running")
        ]
        spent = 0.0
        for file, entries in zip(self._files, (self._earlier, self._running), strict=True):
            for seconds, found in self._records(file):
                entries |= found
                spent = max(spent, seconds)
        self._running = {key: value for key, value in self._running.items() if key not in self._earlier}
        if self._earlier or self._running:
            self.started, self._is_on_disk = self.started - spent, True
            print(f"Carrying on from an earlier run, which had worked for {spent:,.0f} s.", file=sys.stderr, flush=True)

    def _records(self, file: Path) -> Iterator[tuple[float, _Entries]]:
        with suppress(OSError):
            for record in file.read_bytes().split(self._digest):
                if len(record) > 4 and zlib.crc32(record[4:]).to_bytes(4) == record[:4]:
                    with suppress(Exception):  # as when a library that made these objects has changed
                        yield pickle.loads(record[4:])

    def _record(self, entries: _Entries) -> bytes:
        content = pickle.dumps((self.seconds, entries), pickle.HIGHEST_PROTOCOL)
        return self._digest + zlib.crc32(content).to_bytes(4) + content

    def recall(self, key: Hashable) -> Any:
        return self._earlier.pop(key, None) or self._running.get(key)

    def note(self, key: Hashable, value: object, finished: bool = True) -> None:
        if self._is_enabled:
            self._has_unsaved = True
            (self._finished if finished else self._running)[key] = value
            if finished:
                self._running.pop(key, None)

    def save_if_due(self) -> None:
        if time.perf_counter() - self._saved >= SAVE_EVERY:
            self.save()

    def save(self) -> None:
        if not (self._is_enabled and self._has_unsaved):
            return
        folder = self._files[0].parent
        try:
            folder.mkdir(0o700, parents=True, exist_ok=True)
            if not self._is_on_disk:
                _prune(folder)
            with self._files[0].open("ab", buffering=0) as file:
                file.write(self._record(self._finished) if self._finished else b"")
            write_whole(self._files[1], self._record(self._running))
            self._is_on_disk = True
        except (OSError, InputError):
            self._is_enabled = False
            problem = f"{printable(str(folder))} cannot be written, so this run cannot be resumed if it is stopped."
            print(f"{problem} Set {FOLDER_VARIABLE} to another folder.", file=sys.stderr, flush=True)
        self._finished, self._has_unsaved, self._saved = {}, False, time.perf_counter()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: object, error: BaseException | None, trace: TracebackType | None) -> None:
        if error is None:
            for file in self._files:
                with suppress(OSError):
                    file.unlink()
        elif not isinstance(error, InputError):  # a run with bad input would only fail again
            self.save()
            if self._is_enabled and self._is_on_disk:
                error.add_note(CARRY_ON)


def _prune(folder: Path) -> None:
    for file in folder.glob("*.journal*"):
        with suppress(OSError):  # another run may be at it too
            if time.time() - file.stat().st_mtime > _KEPT_DAYS * 86_400:
                file.unlink()
