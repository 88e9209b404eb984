"""The charts of `sim odds`: distributions, the chances of tests, or a grid if `--for` makes one."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sim.common.wording import number, percent, rough_percent
from sim.output.drawing import BLUE, INK, label, new_figure, styled
from sim.result import Result, Row
from sim.studies.common.probabilities.charts import MOST_LINES, add_grid_and_legend, grid_chart, line_styles

_THIN_TAIL = 1e-4  # a long distribution is cut where less than this chance lies beyond


def draw(result: Result) -> Figure:
    if "grid" in result:
        return grid_chart(result.contents["grid"])
    are_tests = all(row["chance"] is not None for row in result.rows("summary"))
    return _chances(result) if are_tests else _distributions(result)


@styled
def _distributions(result: Result) -> Figure:
    summary = result.rows("summary")[:MOST_LINES]
    top = max(summary, key=lambda row: row["mean"])
    name, methods = label(top["expression"], 40), " or ".join(sorted({row["method"] for row in summary}))
    title = f"{name} averages {number(top['mean'], 2)}"
    title += (
        f", the most of these {len(summary)}"
        if len(summary) > 1
        else f", and at least nine rolls in ten fall from {top['p5']:,} to {top['p95']:,}"
    )
    figure = new_figure(f"{title} ({methods})", max(3.4, 1 + 0.22 * len(summary)))
    exactly, at_least = figure.subplots(1, 2, sharex=True)
    for row, style in zip(summary, line_styles(len(summary)), strict=True):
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
            exactly.plot(values, chances, marker="o" if gaps else marker, ms=3, lw=0 if gaps else None, **style)
        if row["samples"] and len(rows) <= 200:
            exactly.vlines(values, [each["low"] for each in rows], [each["high"] for each in rows], color=INK, lw=0.8)
        at_least.plot(
            values,
            [each["at_least"] for each in rows],
            marker=marker,
            ms=3,
            drawstyle="steps-pre" if gaps else "default",
            label=label(row["expression"], 32),
            **style,
        )
    for axes, words in ((exactly, "exactly"), (at_least, "at least")):
        axes.set(xlabel="result", ylabel=f"chance of {words} that", ylim=(0, None))
        axes.xaxis.set_major_locator(MaxNLocator(8, integer=True, min_n_ticks=1))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
    add_grid_and_legend(figure, (exactly, at_least), None)
    return figure


def _chance(row: Row) -> str:
    return (rough_percent if row["samples"] else percent)(row["chance"], 1)


@styled
def _chances(result: Result) -> Figure:
    rows = result.rows("summary")[:MOST_LINES]
    methods = " or ".join(sorted({row["method"] for row in rows}))
    top = max(rows, key=lambda row: row["chance"])
    title = f"{label(top['expression'], 40)} has a chance of {_chance(top)}"
    figure = new_figure(
        title + f", the most of these {len(rows)}" * (len(rows) > 1) + f" ({methods})", 1.3 + 0.4 * len(rows)
    )
    axes, places = figure.subplots(), range(len(rows))
    bars = axes.barh(places, [row["chance"] for row in rows], color=BLUE, height=0.6)
    axes.bar_label(bars, list(map(_chance, rows)), padding=4)
    axes.set_yticks(places, [label(row["expression"], 40) for row in rows])
    axes.set(xlabel="chance", xlim=(0, 1.1), ylim=(len(rows) - 0.5, -0.5))
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    return figure
