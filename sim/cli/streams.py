"""Wraps standard output and error so that a closed pipe, as under `| head`, cannot stop a command halfway."""

import errno
import io
import os
from collections.abc import Callable
from contextlib import suppress
from typing import Any, TextIO

# As under `| head`. Windows reports a closed pipe as EINVAL.
_READER_GONE = (errno.EPIPE, errno.ECONNRESET, errno.EINVAL, errno.EBADF)


class QuietStream:
    """Once a write has failed, it keeps that `error` and drops all further text."""

    def __init__(self, stream: TextIO | None) -> None:
        self._stream = io.StringIO() if stream is None else stream  # None if it was closed from the start
        self.error: OSError | None = None
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)

    def write(self, text: str) -> int:
        self._attempt(self._stream.write, text)
        return len(text)

    def flush(self) -> None:
        self._attempt(self._stream.flush)

    def raise_if_lost(self, name: str) -> None:
        """Raises if text was lost, as on a full disk. A reader that closed the pipe had all that it wanted."""
        self.flush()
        if self.error and self.error.errno not in _READER_GONE:
            raise OSError(self.error.errno, self.error.strerror, name)

    def _attempt(self, action: Callable[..., object], *text: str) -> None:
        if self.error:
            return
        try:
            action(*text)
        except OSError as error:
            self.error = error
            # Python flushes the stream again as it exits, and would change the status if that failed.
            with suppress(OSError), open(os.devnull, "wb") as nowhere:  # noqa: PTH123
                os.dup2(nowhere.fileno(), self._stream.fileno())
