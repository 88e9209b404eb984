"""The chart of `sim challenge`: the chance of each outcome, or each character's chance of success."""

from matplotlib.figure import Figure

from sim.output.drawing import BLUE, headline, label, new_figure, styled
from sim.output.marks import label_rows, share_bars
from sim.result import Result

_MOST_ROWS = 60


@styled
def draw(result: Result) -> Figure:
    rows, several = result.rows("outcomes"), len(result.rows("characters")) > 1
    rows = (
        sorted((row for row in rows if row["outcome"] == "success"), key=lambda row: -row["rate"]) if several else rows
    )
    rows = rows[:_MOST_ROWS]
    figure = new_figure(f"{result.meta['title']}: {headline(result)}", 1.5 + 0.3 * len(rows))
    axes = figure.subplots()
    share_bars(axes, rows, ("rate", "low", "high"), BLUE)
    label_rows(axes, [label(row["character" if several else "outcome"], 34) for row in rows])
    axes.set_xlabel("chance, " + ("exact" if result.meta["method"] == "exact" else "with 95% intervals"))
    return figure
