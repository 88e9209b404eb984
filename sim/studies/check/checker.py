"""Plays each scenario and target until it passes or fails, or until more fights could not tell which."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from sim.game import limits
from sim.result import Row
from sim.simulation.run_options import affordable
from sim.simulation.scenarios import Scenario
from sim.stats.intervals import Z, z_for
from sim.stats.paired import holm, with_typical_spread
from sim.stats.policies import Estimate
from sim.studies.common.comparison import changes
from sim.studies.common.comparison.changes import Comparison
from sim.studies.common.comparison.goal_meter import GoalMeter
from sim.studies.common.comparison.metrics import (
    TOLERANCE,
    MetricChange,
    tolerance_for,
)
from sim.studies.common.comparison.targets import MET, MISSED, Goal
from sim.studies.common.estimates import LIMITED

PASS, FAIL, INCONCLUSIVE = "pass", "fail", "inconclusive"
GONE = "scenario"  # the `metric` of a scenario that only the baseline has
LOOKS = (1_000, 4_000, 16_000, 64_000)  # fights, at the usual tolerance
ERROR = 0.05  # the chance of a false alarm in the whole check, and of a false pass


def looks_for(tolerance: float, agents: Sequence[str]) -> list[int]:
    """The counts of fights at which to look. Half the tolerance needs four times the fights."""
    scale = (TOLERANCE / tolerance) ** 2
    return [min(limits.PAIRED_FIGHTS, affordable(math.ceil(each * scale), agents)) for each in LOOKS]


@dataclass
class Checker:
    """Looks at the results only at fixed counts of fights, which share the chance of error among them."""

    comparison: Comparison
    scenarios: list[Scenario]
    goals: list[Goal]
    tolerance: float
    looks: Sequence[int]

    def __post_init__(self) -> None:
        self.meter = GoalMeter(self.comparison.store, self.comparison.after)
        self.counts: dict[Scenario | Goal, int] = {}
        self.touched = [scenario for scenario in self.scenarios if self.comparison.touches(scenario)]
        tests = sum(len(self.comparison.metrics(scenario)) for scenario in self.touched) + len(self.goals)
        self.error = ERROR / len(self.looks)
        self.to_pass, self.to_fail = z_for(self.error), z_for(self.error / 2 / max(1, tests))

    def run(self) -> None:
        scenarios, goals, store = self.touched, self.goals, self.comparison.store
        for number, fights in enumerate(self.looks, 1):
            until = store.runner.done + (1 - store.runner.done) / (len(self.looks) - number + 1)
            before, after = self.comparison.before, self.comparison.after
            wanted = [(version, each, fights) for each in scenarios for version in (before, after)]
            share = len(wanted) / max(1, len(wanted) + len(goals))
            store.fill(wanted, store.runner.done + share * (until - store.runner.done))
            self.meter.fill(((after, goal, fights) for goal in goals), until)
            self.counts |= dict.fromkeys([*scenarios, *goals], fights)
            scenarios = [scenario for scenario in scenarios if self._is_open(scenario)]
            goals = [
                goal
                for goal in goals
                if self.verdict_on(goal) == INCONCLUSIVE and not self.level(goal).spread.is_limiting
            ]

    def metric_changes(self, scenario: Scenario) -> list[tuple[str, MetricChange, float]]:
        """Each metric of the scenario, with its change and its tolerance."""
        found = [
            (metric, self.comparison.change(scenario, metric, self.counts[scenario]))
            for metric in self.comparison.metrics(scenario)
        ]
        return [(metric, change, tolerance_for(metric, change.before, self.tolerance)) for metric, change in found]

    def passes(self, change: MetricChange, tolerance: float) -> bool:
        low, high = change.bounds(self.to_pass)
        return -tolerance <= low and high <= tolerance

    def _is_open(self, scenario: Scenario) -> bool:
        metric_changes = self.metric_changes(scenario)
        failed = any(change.least(self.to_fail) > limit for _, change, limit in metric_changes)
        unclear = [change for _, change, limit in metric_changes if not self.passes(change, limit)]
        return not (failed or all(change.spread.is_limiting for change in unclear))

    def level(self, goal: Goal, z: float = Z) -> Estimate:
        return self.meter.estimate(self.comparison.after, goal, self.counts[goal], z)

    def verdict_on(self, goal: Goal) -> str:
        if goal.judge(*self.level(goal, self.to_fail).figure[1:]) == MISSED:
            return FAIL
        value, low, high = self.level(goal, self.to_pass).figure
        # A roster has dozens of figures, some always near an end, and no number of fights narrows them past the
        # policies' spread. So one that is in range passes once it is clearly not out by more than the tolerance.
        slack = self.tolerance if goal.build and goal.allows(value) else 0.0
        return PASS if goal.judge(min(value, low + slack), max(value, high - slack)) == MET else INCONCLUSIVE

    def change_rows(self) -> list[Row]:
        tests = [(scenario, *each) for scenario in self.touched for each in self.metric_changes(scenario)]
        cautious = with_typical_spread([change for _, _, change, _ in tests], [metric for _, metric, _, _ in tests])
        p_values = [change.p_value(test[-1]) for change, test in zip(cautious, tests, strict=True)] + [1.0] * len(
            self.goals
        )
        rows = []
        for (scenario, metric, change, limit), failed in zip(tests, holm(p_values, self.error), strict=False):
            verdict = FAIL if failed else PASS if self.passes(change, limit) else INCONCLUSIVE
            rows.append(changes.row_of(scenario, metric, change) | {"verdict": verdict, "tolerance": limit})
        for scenario in (each for each in self.scenarios if each not in self.counts):
            for metric in self.comparison.metrics(scenario):
                rows.append(changes.row_of(scenario, metric, None) | {"verdict": PASS, "tolerance": None})
        rows.sort(
            key=lambda row: ((FAIL, INCONCLUSIVE, PASS).index(row["verdict"]), -changes.size_of(row, self.tolerance))
        )
        return [{key: value for key, value in row.items() if key not in ("side", "character", "skill")} for row in rows]

    def target_rows(self) -> list[Row]:
        levels = {goal: self.level(goal) for goal in self.goals}
        return [
            goal.row({"value": level.value}, level) | {"verdict": self.verdict_on(goal), "fights": self.counts[goal]}
            for goal, level in levels.items()
        ]


def gone_row(scenario: Scenario) -> Row:
    """A scenario that cannot be played any more might have moved by any amount."""
    figures = dict.fromkeys(("before", "after", "delta", "low", "high"))
    names = {"scenario": scenario.name, "kind": scenario.kind, "metric": GONE}
    return names | figures | {"verdict": FAIL, "fights": 0, LIMITED: False, "tolerance": None}
