"""Line charts of probability tables, for `odds` and `table`."""

import math
from collections.abc import Sequence
from typing import Any

from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sim.common.wording import number, percent
from sim.output.drawing import BLUE, INK, ORANGE, RULE, label, new_figure, styled
from sim.result import Column, Table
from sim.studies.common.probabilities.grids import METHOD, GridColumn

MOST_LINES = 16
# Okabe and Ito's palette for the colour-blind. Lines differ in their dashes too.
_COLOURS = (BLUE, ORANGE, "#009e73", INK, "#cc79a7", "#56b4e9", "#e69f00", "#7f7f7f")
_DASHES = ("-", "--", "-.", ":")


def line_styles(count: int, in_order: bool = False) -> list[dict[str, Any]]:
    """A style for each line. Many lines that are `in_order`, such as levels, get a gradient of colour."""
    if in_order and count > len(_COLOURS):
        return [{"color": colormaps["viridis"](0.92 * line / (count - 1))} for line in range(count)]
    return [
        {"color": _COLOURS[line % 8], "linestyle": _DASHES[(line + 2 * (line // 8)) % 4 if count > 2 else 0]}
        for line in range(count)
    ]


def add_grid_and_legend(figure: Figure, panels: Sequence[Axes], title: str | None) -> None:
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


def _title_with_range(table: Table, columns: Sequence[Column], is_chance: bool) -> str:
    values = [row[column.name] for row in table.rows for column in columns if row[column.name] is not None] or [0]
    low, high = (percent(each, 0) if is_chance else number(each, None) for each in (min(values), max(values)))
    return f"{table.title.rstrip('.')}: from {low} to {high}"


@styled
def grid_chart(table: Table, title: str | None = None, x_label: str = "", y_label: str = "value") -> Figure:
    """A line for each row of a grid, or one line down a grid that has a single column."""
    columns = [column for column in table.shown if isinstance(column, GridColumn)]
    keys = [column.name for column in table.shown if column not in columns and column.name != METHOD]
    is_chance, are_lines_ordered = columns[0].kind in ("chance", "estimate"), False
    if len(columns) == 1 and keys:
        x_label = next((key for key in keys if len({row[key] for row in table.rows}) > 1), keys[0])
        lines, steps = {"": [row[columns[0].name] for row in table.rows]}, [row[x_label] for row in table.rows]
    else:
        rows = table.rows[:: (len(table.rows) - 1) // MOST_LINES + 1]
        keys = keys[:1] if len({row[keys[0]] for row in rows}) == len(rows) else keys
        lines = {", ".join(str(row[key]) for key in keys): [row[column.name] for column in columns] for row in rows}
        are_lines_ordered = len(keys) == 1 and isinstance(rows[0][keys[0]], int)
        steps = [column.heading if column.position is None else column.position for column in columns]
        x_label = x_label or columns[0].axis
    places = steps if all(isinstance(step, int) for step in steps) else range(len(steps))
    figure = new_figure(title or _title_with_range(table, columns, is_chance), max(3.6, 1.2 + 0.22 * len(lines)))
    axes = figure.subplots()
    for (name, values), style in zip(lines.items(), line_styles(len(lines), are_lines_ordered), strict=True):
        heights = [math.nan if value is None else value for value in values]
        axes.plot(places, heights, marker="o", ms=3, label=label(name), **style)
    if len(steps) <= 20:
        axes.set_xticks(places, list(map(str, steps)))
    else:
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel=x_label, ylabel="chance" if is_chance else y_label)
    if is_chance:
        axes.set_ylim(0, 1.02)
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    some = f"\n({len(lines)} of {len(table.rows)})" * (1 < len(lines) < len(table.rows))
    add_grid_and_legend(figure, [axes], ", ".join(keys).replace("_", " ") + some)
    return figure
