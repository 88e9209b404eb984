"""A figure with its 95% interval: its three keys in a row, its column, and its words."""

from collections.abc import Sequence
from typing import Any, Literal

from sim.common.wording import points_with_bounds, rate_with_bounds
from sim.result import Column, Row
from sim.stats.intervals import wilson
from sim.stats.paired import PairedDifference

BOUNDS = ("low", "high")
FAIR_SCORES = (0.4, 0.6)  # a build whose score against the others is outside this range is too weak or too strong


def _bounds_of(name: str) -> tuple[str, str]:
    """A row's main figure has the plain ones."""
    return BOUNDS if name in ("rate", "delta") else (f"{name}_low", f"{name}_high")


def named(name: str, figure: PairedDifference | Sequence[float | None] | None) -> Row:
    """`figure` is a difference, or a value and its two bounds."""
    figure = (figure.delta, *figure.bounds()) if isinstance(figure, PairedDifference) else figure
    return dict(zip((name, *_bounds_of(name)), figure or (None, None, None), strict=True))


def rate(successes: float, trials: int, name: str = "rate") -> Row:
    return named(name, (successes / trials if trials else None, *wilson(successes, trials)))


def bounded(name: str, heading: str, kind: Literal["rate", "number", "points"] = "rate") -> Column:
    return Column(name, heading, kind, _bounds_of(name))


def figure_in(row: Row, name: str) -> list[Any]:
    """The value and its two bounds."""
    return [row[key] for key in (name, *_bounds_of(name))]


def rate_in(row: Row, name: str = "rate") -> str:
    return rate_with_bounds(*figure_in(row, name))


def points_in(row: Row, name: str = "delta") -> str:
    return points_with_bounds(*figure_in(row, name))
