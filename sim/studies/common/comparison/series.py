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
    name: str
    kind: str  # scenario or build
    cases: tuple[tuple[Scenario, int], ...]  # with -1 where the build is the foe

    @property
    def metric(self) -> str:
        return "score" if self.kind == "build" else "win_rate"

    def level(self, ledger: ResultStore, edition: GameVersion) -> tuple[float, float, float]:
        """Its duels have as many fights each, on luck of their own, so they can be counted as one."""
        runs = [(per_fight(ledger.record(edition, case), self.metric), sign) for case, sign in self.cases]
        each = min(len(values) for values, _ in runs)
        total = math.fsum(
            float(values[:each].sum() if sign > 0 else each - values[:each].sum()) for values, sign in runs
        )
        return total / each / len(runs), *wilson(total, each * len(runs))

    def shift(self, ledger: ResultStore, before: GameVersion, after: GameVersion) -> MetricChange:
        """Scenarios that the change cannot reach count as no change. `before` and `after` are of those played."""
        means, differences = [], []
        for case, sign in self.cases:
            one, other = ledger.record(before, case), ledger.record(after, case)
            if count := min(len(one), len(other)):
                old, new = (0.5 + sign * (per_fight(each, self.metric, count) - 0.5) for each in (one, other))
                means.append((old.mean(), new.mean(), count))
                differences += [new - old] * (one is not other)
        old_mean, new_mean, fights = np.mean(means, axis=0).tolist()
        difference = paired(differences).scaled(len(differences) / len(self.cases)) if differences else NO_DIFFERENCE
        return MetricChange.of(replace(difference, pairs=round(fights * len(means))), old_mean, new_mean)


def series_of(cases: Sequence[Scenario]) -> list[Series]:
    builds = standings_of(cases)
    pooled_cases = {case for duels in builds.values() for case, _ in duels}
    found = [Series(case.name, "scenario", ((case, 1),)) for case in cases if case not in pooled_cases]
    return found + [Series(name, "build", tuple(duels)) for name, duels in builds.items()]


def shares_of(cases: Sequence[Scenario], fights: int) -> dict[Scenario, int]:
    """`fights` is for each series, so a build's duels share them."""
    counts = {case: math.ceil(fights / len(each.cases)) for each in series_of(cases) for case, _ in each.cases}
    return {case: counts[case] for case in cases}
