"""95% intervals for one rate or one mean. They cover the luck of the dice, and nothing else."""

import math
from statistics import NormalDist

Z = 1.959963984540054  # standard errors on each side of a 95% interval


def z_for(chance: float) -> float:
    """The number of standard errors that luck exceeds, in one direction, with this chance."""
    return -NormalDist().inv_cdf(chance)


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
