"""The interval for a difference between two runs that shared their luck, and testing many of those at once."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any, Self

from numpy.typing import NDArray

from sim.stats.intervals import Z, student


@dataclass(frozen=True)
class PairedDifference:
    delta: float  # the mean difference
    centre: float  # of its interval, which lies a little nearer to zero
    error: float  # standard
    pairs: int
    limit: float = math.inf  # that the difference cannot pass, either way
    degrees: int | None = None  # of freedom, where the error comes from a few blocks of pairs

    def bounds(self, z: float = Z) -> tuple[float, float]:
        half = z * self.error * (student(self.degrees) / Z if self.degrees else 1)
        low, high = max(-self.limit, self.centre - half), min(self.limit, self.centre + half)
        return min(self.delta, low), max(self.delta, high)

    @property
    def low(self) -> float:
        return self.bounds()[0]

    @property
    def high(self) -> float:
        return self.bounds()[1]

    @property
    def half_width(self) -> float:
        return (self.high - self.low) / 2

    def p_value(self, size: float = 0.0) -> float:
        """The chance of seeing this much, either way, if the true difference were `size`."""
        if self.error == 0:
            return float(abs(self.centre) <= size)
        distance = (size - abs(self.centre)) / self.error
        if self.degrees is None:
            return min(1.0, 2 * NormalDist().cdf(distance))
        from scipy.special import stdtr

        return min(1.0, 2 * float(stdtr(self.degrees, distance)))

    def scaled(self, factor: float) -> Self:
        return replace(self, delta=self.delta * factor, centre=self.centre * factor, error=self.error * factor)


NO_DIFFERENCE = PairedDifference(0.0, 0.0, 0.0, 0)  # for two runs that are known to be the same


def paired(groups: Sequence[NDArray[Any]], step: float = 1.0, limit: float = 1.0) -> PairedDifference:
    """The mean over the groups of each group's mean. A group holds the difference in each of its pairs of fights.

    This is Bonett and Price's interval. It adds one made-up pair that differs by `step` in each direction, so that a
    few equal pairs never look certain. The groups share those two pairs.
    """
    share = 1 / len(groups)
    delta = centre = variance = 0.0
    for differences in groups:
        total, count = float(differences.sum(dtype=float)), len(differences) + 2 * share
        squares = float((differences * differences).sum(dtype=float)) + 2 * share * step * step
        delta, centre = delta + share * total / len(differences), centre + share * total / count
        variance += share * share * (squares / count - (total / count) ** 2) / count
    return PairedDifference(delta, centre, math.sqrt(max(0.0, variance)), sum(map(len, groups)), limit)


def paired_in_blocks(differences: NDArray[Any], sizes: NDArray[Any], step: float) -> PairedDifference:
    """The same where only each block's total difference was kept. The error is from the spread between blocks."""
    count, degrees = int(sizes.sum()), max(1, len(sizes) - 1)
    delta = float(differences.sum()) / count
    squares = float(((differences - delta * sizes) ** 2).sum()) * len(sizes) / degrees + 2 * step * step
    return PairedDifference(delta, delta, math.sqrt(squares) / count, count, degrees=degrees)


def holm(p_values: Sequence[float], chance: float = 0.05) -> list[bool]:
    """Which are significant by Holm's method, with that chance of any false alarm among them all."""
    found = [False] * len(p_values)
    for rank, place in enumerate(sorted(range(len(p_values)), key=lambda place: p_values[place])):
        if p_values[place] * (len(p_values) - rank) > chance:
            break
        found[place] = True
    return found
