"""Jobs that stop as soon as a rate is known well enough, as `--precision` asks."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic

from sim.execution.jobs import Job, P
from sim.stats.intervals import wilson

FEWEST = 1_000  # trials before a precision may stop a job
_GROWTH = 1.2  # from one look at the interval to the next


@dataclass(frozen=True)
class Precision(Generic[P]):
    half_width: float  # of the rate's 95% interval
    successes: Callable[[P], float]  # counts them in a job's total


class PrecisionJob(Job[P]):
    """Plays `size` trials, or stops earlier at its precision. It looks at fixed counts, so threads change nothing."""

    def __init__(self, size: int, precision: Precision[P] | None) -> None:
        self.size, self.precision = size, precision

    def goal(self, played: int, total: P | None) -> int:
        if self.precision is None or played >= self.size:
            return self.size
        if played >= FEWEST and total is not None and self._width_ratio(self.precision, played, total) <= 1:
            return played
        return min(self.size, max(FEWEST, math.ceil(played * _GROWTH / FEWEST) * FEWEST))

    def expected(self, played: int, total: P) -> int:
        if self.precision is None:
            return self.size
        return min(self.size, max(played + 1, int(played * self._width_ratio(self.precision, played, total) ** 2)))

    @staticmethod
    def _width_ratio(precision: Precision[P], played: int, total: P) -> float:
        """The interval's width now, over the width wanted."""
        low, high = wilson(precision.successes(total), played)
        return (high - low) / 2 / precision.half_width
