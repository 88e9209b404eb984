"""Finds where a sweep's curve jumps, and where it turns against its trend."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from statistics import fmean

from sim.game.editing.parameters import Parameter
from sim.result import Row
from sim.simulation.result_store import ResultStore
from sim.simulation.scenarios import GameVersion
from sim.stats.intervals import z_for
from sim.studies.common.comparison.metrics import MetricChange
from sim.studies.common.comparison.series import Series
from sim.studies.common.estimates import BOUNDS, points_in

Point = tuple[int, ...]  # for each varied value, the index of its setting
_JUMP, _TURN = 0.04, 0.02  # the least that is called a breakpoint, and a change of direction


@dataclass(frozen=True)
class CurveStep:
    """The change between two neighbouring settings of one value."""

    row: Row
    change: MetricChange
    least: float  # the lower bound of its size, allowing for the number of steps looked at

    @property
    def width(self) -> float:
        return float(self.row["to"] - self.row["from"])

    @property
    def slope(self) -> float:
        return abs(self.change.delta) / self.width

    @property
    def odds(self) -> float:
        """The slope in log odds. A smooth curve is nearly straight on this scale, even near 0% and 100%."""
        old, new = (min(max(rate, 0.002), 0.998) for rate in (self.change.before, self.change.after))
        return abs(math.log(new / (1 - new) / old * (1 - old))) / self.width


def curves_of(
    store: ResultStore, parameters: list[Parameter], versions: dict[Point, GameVersion], series: Series, others: int
) -> Iterator[list[CurveStep]]:
    """Yields a curve for each numeric value, at each setting of the other value."""
    z = z_for(0.025 / others / len(versions) / len(parameters))

    def step(axis: int, one: Point, other: Point) -> CurveStep:
        parameter, change = parameters[axis], series.change(store, versions[one], versions[other])
        rest = [
            f"{each.path} = {each.settings[at]}"
            for each, at in zip(parameters, one, strict=True)
            if each is not parameter
        ]
        row = {"scenario": series.name, "path": parameter.path, "from": parameter.settings[one[axis]]}
        row |= {"to": parameter.settings[other[axis]], "where": "".join(rest), "delta": change.delta}
        return CurveStep(row | dict(zip(BOUNDS, change.bounds(), strict=True)), change, change.least(z))

    for axis, parameter in enumerate(parameters):
        lines: dict[Point, list[Point]] = {}
        for point in versions if parameter.is_numeric else ():
            lines.setdefault(point[:axis] + point[axis + 1 :], []).append(point)
        yield from ([step(axis, *pair) for pair in pairwise(line)] for line in lines.values())


def breakpoints(curve: list[CurveStep]) -> Iterator[Row]:
    """The steps that are clearly large, and over twice as steep as their neighbours, both in points and in odds."""
    for place, step in enumerate(curve):
        if beside := [curve[each] for each in (place - 1, place + 1) if 0 <= each < len(curve)]:
            steep = step.least > max(_JUMP, 2 * fmean(each.slope for each in beside) * step.width)
            if steep and step.odds > 2 * fmean(each.odds for each in beside):
                yield step.row


def reversal_notes(curves: list[list[CurveStep]]) -> list[str]:
    """A note on the largest clear step against a curve's trend, among curves that clearly go both up and down."""
    against = []
    for curve in curves:
        clear, rising = [step for step in curve if step.least > _TURN], sum(step.change.delta for step in curve) > 0
        if len({step.change.delta > 0 for step in clear}) == 2:
            against += [step.row for step in clear if (step.change.delta > 0) != rising]
    return [
        f"{row['scenario']} moves against its trend as {row['path']} goes from {row['from']} to {row['to']}, by "
        f"{points_in(row)}. If more of that can only help or only hurt, the agent is playing one of the "
        "two worse, and your rules are not the cause. To practise for longer, set SIM_PRACTICE=4."
        for row in sorted(against, key=lambda row: -abs(row["delta"]))[:1]
    ]
