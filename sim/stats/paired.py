"""The interval for a difference between two runs that shared their luck, and testing many of those at once."""

import math
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from statistics import NormalDist, median
from typing import Any, Self, TypeVar

from numpy.typing import NDArray

from sim.stats.intervals import Z, student
from sim.stats.policies import NO_SPREAD, ByPolicy, Spread, spread_of


@dataclass(frozen=True)
class PairedDifference:
    delta: float  # the mean difference
    centre: float  # of its interval, which lies a little nearer to zero
    error: float  # standard, from both the dice and the policies
    pairs: int
    limit: float = math.inf  # that the difference cannot pass, either way
    spread: Spread = NO_SPREAD

    def margin(self, z: float = Z) -> float:
        return student(self.spread.degrees, z) * self.error

    def least(self, z: float) -> float:
        """The size that the difference clearly has, whichever its sign. It is negative if the sign is not clear."""
        return abs(self.centre) - self.margin(z)

    def bounds(self, z: float = Z) -> tuple[float, float]:
        half = self.margin(z)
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

    def growth(self, wanted: float) -> float:
        return self.spread.growth(self.half_width, wanted)

    def p_value(self, size: float = 0.0) -> float:
        """The chance of seeing this much, either way, if the true difference were `size`."""
        if self.error == 0:
            return float(abs(self.centre) <= size)
        distance = (size - abs(self.centre)) / self.error
        if self.spread.degrees == math.inf:
            return min(1.0, 2 * NormalDist().cdf(distance))
        from scipy.special import stdtr

        return min(1.0, 2 * float(stdtr(self.spread.degrees, distance)))

    def scaled(self, factor: float) -> Self:
        return replace(self, delta=self.delta * factor, centre=self.centre * factor, error=self.error * factor)


Difference = TypeVar("Difference", bound=PairedDifference)
NO_DIFFERENCE = PairedDifference(0.0, 0.0, 0.0, 0)  # for two runs that are known to be the same


def paired(groups: Sequence[NDArray[Any]], policies: int, step: float = 1.0, limit: float = 1.0) -> PairedDifference:
    """The mean over the groups of each group's mean.

    A group holds the difference in each of its pairs of fights, laid out as for `ByPolicy.of`. The dice's part is
    Bonett and Price's interval. It adds one made-up pair that differs by `step` in each direction, so that a few equal
    pairs never look certain. The groups share those two pairs.
    """
    share, parts = 1 / len(groups), [ByPolicy.of(differences, policies) for differences in groups]
    delta = centre = variance = 0.0
    for differences, part in zip(groups, parts, strict=True):
        total, count = part.total, part.count + 2 * share
        squares = float((differences * differences).sum(dtype=float)) + 2 * share * step * step
        delta, centre = delta + share * total / part.count, centre + share * total / count
        variance += share * share * (squares / count - (total / count) ** 2) / count
    spread = spread_of(parts, variance)
    error = math.sqrt(max(0.0, variance) * spread.inflation)
    return PairedDifference(delta, centre, error, sum(part.count for part in parts), limit, spread)


def paired_in_blocks(
    differences: NDArray[Any], sizes: NDArray[Any], by_policy: ByPolicy, step: float
) -> PairedDifference:
    """The same where only the total difference of each block, and of each policy, was kept.

    The dice's part is from the scatter between blocks.
    """
    count, degrees = int(sizes.sum()), max(1, len(sizes) - 1)
    delta = float(differences.sum()) / count
    squares = float(((differences - delta * sizes) ** 2).sum()) * len(sizes) / degrees + 2 * step * step
    spread = spread_of([by_policy], squares / count**2)
    spread = spread._replace(degrees=min(degrees, spread.degrees))
    return PairedDifference(delta, delta, math.sqrt(squares * spread.inflation) / count, count, spread=spread)


def with_typical_spread(differences: Sequence[Difference], metrics: Sequence[str] = ()) -> list[Difference]:
    """For testing many differences at once: each gets at least the spread between policies that is typical of them.

    Among many figures, the few policies will agree on one by chance, and it would look far surer than it is. Give
    each one's metric if they differ, since policies that win equally often can differ widely in their habits.
    """
    pairs, inflations = list(zip(differences, metrics or [""] * len(differences), strict=True)), defaultdict(list)
    for each, metric in pairs:
        if each.delta != 0:
            inflations[metric].append(each.spread.inflation)
    typical = {metric: max(1.0, median(found)) for metric, found in inflations.items()}
    return [
        replace(each, error=each.error * math.sqrt(max(1.0, typical.get(metric, 1.0) / each.spread.inflation)))
        for each, metric in pairs
    ]


def holm(p_values: Sequence[float], chance: float = 0.05) -> list[bool]:
    """Which are significant by Holm's method, with that chance of any false alarm among them all."""
    found = [False] * len(p_values)
    for rank, place in enumerate(sorted(range(len(p_values)), key=lambda place: p_values[place])):
        if p_values[place] * (len(p_values) - rank) > chance:
            break
        found[place] = True
    return found
