"""Helpers for a figure with its 95% interval.

A row holds it under three keys, such as `health`, `health_low` and `health_high`.
"""

from collections.abc import Mapping, Sequence
from typing import Any, Literal

from sim.common.wording import points_with_bounds, rate_with_bounds, some_of
from sim.result import Column, Row
from sim.stats.paired import PairedDifference
from sim.stats.policies import ByPolicy, Estimate, rate_of

BOUNDS = ("low", "high")
FAIR_SCORES = (0.4, 0.6)  # a build whose score against the others is outside this range is too weak or too strong
LIMITED = "limited_by_policies"  # a row's key: whether more fights would hardly narrow its interval


def _bounds_of(name: str) -> tuple[str, str]:
    """The keys of a figure's bounds. Those of a row's main figure, `rate` or `delta`, are just `low` and `high`."""
    return BOUNDS if name in ("rate", "delta") else (f"{name}_low", f"{name}_high")


def named(name: str, figure: PairedDifference | Estimate | Sequence[float | None] | None) -> Row:
    """The three keys of a row, from a paired difference, an estimate, or a value and its two bounds."""
    if isinstance(figure, PairedDifference):
        figure = figure.delta, *figure.bounds()
    elif isinstance(figure, Estimate):
        figure = figure.value, *figure.bounds
    return dict(zip((name, *_bounds_of(name)), figure or (None, None, None), strict=True))


def rate(successes: ByPolicy, name: str = "rate", trials: int | None = None) -> Row:
    """The three keys of a row, for a sampled rate with its interval."""
    found = rate_of(successes, trials=trials)
    return named(name, (found.value if successes.count else None, found.low, found.high))


def limit_notes(names: Sequence[str]) -> list[str]:
    """The sentence, if any, for the figures whose intervals are as narrow as fights can make them."""
    if not names:
        return []
    subject = some_of(list(dict.fromkeys(names)), 4)
    return [
        f"The spread between the learned policies limits the precision for {subject}. More fights would hardly help."
    ]


def precision_notes(precision: float | None, figures: Mapping[str, Estimate | PairedDifference]) -> list[str]:
    """Names the figures that were left short of `--precision` because of the policies."""
    short = {name: each for name, each in figures.items() if precision and each.half_width > precision}
    return limit_notes([name for name, each in short.items() if each.spread.is_limiting])


def bounded(name: str, heading: str, kind: Literal["rate", "number", "points"] = "rate") -> Column:
    """A column that shows the figure with its interval."""
    return Column(name, heading, kind, _bounds_of(name))


def figure_in(row: Row, name: str) -> tuple[Any, Any, Any]:
    """The value and its two bounds."""
    low, high = _bounds_of(name)
    return row[name], row[low], row[high]


def rate_in(row: Row, name: str = "rate") -> str:
    """As in "52.0% (49.1% to 54.9%)"."""
    return rate_with_bounds(*figure_in(row, name))


def points_in(row: Row, name: str = "delta") -> str:
    """As in "3.1 points (1.0 to 5.2)"."""
    return points_with_bounds(*figure_in(row, name))
