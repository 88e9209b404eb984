"""The rule of an encounter guide, and how it is fitted to fights.

An encounter costs the sum of its monsters' points, times a factor for their number. The log-odds of defeat rise in a
straight line with the logarithm of that cost, from an even chance at the party's `deadly` budget.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, logit

from sim.stats.intervals import Z

WIN_RATES = {"easy": 0.97, "fair": 0.90, "hard": 0.75, "deadly": 0.50}
MOST_FOES = 20
Cell = tuple[int, int]  # a party's level and size
Floats = NDArray[Any]
_KNOTS = np.log([1, 2, 3, 5, 8, 13, MOST_FOES])  # the factor's logarithm runs straight between these numbers of foes
_USUAL_STEEPNESS = 8.0
_PULL, _SMOOTHING = 0.01, 0.2  # toward the last fit; and toward a straight factor near 1, and the usual steepness
_LEAST_POINTS = 20  # A tenth more cost can be a whole band harder, so rounding must stay well under that.


@dataclass(frozen=True)
class Rule:
    """A guide as it is printed, with rounded numbers."""

    points: Floats  # by monster
    factors: Floats  # by the number of foes, from 0
    budgets: dict[Cell, dict[str, int]]

    def costs(self, counts: Floats) -> Floats:
        """`counts` has a row for each encounter, and a column for each monster."""
        return np.asarray(counts @ self.points * self.factors[counts.sum(axis=1)])


def pencil_number(value: float) -> int:
    """A whole number that is easy to add, such as 34, 345 or 3,450."""
    step = 1 if value < 100 else 5 * 10 ** (math.floor(math.log10(value)) - 2)
    return max(1, round(value / step) * step)


class Model:
    """Its parameters are logarithms: of the points, of the factor at each knot, of budgets, and of the steepness."""

    def __init__(self, health: Sequence[int], cells: Sequence[Cell], party_health: Sequence[float]) -> None:
        """Health gives the first guess: each monster's, and that of each cell's whole party."""
        self.cells, monsters = list(cells), len(health)
        levels, sizes = (np.array(each) for each in zip(*cells, strict=True))
        by_level, by_size = (each[:, None] == np.unique(each) for each in (levels, sizes))
        level, size = (np.log(each) - np.log(each).mean() for each in (levels, sizes))
        self._budget_terms = np.c_[by_level, by_size[:, 1:], level * size]
        self._steepness_terms = np.c_[np.ones(len(cells)), level, size]
        ends = np.cumsum([0, monsters, len(_KNOTS) - 1, self._budget_terms.shape[1], 3]).tolist()
        self._points, self._factor, self._budget, self._steepness = map(slice, ends, ends[1:])
        budgets = np.linalg.lstsq(self._budget_terms, np.log(party_health), rcond=None)[0]
        self.values = np.r_[np.log(health), np.zeros(len(_KNOTS) - 1), budgets, math.log(_USUAL_STEEPNESS), 0, 0]
        # The share that each knot but the first has in each number of foes
        numbers = np.log(np.arange(MOST_FOES + 1).clip(1))
        self._knot_shares = np.array([np.interp(numbers, _KNOTS, each) for each in np.eye(len(_KNOTS))[1:]]).T
        self._prior = np.eye(len(self.values)) * _PULL
        bends = np.diff(np.diff(np.eye(len(_KNOTS)), axis=0) / np.diff(_KNOTS)[:, None], axis=0)[:, 1:]
        self._prior[self._factor, self._factor] += _SMOOTHING * (bends.T @ bends + np.eye(len(_KNOTS) - 1) / 2)
        self._prior[self._steepness, self._steepness] += _SMOOTHING * np.eye(3)
        self._first = self.values
        self.practice_shift = 0.0  # what practising an encounter adds to the log-odds of a win, beyond the fit

    def log_costs(self, counts: Floats, values: Floats | None = None) -> Floats:
        values = self.values if values is None else values
        factors = self._knot_shares @ values[self._factor]
        return np.asarray(np.log(counts @ np.exp(values[self._points])) + factors[counts.sum(axis=1)])

    def log_budget(self, cell: int, win_rate: float) -> float:
        steepness = math.exp(self._steepness_terms[cell] @ self.values[self._steepness])
        odds = logit(win_rate) - self.practice_shift
        return float(self._budget_terms[cell] @ self.values[self._budget] - odds / steepness)

    def _log_odds(self, values: Floats, counts: Floats, cells: Floats) -> tuple[Floats, Floats]:
        """The log-odds of defeat in each encounter, and their derivatives."""
        steepness = np.exp(self._steepness_terms[cells] @ values[self._steepness])
        odds = steepness * (self.log_costs(counts, values) - self._budget_terms[cells] @ values[self._budget])
        points = counts * np.exp(values[self._points])
        shares = np.c_[points / points.sum(axis=1, keepdims=True), self._knot_shares[counts.sum(axis=1)]]
        slopes = np.c_[shares, -self._budget_terms[cells]] * steepness[:, None]
        return odds, np.c_[slopes, self._steepness_terms[cells] * odds[:, None]]

    def defeats(self, counts: Floats, cells: Floats) -> Floats:
        return np.asarray(expit(self._log_odds(self.values, counts, cells)[0]))

    def after_practice(self, defeats: Floats) -> Floats:
        """These chances of defeat, moved by as much as practice moves them on average."""
        return np.asarray(expit(logit(defeats) - self.practice_shift)) if self.practice_shift else defeats

    def fit(self, counts: Floats, cells: Floats, defeats: Floats) -> None:
        """Logistic regression, in which each encounter counts once. What no encounter bears on stays as it was."""
        start = self._first.copy()
        for part in (self._points, self._budget):
            start[part] = self.values[part]

        def loss(values: Floats) -> tuple[float, Floats]:
            odds, slopes = self._log_odds(values, counts, cells)
            pull = self._prior @ (values - start)
            misfit = np.logaddexp(0, odds) - defeats * odds
            return float(misfit.sum() + pull @ (values - start) / 2), slopes.T @ (expit(odds) - defeats) + pull

        bounds = [(each - 8, each + 8) for each in start]
        found = minimize(
            loss, self.values, jac=True, method="L-BFGS-B", bounds=bounds, options={"ftol": 1e-12, "maxiter": 2_000}
        )
        self.values = found.x.round(4)  # so that the last bits of a processor's arithmetic choose no other encounters

    def margins(self, counts: Floats, cells: Floats, by_policy: Floats) -> Floats:
        """Half the 95% interval of the logarithm of each monster's points, relative to the other monsters'.

        It covers the sampling of encounters, by the sandwich formula, and the spread between policies. `by_policy` has
        a column of defeats for each.
        """
        odds, slopes = self._log_odds(self.values, counts, cells)
        chances, defeats, policies = expit(odds), by_policy.mean(axis=1), by_policy.shape[1]
        inverse = np.linalg.inv(slopes.T @ (slopes * (chances * (1 - chances))[:, None]) + self._prior)
        usage = slopes[:, self._points].sum(axis=0)
        relative = inverse[self._points] - usage @ inverse[self._points] / usage.sum()
        pulls = relative @ slopes.T
        variance = pulls**2 @ (defeats - chances) ** 2 + np.diag(relative @ self._prior @ relative.T)
        if policies > 1:
            variance = variance + (pulls @ by_policy).var(axis=1, ddof=1) / policies
        return np.asarray(Z * np.sqrt(variance))

    @property
    def points(self) -> Floats:
        """Unrounded, and scaled so that the weakest monster has the least points that a guide gives."""
        return np.asarray(np.exp(self.values[self._points] + self._log_scale))

    @property
    def _log_scale(self) -> float:
        return math.log(_LEAST_POINTS) - float(self.values[self._points].min())

    def rule(self) -> Rule:
        factors = np.maximum(0.01, np.exp(self._knot_shares @ self.values[self._factor]).round(2))
        budgets = {
            cell: {
                name: pencil_number(math.exp(self.log_budget(place, rate) + self._log_scale))
                for name, rate in WIN_RATES.items()
            }
            for place, cell in enumerate(self.cells)
        }
        return Rule(np.array([pencil_number(each) for each in self.points]), factors, budgets)
