"""How well a printed guide foretells fights, and which monsters it fits badly."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit
from scipy.stats import spearmanr

from sim.common.wording import plural, rough_percent
from sim.result import Row
from sim.stats.intervals import z_for
from sim.studies.guide.encounters import Encounters
from sim.studies.guide.fitting import Sample
from sim.studies.guide.model import WIN_RATES, Floats, Model

BANDS = tuple(WIN_RATES)
_MAIN_SHARE, _FEWEST = 0.5, 12  # a monster is judged on the encounters whose points are mostly its own
_LARGE_ERROR = 0.12  # in the chance of defeat


def band_of(win_rate: float) -> str:
    """The difficulty whose win rate is nearest, in log-odds."""
    return min(BANDS, key=lambda band: abs(logit(WIN_RATES[band]) - logit(min(max(win_rate, 0.001), 0.999))))


def rows_of(encounters: Encounters, model: Model, sample: Sample) -> list[Row]:
    """An encounter is rated as the band with the nearest budget, and plays as that with the nearest win rate."""
    rows, rule, defeats = [], model.rule(), model.after_practice(sample.rates)
    costs = rule.costs(encounters.arrays(sample.encounters)[0])
    for drawn, cost, defeat in zip(sample.encounters, costs.tolist(), defeats.tolist(), strict=True):
        level, size = encounters.cells[drawn.cell]
        budgets = rule.budgets[level, size]
        rated = min(BANDS, key=lambda band: abs(np.log(cost / budgets[band])))
        plays = band_of(1 - defeat)
        row = {"level": level, "size": size, "foes": ",".join(encounters.members_of(drawn)), "cost": round(cost)}
        rows.append(
            row | {"share_of_deadly": cost / budgets["deadly"], "defeat": defeat, "rated": rated, "plays": plays}
        )
    return rows


@dataclass(frozen=True)
class Accuracy:
    encounters: int
    rank_correlation: float | None  # None if every encounter went alike
    right_band: float
    two_bands_off: float

    @classmethod
    def of(cls, rows: list[Row]) -> "Accuracy":
        shares, defeats = ([row[key] for row in rows] for key in ("share_of_deadly", "defeat"))
        off = np.array([abs(BANDS.index(row["rated"]) - BANDS.index(row["plays"])) for row in rows])
        varies = len({*shares}) > 1 and len({*defeats}) > 1
        correlation = float(spearmanr(shares, defeats).statistic) if varies else None
        return cls(len(rows), correlation, float((off == 0).mean()), float((off >= 2).mean()))

    def __str__(self) -> str:
        ranks = (
            ""
            if self.rank_correlation is None
            else f" The rank correlation of cost with defeat is {self.rank_correlation:.2f}."
        )
        count = plural(self.encounters, "encounter")
        tested = (
            f"It was tested on {count} that it was not fitted to, from a little below easy to a little above deadly."
        )
        far = f"{round(self.two_bands_off * self.encounters)} ({self.two_bands_off:.1%}) two or more bands off"
        return f"{tested} It puts {rough_percent(self.right_band)} in the right band, and {far}.{ranks}"


def misfits(encounters: Encounters, model: Model, fitted: Sample) -> list[str]:
    """For each monster, how its points mislead, or "" if they do not clearly."""
    counts, cells = encounters.arrays(fitted.encounters)
    errors, points = fitted.rates - model.defeats(counts, cells), counts * model.points
    levels = np.array([encounters.cells[cell][0] for cell in cells])
    z, found = z_for(0.025 / (2 * counts.shape[1])), []
    for monster in range(counts.shape[1]):
        own = points[:, monster] >= _MAIN_SHARE * points.sum(axis=1)
        trends = [
            (_trend(np.log(against[own]), errors[own], z), more, less)
            for against, more, less in (
                (counts[:, monster], "in large numbers", "in small numbers"),
                (levels, "for high levels", "for low levels"),
            )
        ]
        size, more, less = max(trends, key=lambda each: abs(each[0]))
        found.append(f"harder than its points {more if size > 0 else less}" if abs(size) > _LARGE_ERROR else "")
    return found


def _trend(values: Floats, errors: Floats, z: float) -> float:
    """How far the error moves over two standard deviations of the values, or 0 if it does not clearly move."""
    if len(values) < _FEWEST or np.ptp(values) == 0:
        return 0.0
    products = (values - values.mean()) / values.std() * (errors - errors.mean())
    return float(2 * products.mean()) if abs(products.mean()) > z * products.std() / np.sqrt(len(values)) else 0.0
