"""95% intervals that cover both the luck of the dice and the spread between policies that were learned apart.

Fight number n is played by policy n modulo the number of policies, so each policy's fights are one cluster. With one
policy, an interval covers the dice alone.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from sim.stats.intervals import Z, student, wilson

# A few policies often agree by chance, so the degrees of freedom are worked out as if their variance were this many
# times what was seen. At 1, which is Satterthwaite's own rule, intervals from 8 policies cover as little as 92.5%.
_CAUTION = 3
_LIMITING = 4  # the policies' variance over the dice's, beyond which no more fights could narrow an error by over 11%


@dataclass(frozen=True)
class ByPolicy:
    """A figure's total under each policy, and the number of fights that each total is over."""

    totals: NDArray[Any]
    counts: NDArray[Any]

    @classmethod
    def of(cls, values: NDArray[Any], policies: int) -> Self:
        """`values` has a column for each fight from number 1 on. It may have a row for each of several scenarios."""
        own = [values[..., (policy - 1) % policies :: policies] for policy in range(policies)]
        return cls(np.array([each.sum(dtype=float) for each in own]), np.array([each.size for each in own]))

    @classmethod
    def single(cls, total: float, count: int) -> Self:
        """For trials in which no play is learned."""
        return cls(np.array([total], object), np.array([count]))

    @property
    def total(self) -> Any:
        return sum(self.totals.tolist())

    @property
    def count(self) -> int:
        return int(self.counts.sum())

    @property
    def mean(self) -> float:
        return float(self.total / max(1, self.count))

    @property
    def means(self) -> NDArray[Any]:
        return np.asarray(self.totals / np.maximum(1, self.counts), float)

    @property
    def deviations(self) -> NDArray[Any]:
        """How far each policy pulls the mean."""
        return np.asarray((self.means - self.mean) * self.counts / max(1, self.count))

    @property
    def opposite(self) -> "ByPolicy":
        """The other side's score."""
        return ByPolicy(self.counts - self.totals, self.counts)


class Spread(NamedTuple):
    """What the spread between policies does to the interval that the dice alone would give."""

    inflation: float = 1.0  # the whole variance over the dice's
    degrees: float = math.inf  # of freedom

    def widen(self, z: float = Z) -> float:
        """The number of the dice's standard errors that is as sure as `z` would be with no policies."""
        return student(self.degrees, z) * math.sqrt(self.inflation)

    @property
    def is_limiting(self) -> bool:
        """Whether the dice's part is so small beside the policies' that more fights would hardly help."""
        return self.inflation - 1 >= _LIMITING

    def growth(self, half_width: float, wanted: float) -> float:
        """How many times as many fights to play in all, for an interval to be that narrow. At most 1 means stop."""
        useful = _LIMITING / (self.inflation - 1) if self.inflation > 1 else math.inf
        return min((half_width / wanted) ** 2, useful)


NO_SPREAD = Spread()


def grown(count: int, growth: float) -> int:
    """The count at which to look again. The step is limited, because the policies' part shows only by degrees."""
    return count if growth <= 1 else math.ceil(count * min(8.0, max(1.1, growth)))


def spread_of(parts: Sequence[ByPolicy], dice: float) -> Spread:
    """For the mean of the parts' means, to which the dice give the variance `dice`.

    A policy's quirks carry from one part to another, so its deviations are added up before they are squared.
    """
    learned = [part for part in parts if len(part.counts) > 1]
    counts = np.sum([part.counts for part in learned], axis=0)
    policies = int(np.count_nonzero(counts))
    if policies < 2 or counts.max() < 2 or dice <= 0:  # fights that each have their own policy are independent
        return NO_SPREAD
    deviations = np.sum([part.deviations for part in learned], axis=0) / len(parts)
    seen = float(deviations @ deviations) * policies / (policies - 1) / dice + 1 - len(learned) / len(parts)
    share = 1 - 1 / (_CAUTION * seen) if _CAUTION * seen > 1 else 0
    return Spread(max(1.0, seen), (policies - 1) / share**2 if share else math.inf)


class Estimate(NamedTuple):
    value: float
    low: float
    high: float
    spread: Spread

    @property
    def figure(self) -> tuple[float, float, float]:
        return self.value, self.low, self.high

    @property
    def bounds(self) -> tuple[float | None, float | None]:
        """Both are None if the interval has no end."""
        return (self.low, self.high) if math.isfinite(self.high) else (None, None)

    @property
    def half_width(self) -> float:
        return (self.high - self.low) / 2

    def growth(self, wanted: float) -> float:
        return self.spread.growth(self.half_width, wanted)


def rate_of(*parts: ByPolicy, z: float = Z, trials: int | None = None) -> Estimate:
    """Wilson's interval, on the effective number of fights. Parts must be equally long, with their own dice.

    `trials` is the number of independent observations, if that is fewer than were counted.
    """
    total, count = math.fsum(part.total for part in parts), sum(part.count for part in parts)
    rate = total / max(1, count)
    total, count = (total, count) if trials is None else (rate * trials, trials)
    spread = spread_of(parts, rate * (1 - rate) / max(1, count))
    return Estimate(rate, *wilson(total, count, spread.widen(z)), spread)


def rate_on_shared_dice(parts: Sequence[ByPolicy]) -> Estimate:
    """The mean of several rates. Its bounds are the means of theirs, which holds however their dice are related."""
    error = fmean(math.sqrt(part.mean * (1 - part.mean) / part.count) for part in parts)
    spread = spread_of(parts, error * error)
    z = spread.widen()
    lows, highs = zip(*(wilson(part.total, part.count, z) for part in parts), strict=True)
    return Estimate(fmean(part.mean for part in parts), fmean(lows), fmean(highs), spread)


def policy_errors(rates: Sequence[ByPolicy], count: int, rng: np.random.Generator) -> NDArray[Any]:
    """Draws `count` rows of what other policies might have added to each rate, beyond what other dice would.

    In one draw a policy has the same weight in every rate, so the rates move together as they did between policies.
    """
    policies = max(np.count_nonzero(rate.counts) for rate in rates)
    pulls = np.zeros((max(len(rate.counts) for rate in rates), len(rates)))
    for place, rate in enumerate(rates):
        if (inflation := rate_of(rate).spread.inflation) > 1:
            pulls[:, place] = rate.deviations * math.sqrt(1 - 1 / inflation)
    if not pulls.any():
        return np.zeros((count, len(rates)))
    # Dividing by a chi variable makes each error Student's t.
    weights = rng.normal(size=(count, len(pulls))) * np.sqrt(policies / rng.chisquare(policies - 1, (count, 1)))
    return np.asarray(weights @ pulls)


def mean_of(part: ByPolicy, squares: int) -> Estimate:
    """Student's interval for the mean of whole numbers that are never negative. One fight leaves it unbounded."""
    total, count = int(part.total), part.count
    if count < 2:
        return Estimate(part.mean, 0.0, math.inf, NO_SPREAD)
    error = math.sqrt(max(0, count * squares - total * total) / (count - 1)) / count
    spread = spread_of([part], error * error)
    half = student(min(count - 1, spread.degrees)) * math.sqrt(spread.inflation) * error
    return Estimate(part.mean, max(0.0, part.mean - half), part.mean + half, spread)
