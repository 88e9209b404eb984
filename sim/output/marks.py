"""Ways to draw a row of figures with their intervals, which the charts of several studies use."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import FuncFormatter, PercentFormatter

from sim.common.wording import percent, rough_percent
from sim.output.drawing import INK, MUTED, RULE
from sim.result import Row

_FEW_ROWS = 30  # with more, the scale is repeated at the top


def rate_dots(axes: Axes, rows: Sequence[Row], places: Sequence[float], colours: Sequence[str]) -> None:
    """A dot for each rate, on a line for its interval."""
    axes.hlines(places, [row["low"] for row in rows], [row["high"] for row in rows], colors=list(colours), lw=2)
    axes.scatter([row["rate"] for row in rows], places, c=list(colours), s=26, zorder=3, clip_on=False)
    for row, place in zip(rows, places, strict=True):
        right = row["high"] < 0.8
        axes.annotate(
            rough_percent(row["rate"]),
            (row["high"] if right else row["low"], place),
            xytext=(6 if right else -6, 0),
            textcoords="offset points",
            ha="left" if right else "right",
            va="center",
            size=9,
        )
    axes.set_xlim(0, 1)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="y", color=RULE, lw=0.5)
    axes.set_axisbelow(True)


def share_bars(axes: Axes, rows: list[Row], keys: tuple[str, str, str], colour: str) -> None:
    """A bar for each row, with a line for its interval. `keys` name the value and its two bounds."""
    for place, row in enumerate(rows):
        value, low, high = (row[key] for key in keys)
        if value is not None:
            axes.barh(place, value, 0.66, color=colour)
            axes.plot([value if low is None else low, value if high is None else high], [place] * 2, color=INK, lw=1)
            axes.text(max(value, high or 0) + 0.012, place, percent(value, 0), va="center", size=8.5)
    axes.set(xlim=(0, 1.14), xticks=np.linspace(0, 1, 5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))


def label_rows(axes: Axes, names: list[str]) -> None:
    """Names the rows of a horizontal chart, from the top down."""
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0, labelsize=9)
    axes.grid(axis="x", color=RULE, lw=0.5)
    axes.set_axisbelow(True)


def difference_dots(axes: Axes, rows: Sequence[Row], keys: Sequence[str], looks: Sequence[tuple[str, str]]) -> None:
    """A marker for each difference in points, on a line for its interval. `looks` are (colour, marker) pairs."""
    for place, (row, (colour, marker)) in enumerate(zip(rows, looks, strict=True)):
        value, low, high = (row[key] for key in keys)
        if value is not None:
            axes.plot([low, high], [place, place], color=colour, lw=1.6, solid_capstyle="butt")
            axes.plot(value, place, marker, color=colour, ms=4.2)
    axes.axvline(0, color=MUTED, lw=0.8)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value * 100:+.3g}" if abs(value) > 1e-9 else "0"))
    axes.tick_params(axis="y", length=0, labelsize=9)
    axes.tick_params(axis="x", labeltop=len(rows) > _FEW_ROWS)
    axes.grid(color=RULE, lw=0.5)
    axes.set_axisbelow(True)
    axes.set_ylim(len(rows) - 0.4, -0.6)
