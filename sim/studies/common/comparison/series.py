"""The figures that sum up a suite: each encounter's win rate, and each build's score against the others."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from sim.simulation.result_store import ResultStore
from sim.simulation.scenarios import GameVersion, Scenario
from sim.stats.intervals import Z
from sim.stats.paired import NO_DIFFERENCE, paired
from sim.stats.policies import ByPolicy, Estimate, rate_of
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

    def shares(self, fights: int) -> dict[Scenario, int]:
        """Shares out `fights`, so that each of a build's duels gets its part."""
        return {scenario: math.ceil(fights / len(self.scenarios)) for scenario, _ in self.scenarios}

    def level(self, store: ResultStore, version: GameVersion, fights: int | None = None, z: float = Z) -> Estimate:
        """The figure and its bounds. A build's duels are independent and equally long, so they count as one sample."""
        runs = [(store.results_of(version, scenario), sign) for scenario, sign in self.scenarios]
        each = min(len(run) for run, _ in runs) if fights is None else math.ceil(fights / len(runs))
        parts = [(ByPolicy.of(per_fight(run, self.metric, each), run.policies), sign) for run, sign in runs]
        return rate_of(*(part if sign > 0 else part.opposite for part, sign in parts), z=z)

    def change(
        self, store: ResultStore, before: GameVersion, after: GameVersion, most: int | None = None
    ) -> MetricChange:
        """How far the figure moved, in up to `most` fights of each scenario. One that no edit reaches has no change."""
        means, differences, policies = [], [], 1
        for scenario, sign in self.scenarios:
            one, other = store.results_of(before, scenario), store.results_of(after, scenario)
            if count := min(len(one), len(other), most or len(one)):
                old, new = (0.5 + sign * (per_fight(each, self.metric, count) - 0.5) for each in (one, other))
                means.append((old.mean(), new.mean(), count))
                if one is not other:
                    differences.append(new - old)
                    policies = max(policies, one.policies, other.policies)
        old_mean, new_mean, fights = np.mean(means, axis=0).tolist()
        difference = (
            paired(differences, policies).scaled(len(differences) / len(self.scenarios))
            if differences
            else NO_DIFFERENCE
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
    """With `fights` for each series."""
    counts = {scenario: count for each in series_of(scenarios) for scenario, count in each.shares(fights).items()}
    return {scenario: counts[scenario] for scenario in scenarios}
