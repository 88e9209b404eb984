"""The designer's [targets], each as a range for one metric of one scenario, and the one judge of whether it is met."""

import math
from dataclasses import dataclass

from sim.common.wording import number, rate_with_bounds
from sim.game.game import Game
from sim.result import Row
from sim.simulation.scenarios import Scenario
from sim.stats.policies import Estimate
from sim.studies.common.comparison.metrics import RATES, metric_words
from sim.studies.common.comparison.suite import scenario_of
from sim.studies.common.estimates import LIMITED

MET, MISSED, TOO_NEAR = "met", "missed", "too near to call"


@dataclass(frozen=True)
class Goal:
    name: str
    scenario: Scenario
    metric: str
    least: float
    most: float

    @property
    def words(self) -> str:
        return metric_words(self.metric, self.scenario.kind)

    @property
    def span(self) -> str:
        least, most = (f"{end * 100:.4g}%" if self.metric in RATES else f"{end:g}" for end in (self.least, self.most))
        return f"{least} to {most}"

    def judge(self, low: float, high: float) -> str:
        """MET if the whole interval is within the range, MISSED if none of it is, and else TOO_NEAR."""
        if high < self.least or low > self.most:
            return MISSED
        return MET if self.least <= low and high <= self.most else TOO_NEAR

    def allows(self, value: float) -> bool:
        return self.judge(value, value) == MET

    def row(self, figures: Row, found: Estimate) -> Row:
        """The goal and what was found, around a study's own `figures`."""
        names = {"target": self.name, "scenario": self.scenario.name, "metric": self.metric}
        bounds = {"low": found.low, "high": found.bounds[1], LIMITED: found.spread.is_limiting}
        words = {"what": self.words, "wanted": self.span, "found": self.shown(*found.figure)}
        return names | {"least": self.least, "most": self.most} | figures | bounds | words

    def shown(self, value: float, low: float, high: float) -> str:
        if self.metric in RATES:
            return rate_with_bounds(value, low, high)
        return number(value, 2) + (f" ({number(low, 2)} to {number(high, 2)})" if math.isfinite(high) else "")


def goals_of(game: Game) -> list[Goal]:
    return [
        Goal(name, scenario_of(name, target), metric, *span)
        for name, target in game.data.targets.items()
        for metric in ("win_rate", "rounds", "any_death")
        if (span := getattr(target, metric))
    ]
