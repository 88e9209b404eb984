"""Intervals for weighted sums of many scenarios' scores, such as the terms of a regression."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.stats.paired import PairedDifference
from sim.stats.policies import ByPolicy, spread_of

_LEAST_VARIANCE = 0.5  # is added to each scenario's sum of squares, so that a few equal fights never look certain


def contrasts(
    weights: NDArray[Any], scores: NDArray[Any], policies: int, misfits: NDArray[Any] | None = None
) -> list[PairedDifference]:
    """One estimate for each row of `weights`, which has a weight for each scenario.

    `scores` is by scenario, group and fight. Each group has dice of its own, and a scenario's score is their mean. If
    the scenarios are only a sample, `misfits` are what a model leaves unexplained of each, and widen the interval.
    """
    count, fights = scores[0].size, scores.shape[-1]
    dice = (scores.var(axis=2, dtype=float).sum(axis=1) * fights + _LEAST_VARIANCE) / count**2
    sampling = 0 * dice if misfits is None else misfits**2 - dice
    parts: Sequence[ByPolicy] = [ByPolicy.of(each, policies) for each in scores]
    totals, found = np.array([part.totals for part in parts]), []
    for row in weights:
        whole, variance = ByPolicy(row @ totals, parts[0].counts), float(row**2 @ dice)
        spread = spread_of([whole], variance)
        error = math.sqrt(variance * spread.inflation + max(0.0, float(row**2 @ sampling)))
        found.append(PairedDifference(whole.mean, whole.mean, error, count * len(scores), spread=spread))
    return found
