"""Made-up fights under several policies. Each policy's own rate is drawn around a known truth."""

from dataclasses import dataclass

import numpy as np

from sim.execution.precision import Precision, PrecisionJob
from sim.game.limits import POLICIES
from sim.stats.policies import ByPolicy


def shares(fights, first=1):
    return np.bincount(np.arange(first, first + fights) % POLICIES, minlength=POLICIES)


def wins(luck, truth, sd, fights, runs):
    counts = shares(fights)
    rates = np.clip(luck.normal(truth, sd, (runs, POLICIES)), 0, 1)
    return [ByPolicy(totals, counts) for totals in luck.binomial(counts, rates)]


def differences(luck, means, fights, flipped=0.3):
    """Pairs of fights, of which a share go differently. `means` has each policy's true difference."""
    mean, roll = means[np.arange(1, fights + 1) % POLICIES], luck.random(fights)
    return (roll < (flipped + mean) / 2) * 1.0 - (roll > 1 - (flipped - mean) / 2)


def coverage(found, truth):
    return np.mean([each.low <= truth <= each.high for each in found])


@dataclass
class Coins(PrecisionJob):
    """Stands in for fights, under policies with these win rates."""

    rates: np.ndarray
    precision: Precision
    size = 10**9

    def open(self):
        raise NotImplementedError

    def run(self, luck):
        played, total = 0, ByPolicy(np.zeros(POLICIES), np.zeros(POLICIES, int))
        while (goal := self.goal(played, total)) > played:
            counts = shares(goal - played, played + 1)
            played, total = goal, ByPolicy(total.totals + luck.binomial(counts, self.rates), total.counts + counts)
        return total
