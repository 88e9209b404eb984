"""The charts of `sim sweep`: a curve for each scenario if one value varies, and a heatmap if two do."""

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sim.common.wording import rough_percent
from sim.output.drawing import BLUE, INK, MUTED, ORANGE, RULE, SCALE, label, new_figure, styled
from sim.result import Result

_MOST_CURVES, _MOST_MAPS = 12, 2


def _places(settings: list[Any]) -> list[float]:
    numeric = all(isinstance(each, int | float) and not isinstance(each, bool) for each in settings)
    return settings if numeric else list(range(len(settings)))


def _curve(axes: Axes, result: Result, name: str) -> list[str]:
    """Returns the words that explain the marks it drew."""
    marks = []
    (path,), (settings,), (current,) = (result.meta[key] for key in ("paths", "settings", "current"))
    places, rows = _places(settings), [row for row in result.rows("points") if row["scenario"] == name]
    xs = [places[settings.index(row[path])] for row in rows]
    rates, lows, highs = ([row[key] for row in rows] for key in ("rate", "low", "high"))
    for jump in (row for row in result.rows("breakpoints") if row["scenario"] == name):
        axes.axvspan(jump["from"], jump["to"], color=ORANGE, alpha=0.18, lw=0)
        marks.append("Shaded: a breakpoint.")
    axes.axhline(0.5, color=RULE, lw=0.8, zorder=0)
    axes.vlines(xs, lows, highs, color=BLUE, lw=1)
    axes.plot(xs, rates, "o-" if places is settings else "o", color=BLUE, lw=1.3, ms=3.2, clip_on=False)
    if current in settings or (places is settings and isinstance(current, int | float) and min(xs) < current < max(xs)):
        axes.axvline(places[settings.index(current)] if current in settings else current, color=MUTED, lw=1, ls=":")
        marks.append("Dotted: as it is now.")
    if places is settings:
        axes.xaxis.set_major_locator(MaxNLocator("auto", integer=all(isinstance(each, int) for each in settings)))
    else:
        axes.set_xticks(places, [label(str(each), 16) for each in settings], rotation=30, ha="right")
    axes.set_ylim(0, 1)
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.set_title(label(name, 40), loc="left")
    return marks


def _heatmap(axes: Axes, result: Result, name: str) -> list[str]:
    paths, settings, current = (result.meta[key] for key in ("paths", "settings", "current"))
    rates = np.full((len(settings[1]), len(settings[0])), np.nan)
    for row in (row for row in result.rows("points") if row["scenario"] == name):
        rates[settings[1].index(row[paths[1]]), settings[0].index(row[paths[0]])] = row["rate"]
    mesh = axes.pcolormesh(rates, cmap=SCALE, vmin=0, vmax=1, edgecolors="white", linewidth=0.5)
    marks = []
    for (up, across), rate in np.ndenumerate(rates if max(rates.shape) <= 16 else np.empty((0, 0))):
        here = [settings[0][across], settings[1][up]] == current
        if not math.isnan(rate):
            style: dict[str, Any] = {"color": "white" if abs(rate - 0.5) > 0.34 else INK, "size": 8.5}
            text = f"[{rough_percent(rate)}]" if here else rough_percent(rate)
            marks += ["In brackets: as it is now."] * here
            axes.text(across + 0.5, up + 0.5, text, ha="center", va="center", weight="bold" if here else None, **style)
    for jump in (row for row in result.rows("breakpoints") if row["scenario"] == name):
        marks.append("Thick line: a breakpoint.")
        axis = paths.index(jump["path"])
        edge = settings[axis].index(jump["to"])
        other = [f"{paths[1 - axis]} = {each}" for each in settings[1 - axis]].index(jump["where"])
        axes.plot(
            *(([edge, edge], [other, other + 1]) if axis == 0 else ([other, other + 1], [edge, edge])),
            color=INK,
            lw=2.5,
        )
    for axis, own in zip((axes.xaxis, axes.yaxis), settings, strict=True):
        stride = math.ceil(len(own) / 16)
        axis.set_ticks(np.arange(0, len(own), stride) + 0.5, [label(str(each), 14) for each in own[::stride]])
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)
    axes.set(xlabel=label(paths[0], 70), ylabel=label(paths[1], 44))
    widest = max(row["high"] - row["low"] for row in result.rows("points") if row["scenario"] == name) / 2
    marks += ["Blank: not a legal game."] * bool(np.isnan(rates).any())
    axes.set_title(f"{label(name, 40)}: {result.meta['measure']}, to ±{widest * 100:.2g} points", loc="left")
    bar = axes.figure.colorbar(mesh, ax=axes, format=PercentFormatter(1), shrink=0.8, aspect=24, pad=0.02)
    bar.ax.spines[:].set_visible(False)
    if bar.solids is not None:
        bar.solids.set_rasterized(False)
    return marks


@styled
def draw(result: Result) -> Figure:
    title = result.meta["findings"][0].rstrip(".")
    if len(result.meta["paths"]) == 2:
        names = result.meta["ranked"][:_MOST_MAPS]
        figure = new_figure(title, 0.6 + len(names) * min(6.0, max(3.0, 1.4 + 0.32 * len(result.meta["settings"][1]))))
        maps = zip(names, figure.subplots(len(names), squeeze=False)[:, 0], strict=True)
        if marks := sorted({mark for name, axes in maps for mark in _heatmap(axes, result, name)}):
            figure.supxlabel(" ".join(marks), size=10, color=MUTED)
        return figure
    names = result.meta["ranked"][:_MOST_CURVES]
    across = min(3, len(names))
    down = math.ceil(len(names) / across)
    figure = new_figure(title, 1.2 + down * (2.8 if down == 1 else 1.8))
    grid = figure.subplots(down, across, sharey=True, squeeze=False).flatten()
    marks = sorted({mark for name, axes in zip(names, grid, strict=False) for mark in _curve(axes, result, name)})
    marks += [f"The {len(names)} that move most."] * (len(names) < len(result.meta["ranked"]))
    for spare in grid[len(names) :]:
        spare.set_visible(False)
    figure.supylabel(f"{result.meta['measure']}, with 95% intervals", size=10, color=MUTED)
    caption = label(result.meta["paths"][0], 50) + f". {' '.join(marks)}" * bool(marks)
    figure.supxlabel(caption, size=10, color=MUTED)
    return figure
