"""What the designer intends, under [targets], as ranges for figures of scenarios."""

from dataclasses import dataclass

from sim.game.game import Game
from sim.runs.editions import Case
from sim.studies.shifts import RATES, metric_words
from sim.studies.suite import case_of
from sim.wording import number, rate_with_bounds


@dataclass(frozen=True)
class Goal:
    name: str
    case: Case
    metric: str
    least: float
    most: float

    @property
    def words(self) -> str:
        return metric_words(self.metric, self.case.kind)

    @property
    def span(self) -> str:
        least, most = (f"{end * 100:.4g}%" if self.metric in RATES else f"{end:g}" for end in (self.least, self.most))
        return f"{least} to {most}"

    def shown(self, value: float, low: float, high: float) -> str:
        if self.metric in RATES:
            return rate_with_bounds(value, low, high)
        return number(value, 2) + (f" ({number(low, 2)} to {number(high, 2)})" if high < float("inf") else "")


def goals_of(game: Game) -> list[Goal]:
    return [
        Goal(name, case_of(name, target), metric, *span)
        for name, target in game.data.targets.items()
        for metric in ("win_rate", "rounds", "any_death")
        if (span := getattr(target, metric))
    ]
