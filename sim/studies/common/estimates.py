"""Helpers for a figure with its 95% interval.

A row holds it under three keys, such as `health`, `health_low` and `health_high`.
"""

from collections.abc import Sequence
from typing import Any, Literal

from sim.common.wording import points_with_bounds, rate_with_bounds
from sim.result import Column, Row
from sim.stats.intervals import wilson
from sim.stats.paired import PairedDifference

BOUNDS = ("low", "high")
FAIR_SCORES = (0.4, 0.6)  # a build whose score against the others is outside this range is too weak or too strong


def _bounds_of(name: str) -> tuple[str, str]:
    """The keys of a figure's bounds. Those of a row's main figure, `rate` or `delta`, are just `low` and `high`."""
    return BOUNDS if name in ("rate", "delta") else (f"{name}_low", f"{name}_high")


def named(name: str, figure: PairedDifference | Sequence[float | None] | None) -> Row:
    """The three keys of a row, from a paired difference or from a value and its two bounds."""
    figure = (figure.delta, *figure.bounds()) if isinstance(figure, PairedDifference) else figure
    return dict(zip((name, *_bounds_of(name)), figure or (None, None, None), strict=True))


def rate(successes: float, trials: int, name: str = "rate") -> Row:
    """The three keys of a row, for a sampled rate with its Wilson interval."""
    return named(name, (successes / trials if trials else None, *wilson(successes, trials)))


def bounded(name: str, heading: str, kind: Literal["rate", "number", "points"] = "rate") -> Column:
    """A column that shows the figure with its interval."""
    return Column(name, heading, kind, _bounds_of(name))


def figure_in(row: Row, name: str) -> list[Any]:
    """The value and its two bounds."""
    return [row[key] for key in (name, *_bounds_of(name))]


def rate_in(row: Row, name: str = "rate") -> str:
    """As in "52.0% (49.1% to 54.9%)"."""
    return rate_with_bounds(*figure_in(row, name))


def points_in(row: Row, name: str = "delta") -> str:
    """As in "3.1 points (1.0 to 5.2)"."""
    return points_with_bounds(*figure_in(row, name))
