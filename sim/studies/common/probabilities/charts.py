"""Charts of odds and of the rulebook's tables."""

import re
from collections.abc import Sequence
from typing import Any

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sim.common.wording import number, percent, rough_percent
from sim.output.drawing import BLUE, INK, ORANGE, RULE, label, new_figure, styled
from sim.result import Column, Result, Row, Table

# After Okabe and Ito. Lines differ in their dashes too.
_COLOURS = (BLUE, ORANGE, "#009e73", INK, "#cc79a7", "#56b4e9", "#e69f00", "#7f7f7f")
_DASHES = ("-", "--", "-.", ":")
_MOST_LINES = 16
_THIN_TAIL = 1e-4
_STEP = re.compile(r"(?<!\S)-?\d+(?!\S)")  # the 15 in "DC 15" or "15 ft"


def _strokes(count: int, in_order: bool = False) -> list[dict[str, Any]]:
    if in_order and count > len(_COLOURS):
        return [{"color": colormaps["viridis"](0.92 * line / (count - 1))} for line in range(count)]
    return [
        {"color": _COLOURS[line % 8], "linestyle": _DASHES[(line + 2 * (line // 8)) % 4 if count > 2 else 0]}
        for line in range(count)
    ]


def _finish(figure: Figure, panels: Sequence[Axes], title: str | None) -> None:
    for axes in panels:
        axes.grid(axis="y", color=RULE, lw=0.5)
        axes.set_axisbelow(True)
    if len(lines := panels[-1].get_lines()) > 1:
        # Labels are passed by hand, since matplotlib drops any that starts with an underscore.
        figure.legend(
            lines,
            [str(line.get_label()) for line in lines],
            loc="outside right center",
            frameon=False,
            title=title,
            fontsize=9,
        )


@styled
def distributions(result: Result) -> Figure:
    summary = result.rows("summary")[:_MOST_LINES]
    top = max(summary, key=lambda row: row["mean"])
    name, methods = label(top["expression"], 40), " or ".join(sorted({row["method"] for row in summary}))
    title = f"{name} averages {number(top['mean'], 2)}"
    title += (
        f", the most of these {len(summary)}"
        if len(summary) > 1
        else f", and at least nine rolls in ten fall from {top['p5']:,} to {top['p95']:,}"
    )
    figure = new_figure(f"{title} ({methods})", 8.6, max(3.4, 1 + 0.22 * len(summary)))
    exactly, at_least = figure.subplots(1, 2, sharex=True)
    for row, stroke in zip(summary, _strokes(len(summary)), strict=True):
        rows = [each for each in result.rows("distribution") if each["expression"] == row["expression"]]
        rows = (
            rows if len(rows) <= 40 else [each for each in rows if min(each["at_least"], each["at_most"]) > _THIN_TAIL]
        )
        values, chances = ([each[key] for each in rows] for key in ("value", "probability"))
        marker = "o" if len(rows) <= 40 else None
        # A line across impossible results would give them a chance.
        gaps = values[-1] - values[0] >= len(values) and not row["samples"]
        if len(summary) == 1 and len(rows) <= 200:
            exactly.bar(values, chances, color=BLUE)
        else:
            exactly.plot(values, chances, marker="o" if gaps else marker, ms=3, lw=0 if gaps else None, **stroke)
        if row["samples"] and len(rows) <= 200:
            exactly.vlines(values, [each["low"] for each in rows], [each["high"] for each in rows], color=INK, lw=0.8)
        at_least.plot(
            values,
            [each["at_least"] for each in rows],
            marker=marker,
            ms=3,
            drawstyle="steps-pre" if gaps else "default",
            label=label(row["expression"], 32),
            **stroke,
        )
    for axes, words in ((exactly, "exactly"), (at_least, "at least")):
        axes.set(xlabel="result", ylabel=f"chance of {words} that", ylim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    _finish(figure, (exactly, at_least), None)
    return figure


def _range_of(table: Table, columns: list[Column], is_chance: bool) -> str:
    cells = (row[column.name] for row in table.rows for column in columns)
    values = [value for value in cells if isinstance(value, int | float)] or [0]
    low, high = (percent(each, 0) if is_chance else number(each, None) for each in (min(values), max(values)))
    return f"{table.title.rstrip('.')}: from {low} to {high}"


@styled
def curves(table: Table, title: str | None = None, across: str = "", upward: str = "") -> Figure:
    """A line for each row of a grid, or one line down a grid that has a single column."""
    keys = [column.name for column in table.shown if column.kind == "text" and column.name != "method"]
    columns = [column for column in table.shown if column.kind != "text"]
    is_chance = columns[0].kind in ("chance", "estimate")
    if len(columns) == 1 and keys:
        varying = next((key for key in keys if len({row[key] for row in table.rows}) > 1), keys[0])
        lines, steps, across = (
            {"": [row[columns[0].name] for row in table.rows]},
            [str(row[varying]) for row in table.rows],
            varying,
        )
    else:
        rows = table.rows[:: (len(table.rows) - 1) // _MOST_LINES + 1]
        keys = keys[:1] if len({row[keys[0]] for row in rows}) == len(rows) else keys
        lines = {", ".join(str(row[key]) for key in keys): [row[column.name] for column in columns] for row in rows}
        steps = [column.heading for column in columns]
        if len(words := {_STEP.sub("", step) for step in steps}) == 1 and all(map(_STEP.search, steps)):
            steps, across = [_STEP.findall(step)[0] for step in steps], across or words.pop().strip()
    places = [int(step) for step in steps] if all(step.lstrip("-").isdecimal() for step in steps) else range(len(steps))
    figure = new_figure(title or _range_of(table, columns, is_chance), 8.6, max(3.6, 1.2 + 0.22 * len(lines)))
    axes = figure.subplots()
    for (name, values), stroke in zip(
        lines.items(), _strokes(len(lines), all(map(_STEP.fullmatch, lines))), strict=True
    ):
        axes.plot(
            places,
            [float("nan") if value is None else value for value in values],
            marker="o",
            ms=3,
            label=label(name),
            **stroke,
        )
    if len(steps) <= 20:
        axes.set_xticks(places, steps)
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel=across, ylabel="chance" if is_chance else upward or "value")
    if is_chance:
        axes.set_ylim(0, 1.02)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    some = f"\n({len(lines)} of {len(table.rows)})" * (1 < len(lines) < len(table.rows))
    _finish(figure, [axes], ", ".join(keys).replace("_", " ") + some)
    return figure


def _chance(row: Row) -> str:
    return (rough_percent if row["samples"] else percent)(row["chance"], 1)


@styled
def chances(result: Result) -> Figure:
    rows = result.rows("summary")[:_MOST_LINES]
    methods = " or ".join(sorted({row["method"] for row in rows}))
    top = max(rows, key=lambda row: row["chance"])
    title = f"{label(top['expression'], 40)} has a chance of {_chance(top)}"
    figure = new_figure(
        title + f", the most of these {len(rows)}" * (len(rows) > 1) + f" ({methods})", 8.6, 1.3 + 0.4 * len(rows)
    )
    axes, places = figure.subplots(), range(len(rows))
    bars = axes.barh(places, [row["chance"] for row in rows], color=BLUE, height=0.6)
    axes.bar_label(bars, list(map(_chance, rows)), padding=4)
    axes.set_yticks(places, [label(row["expression"], 40) for row in rows])
    axes.set(xlabel="chance", xlim=(0, 1.1), ylim=(len(rows) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure


def table(result: Result) -> Figure:
    return curves(next(iter(result.contents.values())))


def odds(result: Result) -> Figure:
    if next(iter(result.contents.values())).is_printed:
        return table(result)
    are_tests = all(row["chance"] is not None for row in result.rows("summary"))
    return chances(result) if are_tests else distributions(result)
