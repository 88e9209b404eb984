"""The figures that sum up a suite: each encounter's win rate, and each build's score against the others."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sim.simulation.result_store import ResultStore
from sim.simulation.scenarios import GameVersion, Scenario
from sim.stats.intervals import wilson
from sim.stats.paired import NO_DIFFERENCE, paired
from sim.studies.common.comparison.metrics import MetricChange, per_fight
from sim.studies.common.comparison.suite import standings_of


@dataclass(frozen=True)
class Series:
    """One such figure, and the scenarios that it is the mean of."""

    name: str
    kind: str  # scenario or build
    scenarios: tuple[tuple[Scenario, int], ...]  # with -1 where the build is the foe

    @property
    def metric(self) -> str:
        return "score" if self.kind == "build" else "win_rate"

    def level(self, store: ResultStore, version: GameVersion) -> tuple[float, float, float]:
        """The figure and its bounds. A build's duels are independent and equally long, so they count as one sample."""
        runs = [
            (per_fight(store.results_of(version, scenario), self.metric), sign) for scenario, sign in self.scenarios
        ]
        each = min(len(values) for values, _ in runs)
        total = math.fsum(
            float(values[:each].sum() if sign > 0 else each - values[:each].sum()) for values, sign in runs
        )
        return total / each / len(runs), *wilson(total, each * len(runs))

    def change(self, store: ResultStore, before: GameVersion, after: GameVersion) -> MetricChange:
        """How far the figure moved. A scenario that the edits cannot reach counts as no change."""
        means, differences = [], []
        for scenario, sign in self.scenarios:
            one, other = store.results_of(before, scenario), store.results_of(after, scenario)
            if count := min(len(one), len(other)):
                old, new = (0.5 + sign * (per_fight(each, self.metric, count) - 0.5) for each in (one, other))
                means.append((old.mean(), new.mean(), count))
                differences += [new - old] * (one is not other)
        old_mean, new_mean, fights = np.mean(means, axis=0).tolist()
        difference = (
            paired(differences).scaled(len(differences) / len(self.scenarios)) if differences else NO_DIFFERENCE
        )
        return MetricChange.of(replace(difference, pairs=round(fights * len(means))), old_mean, new_mean)


def series_of(scenarios: Sequence[Scenario]) -> list[Series]:
    builds = standings_of(scenarios)
    pooled_scenarios = {scenario for duels in builds.values() for scenario, _ in duels}
    found = [
        Series(scenario.name, "scenario", ((scenario, 1),))
        for scenario in scenarios
        if scenario not in pooled_scenarios
    ]
    return found + [Series(name, "build", tuple(duels)) for name, duels in builds.items()]


def fights_per_scenario(scenarios: Sequence[Scenario], fights: int) -> dict[Scenario, int]:
    """Shares out `fights` for each series, so that each of a build's duels gets its part."""
    counts = {
        scenario: math.ceil(fights / len(each.scenarios))
        for each in series_of(scenarios)
        for scenario, _ in each.scenarios
    }
    return {scenario: counts[scenario] for scenario in scenarios}
