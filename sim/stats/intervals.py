"""The parts of a 95% interval that covers the luck of the dice. `policies.py` adds the spread between policies."""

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


def student(degrees: float, z: float = Z) -> float:
    """The point of Student's t that is as rare as `z`.

    At 95% and from 30 degrees, a series is right to 1e-4, and spares importing SciPy.
    """
    if degrees == math.inf:
        return z
    if degrees >= 30 and z == Z:
        return Z + (Z**3 + Z) / (4 * degrees) + (5 * Z**5 + 16 * Z**3 + 3 * Z) / (96 * degrees**2)
    from scipy.special import stdtrit

    return -float(stdtrit(degrees, NormalDist().cdf(-z)))
