"""Charts of challenges, feats, relationships and adventures."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from sim.challenges.relationships import EXTREME, STEPS
from sim.common.wording import percent
from sim.output.drawing import BLUE, INK, MUTED, ORANGE, RULE, SCALE, label, new_figure, styled
from sim.result import Result, Row

_MOST_ROWS = 60


def _title(result: Result) -> str:
    return str(result.meta["findings"][0].partition(". ")[0].rstrip("."))


def _downward(axes: Axes, names: list[str]) -> None:
    axes.set_yticks(range(len(names)), names)
    axes.set_ylim(len(names) - 0.4, -0.6)
    axes.tick_params(axis="y", length=0, labelsize=9)
    axes.grid(axis="x", color=RULE, lw=0.5)
    axes.set_axisbelow(True)


def _shares(axes: Axes, rows: list[Row], keys: tuple[str, str, str], colour: str) -> None:
    for place, row in enumerate(rows):
        value, low, high = (row[key] for key in keys)
        if value is not None:
            axes.barh(place, value, 0.66, color=colour)
            axes.plot([value if low is None else low, value if high is None else high], [place] * 2, color=INK, lw=1)
            axes.text(max(value, high or 0) + 0.012, place, percent(value, 0), va="center", size=8.5)
    axes.set(xlim=(0, 1.14), xticks=np.linspace(0, 1, 5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))


@styled
def challenge(result: Result) -> Figure:
    rows, several = result.rows("outcomes"), len(result.rows("characters")) > 1
    rows = (
        sorted((row for row in rows if row["outcome"] == "success"), key=lambda row: -row["rate"]) if several else rows
    )
    rows = rows[:_MOST_ROWS]
    figure = new_figure(f"{result.meta['title']}: {_title(result)}", 8.6, 1.5 + 0.3 * len(rows))
    axes = figure.subplots()
    _shares(axes, rows, ("rate", "low", "high"), BLUE)
    _downward(axes, [label(row["character" if several else "outcome"], 34) for row in rows])
    axes.set_xlabel("chance, " + ("exact" if result.meta["method"] == "exact" else "with 95% intervals"))
    return figure


@styled
def adventure(result: Result) -> Figure:
    rows = result.rows("steps")
    telling = [row for row in rows if row["kind"] in ("fight", "challenge", "rest")] or rows
    rows = sorted(sorted(telling, key=lambda row: -row["ends_here"])[:_MOST_ROWS], key=lambda row: row["step"])
    figure = new_figure(_title(result), 8.6, 1.5 + 0.25 * len(rows))
    panels = (("going_on", BLUE, "Parties left"), ("health", ORANGE, "Their health"))
    for axes, (key, colour, words) in zip(figure.subplots(1, 2, sharey=True), panels, strict=True):
        _shares(axes, rows, (key, f"{key}_low", f"{key}_high"), colour)
        _downward(axes, [f"{row['step']}. {label(row['what'], 44)}" for row in rows])
        axes.set_title(words, loc="left")
    figure.supxlabel("after each step, with 95% intervals", size=10, color=MUTED)
    return figure


@styled
def relationship(result: Result) -> Figure:
    rows = result.rows("timeline")
    days, steps = [row["day"] for row in rows], [row["step"] for row in rows]
    figure = new_figure(_title(result), 8.6, 3.4)
    axes = figure.subplots()
    axes.step(
        [*days, max(days[-1], result.meta["day"], 1) * 1.1], [*steps, steps[-1]], where="post", color=BLUE, lw=1.8
    )
    events: dict[tuple[float, int], list[str]] = {}
    for row in (row for row in rows[1:] if row["event"] != "fades"):
        events.setdefault((row["day"], row["step"]), []).append(row["event"])
    for point, names in events.items():
        axes.plot(*point, "o", color=ORANGE, ms=5)
        axes.annotate(label(", ".join(names), 40), point, (5, 5), textcoords="offset points", size=8.5)
    axes.set_yticks(range(-EXTREME, EXTREME + 1), STEPS)
    axes.set(ylim=(-EXTREME - 0.4, EXTREME + 0.6), xlabel="day")
    axes.grid(axis="y", color=RULE, lw=0.5)
    return figure


@styled
def feats(result: Result) -> Figure:
    rows = [row for row in result.rows("feats") if row["delta"] is not None][:_MOST_ROWS]
    title = (
        f"{label(rows[0]['feat'], 40)} adds most to the chance of success" if rows else "No build can take these feats"
    )
    figure = new_figure(title, 8.6, 1.3 + 0.25 * len(rows))
    axes = figure.subplots()
    axes.barh(range(len(rows)), [row["delta"] * 100 for row in rows], 0.66, color=BLUE)
    axes.plot([row["most"] * 100 for row in rows], range(len(rows)), "D", color=ORANGE, ms=4)
    _downward(axes, [label(row["feat"], 30) for row in rows])
    axes.set_xlabel("points gained where it applies, exactly. Bar: the mean. Diamond: the most.")
    return figure


@styled
def reach(result: Result) -> Figure:
    rows, levels = result.rows("reach"), result.meta["levels"]
    names = list(dict.fromkeys(row["task"] for row in rows))[:_MOST_ROWS]
    figure = new_figure(_title(result), 8.6, 1.7 + 0.23 * len(names))
    found = {(row["task"], row["level"]): row for row in rows}
    for axes, key in zip(figure.subplots(1, 2, sharey=True), ("worst", "best"), strict=True):
        rates = np.array([[found[name, level][key] for level in levels] for name in names])
        axes.pcolormesh(
            np.arange(len(levels)), np.arange(len(names)), rates, cmap=SCALE, vmin=0, vmax=1, ec="white", lw=0.5
        )
        for (down, across), rate in np.ndenumerate(rates):
            style: dict[str, Any] = {"color": "white" if abs(rate - 0.5) > 0.34 else INK, "size": 8}
            axes.text(across, down, percent(rate, 0), ha="center", va="center", **style)
        axes.set_yticks(range(len(names)), [label(name, 44) for name in names], size=8.5)
        axes.set(xticks=range(len(levels)), xticklabels=levels, xlabel="level", ylim=(len(names) - 0.5, -0.5))
        axes.set_title(f"The {key} build at it", loc="left")
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    return figure
