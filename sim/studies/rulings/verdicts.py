"""Judges whether each alternative matters, from how far it moved each figure."""

import math
from collections.abc import Mapping, Sequence
from statistics import fmean

from sim.errors import InputError
from sim.game.editing.parameters import current_value
from sim.game.game import Game
from sim.result import Row
from sim.stats.intervals import z_for
from sim.stats.paired import with_typical_spread
from sim.studies.common.comparison.metrics import MetricChange
from sim.studies.common.comparison.series import Series
from sim.studies.common.comparison.targets import Goal, goals_of
from sim.studies.common.estimates import FAIR_SCORES, LIMITED
from sim.studies.rulings.alternatives import Alternative

MATTERS, SLIGHT, INCONCLUSIVE, NOT_EXERCISED = "matters", "slight", "inconclusive", "not exercised"
NOT_TESTED = "not tested"
VERDICTS = (MATTERS, INCONCLUSIVE, SLIGHT, NOT_EXERCISED)
_MUCH = 0.05


Changes = dict[Series, MetricChange]
Outcomes = list[tuple[Alternative, Changes | InputError]]


def judged(game: Game, outcomes: Outcomes) -> list[Row | None]:
    """A row for each alternative, or None if it could not be played."""
    # The largest of many shifts looks larger than it is, so the bounds hold for every alternative and series at once.
    every = [change for _, changes in outcomes if isinstance(changes, dict) for change in changes.values()]
    z, cautious = z_for(0.025 / max(1, sum(change.error > 0 for change in every))), iter(with_typical_spread(every))
    return [
        _row(game, other, {one: next(cautious) for one in changes}, z) if isinstance(changes, dict) else None
        for other, changes in outcomes
    ]


def _band(goals: Sequence[Goal], series: Series) -> tuple[float, float] | None:
    """The range that the designer wants this figure to be in, if any."""
    own = (goal for goal in goals if (goal.metric, goal.scenario.name) == (series.metric, series.name))
    return next(((goal.least, goal.most) for goal in own), FAIR_SCORES if series.kind == "build" else None)


def _row(game: Game, other: Alternative, metric_changes: Mapping[Series, MetricChange], z: float) -> Row:
    row: Row = {
        "assumption": other.name,
        "path": other.path,
        "now": current_value(game, other.path),
        "alternative": other.value,
    }
    row |= {
        "typical": 0.0,
        "scenario": None,
        "delta": 0.0,
        "low": None,
        "high": None,
        "overturned": [],
        "verdict": NOT_EXERCISED,
        LIMITED: False,
    }
    if not metric_changes:
        return row
    clear = {one: change for one, change in metric_changes.items() if change.least(z) > 0}
    series, largest = max(
        (clear or metric_changes).items(), key=lambda pair: (abs(pair[1].delta), pair[1].error > 0, pair[1].pairs)
    )
    goals = goals_of(game)
    for one, change in clear.items():
        if (band := _band(goals, one)) and (band[0] <= change.before <= band[1]) != (
            band[0] <= change.after <= band[1]
        ):
            row["overturned"].append(one.name)
    maybe_large = [change for change in metric_changes.values() if max(map(abs, change.bounds())) > _MUCH]
    small = not maybe_large
    verdict = SLIGHT if small else MATTERS if clear and abs(largest.delta) > _MUCH else INCONCLUSIVE
    low, high = largest.bounds() if small else largest.bounds(z)
    typical = math.sqrt(max(0.0, fmean(change.delta**2 - change.error**2 for change in metric_changes.values())))
    return row | {
        "typical": typical,
        "scenario": series.name,
        "delta": largest.delta,
        "low": low,
        "high": high,
        "verdict": verdict,
        LIMITED: all(change.spread.is_limiting for change in maybe_large or [largest]),
    }
