"""The chart of `sim tune`: each figure before and after, against the range wanted."""

import math

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from sim.output.drawing import BAND, BLUE, MUTED, label, new_figure, styled
from sim.result import Result, Row
from sim.studies.common.comparison.targets import WORTH

_MOST_ROWS = 24
_KEYS = ("level", "least", "most", "before", "after", "low", "high")
_MEANINGS = ("wanted", "before", "after, on fresh seeds, with its 95% interval")


@styled
def draw(result: Result) -> Figure | None:
    if not (rows := result.rows("confirmed") if "confirmed" in result else []):
        return None
    if len(of_builds := [row for row in rows if row["build"]]) > len({row["build"] for row in of_builds}):
        return _by_level(result, of_builds)
    rows = rows[:_MOST_ROWS]
    figure = new_figure(result.meta["findings"][0].rstrip("."), 1.3 + 0.75 * len(rows))
    for row, axes in zip(rows, figure.subplots(len(rows), squeeze=False)[:, 0], strict=True):
        marks = [
            axes.axvspan(row["least"], row["most"], color=BAND),
            *axes.plot(row["before"], 0, "o", color=MUTED, mfc="white", clip_on=False),
            *axes.plot(row["after"], 0, "o", color=BLUE, clip_on=False),
        ]
        axes.plot([row["low"], row["high"]], [0, 0], color=BLUE, lw=2)
        axes.set_yticks([0], [f"{label(row['scenario'], 30)}\n{row['what']}"])
        axes.tick_params(axis="y", length=0)
        if row["metric"] != "rounds":
            axes.set_xlim((-0.5, 0.5) if row["metric"] == WORTH else (0, 1))
            axes.xaxis.set_major_formatter(PercentFormatter(1))
    figure.legend(marks, _MEANINGS, loc="outside lower center", ncols=3, frameon=False)
    return figure


def _by_level(result: Result, rows: list[Row]) -> Figure:
    """A panel for each build's score, and for its worth."""
    panels: dict[tuple[str, str], list[Row]] = {}
    for row in rows:
        panels.setdefault((row["metric"], row["build"]), []).append(row)
    shown = sorted(panels, key=lambda key: key[0] == WORTH)[:_MOST_ROWS]
    across = min(4, len(shown))
    down = math.ceil(len(shown) / across)
    figure = new_figure(result.meta["findings"][0].rstrip("."), 1.4 + 1.9 * down)
    grid = figure.subplots(down, across, squeeze=False).flatten()
    for (metric, build), axes in zip(shown, grid, strict=False):
        own = sorted(panels[metric, build], key=lambda row: row["level"])
        levels, least, most, before, after, low, high = ([row[key] for row in own] for key in _KEYS)
        edges = [levels[0] - 0.5, *levels, levels[-1] + 0.5]
        marks = [
            axes.fill_between(edges, np.pad(least, 1, "edge"), np.pad(most, 1, "edge"), color=BAND, lw=0),
            *axes.plot(levels, before, "o-", color=MUTED, mfc="white", lw=0.8, ms=3.5),
            *axes.plot(levels, after, "o-", color=BLUE, lw=1.3, ms=3.5),
        ]
        axes.vlines(levels, low, high, color=BLUE, lw=1)
        every = [row[key] for row in rows if row["metric"] == metric for key in _KEYS[1:]]
        axes.set_ylim(min(every) - 0.03, max(every) + 0.03)
        axes.set_xticks(levels[:: math.ceil(len(levels) / 5)])
        axes.yaxis.set_major_formatter(PercentFormatter(1, 0, "" if metric == WORTH else "%"))
        axes.set_title(label(build, 14) + ": worth" * (metric == WORTH), loc="left")
        axes.set_xlabel("level")
    for spare in grid[len(shown) :]:
        spare.set_visible(False)
    figure.legend(marks, _MEANINGS, loc="outside lower center", ncols=3, frameon=False)
    return figure
