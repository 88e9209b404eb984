"""Progress of a long run, on standard error."""

import sys
import time

from sim.execution.monitoring import tell_monitor

_FIRST_AFTER = 1.5
_ON_A_TERMINAL, _IN_A_LOG = 0.2, 5.0


class Progress:
    def __init__(self, what: str) -> None:
        self.what = what
        self.due = time.perf_counter() + _FIRST_AFTER
        self.redraws = sys.stderr.isatty()
        self.width, self.since = 0, 0.0

    def about(self, what: str, since: float) -> "Progress":
        """For a part of the run that began after `since` seconds."""
        part = Progress(what)
        part.due, part.since = self.due, since
        return part

    @property
    def is_due(self) -> bool:
        return time.perf_counter() >= self.due

    def update(self, done: int, share: float, seconds: float) -> None:
        if share <= 0:
            return
        self.due = time.perf_counter() + (_ON_A_TERMINAL if self.redraws else _IN_A_LOG)
        left = (seconds - self.since) * max(0.0, 1 - share) / share
        wait = f"{left:.0f} s" if left < 120 else f"{left / 60:,.0f} min"
        line = f"{done:,} {self.what}, {min(share, 0.99):.0%} done, about {wait} to go"
        if tell_monitor(line, share):
            self.due = time.perf_counter() + _ON_A_TERMINAL
            return
        self.width = max(self.width, len(line))
        print(line.ljust(self.width), end="\r" if self.redraws else "\n", file=sys.stderr, flush=True)

    def close(self) -> None:
        if self.redraws and self.width:
            print(" " * self.width, end="\r", file=sys.stderr, flush=True)
