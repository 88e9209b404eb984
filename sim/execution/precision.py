"""Jobs that stop as soon as a rate is known as well as `--precision` asks, or as well as more trials could tell it."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic

from sim.execution.jobs import Job, P
from sim.stats.policies import ByPolicy, rate_of

FEWEST = 1_000  # trials before a precision may stop a job
_GROWTH = 1.2  # from one look at the interval to the next


@dataclass(frozen=True)
class Precision(Generic[P]):
    half_width: float  # of the rate's 95% interval
    successes: Callable[[P], ByPolicy]  # counts them in a job's total

    def growth(self, total: P) -> float:
        return rate_of(self.successes(total)).growth(self.half_width)


class PrecisionJob(Job[P]):
    """Plays `size` trials, or stops earlier at its precision. It looks at fixed counts, so threads change nothing."""

    def __init__(self, size: int, precision: Precision[P] | None) -> None:
        self.size, self.precision = size, precision

    def goal(self, played: int, total: P | None) -> int:
        if self.precision is None or played >= self.size:
            return self.size
        if played >= FEWEST and total is not None and self.precision.growth(total) <= 1:
            return played
        return min(self.size, max(FEWEST, math.ceil(played * _GROWTH / FEWEST) * FEWEST))

    def expected(self, played: int, total: P) -> int:
        if self.precision is None:
            return self.size
        return min(self.size, max(played + 1, int(played * self.precision.growth(total))))
