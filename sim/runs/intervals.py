"""95% intervals. They cover the luck of the dice, and nothing else."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

Z = 1.959963984540054


def wilson(successes: float, trials: int, z: float = Z) -> tuple[float, float]:
    if trials == 0:
        return 0.0, 1.0
    rate, shrink = successes / trials, z * z / trials
    centre = (rate + shrink / 2) / (1 + shrink)
    half = z * math.sqrt(rate * (1 - rate) / trials + shrink / trials / 4) / (1 + shrink)
    return 0.0 if successes == 0 else centre - half, 1.0 if successes == trials else centre + half


def student(degrees: int) -> float:
    """The two-sided 95% point of Student's t. From 30 degrees a series is right to 1e-4, and spares importing SciPy."""
    if degrees >= 30:
        return Z + (Z**3 + Z) / (4 * degrees) + (5 * Z**5 + 16 * Z**3 + 3 * Z) / (96 * degrees**2)
    from scipy.special import stdtrit

    return float(stdtrit(degrees, 0.975))


def mean_interval(total: int, squares: int, count: int) -> tuple[float | None, float | None]:
    """For a mean over whole fights. One fight gives no interval."""
    if count < 2:
        return None, None
    half = student(count - 1) * math.sqrt(max(0, count * squares - total * total) / (count - 1)) / count
    return max(0.0, total / count - half), total / count + half


class Estimate(NamedTuple):
    value: float
    low: float
    high: float

    @property
    def half_width(self) -> float:
        return (self.high - self.low) / 2


def paired(groups: Sequence[NDArray[Any]], z: float = Z) -> Estimate:
    """The mean over groups of a difference in score, from each pair of fights' difference.

    This is Bonett and Price's interval: one more pair goes each way, shared here among the groups. With one
    group it is that of `shifts.shift_between`, which keeps the standard error for testing many shifts at once.
    """
    share = 1 / len(groups)
    value = centre = variance = 0.0
    for differences in groups:
        total, count = float(differences.sum(dtype=float)), len(differences) + 2 * share
        squares = float((differences * differences).sum(dtype=float)) + 2 * share
        value, centre = value + share * total / len(differences), centre + share * total / count
        variance += share * share * (squares / count - (total / count) ** 2) / count
    half = z * math.sqrt(variance)
    return Estimate(value, min(value, max(-1.0, centre - half)), max(value, min(1.0, centre + half)))


def paired_mean(groups: Sequence[NDArray[Any]], z: float = Z) -> Estimate:
    """The same for a measured amount, by the normal approximation."""
    value = sum(float(each.mean(dtype=float)) for each in groups) / len(groups)
    half = z * math.sqrt(sum(float(each.var(dtype=float)) / max(1, len(each) - 1) for each in groups)) / len(groups)
    return Estimate(value, value - half, value + half)
