"""Builds over levels. Each has a panel of its own, since a dozen lines on one cannot be told apart."""

import math

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sim.common.wording import percent
from sim.output.drawing import BAND, BLUE, ORANGE, RULE, label, new_figure, styled
from sim.result import Result, Row
from sim.studies.common.figures import FAIR_SCORES

_LINES = (
    ("standings", BLUE, "o-", "mean score against the other builds"),
    ("ratings", ORANGE, "s--", "rating against the strongest mix (50% at most)"),
)
_MOST_TICKS = 5


def _line(axes: Axes, rows: list[Row], colour: str, style: str, meaning: str) -> None:
    levels, rates, lows, highs = ([row[key] for row in rows] for key in ("level", "rate", "low", "high"))
    axes.fill_between(levels, lows, highs, color=colour, alpha=0.25, lw=0)
    axes.vlines(levels, lows, highs, color=colour, lw=1)
    axes.plot(levels, rates, style, color=colour, lw=1.3, ms=2.8, label=meaning, clip_on=False)


def band_title(standings: list[Row]) -> str:
    builds = len({row["build"] for row in standings})
    outside = len({row["build"] for row in standings if row["low"] > FAIR_SCORES[1] or row["high"] < FAIR_SCORES[0]})
    band = f"the band of {percent(FAIR_SCORES[0], 0)} to {percent(FAIR_SCORES[1], 0)}"
    if not outside:
        return f"No build's mean score is clearly outside {band}"
    return f"The mean score leaves {band} at some level for {outside} of {builds} builds"


@styled
def curves(matrix: Result) -> Figure:
    standings = matrix.rows("standings")
    levels = sorted({row["level"] for row in standings})
    totals: dict[str, float] = {}
    for row in standings:
        totals[row["build"]] = totals.get(row["build"], 0) + row["rate"]
    builds = sorted(totals, key=lambda build: -totals[build])
    down = math.ceil(len(builds) / (4 if len(builds) <= 16 else 5))
    across = math.ceil(len(builds) / down)
    figure = new_figure(band_title(standings), 8.6, 1.2 + down * (1.8 if down <= 3 else 1.45))
    grid = figure.subplots(down, across, sharey=True, squeeze=False).flatten()
    for build, axes in zip(builds, grid, strict=False):
        axes.axhspan(*FAIR_SCORES, color=BAND, zorder=0)
        axes.axhline(0.5, color=RULE, lw=0.8, zorder=0)
        for table, *look in _LINES:
            _line(axes, [row for row in matrix.rows(table) if row["build"] == build], *look)
        axes.set_title(label(build, 18), loc="left", size=10)
        axes.set(ylim=(0, 1), yticks=[0, 0.5, 1])
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.tick_params(labelsize=8.5)
        axes.set(
            xlabel="level" * (builds.index(build) + across >= len(builds)),
            ylabel="score" * (builds.index(build) % across == 0),
        )
        if len(levels) <= _MOST_TICKS:
            axes.set_xticks(levels)
        else:
            axes.xaxis.set_major_locator(MaxNLocator(_MOST_TICKS, integer=True))
    for spare in grid[len(builds) :]:
        spare.set_visible(False)
    figure.legend(
        *grid[0].get_legend_handles_labels(),
        loc="outside lower center",
        ncols=2,
        frameon=False,
        title="With 95% intervals. The highest mean score comes first.",
    )
    return figure
