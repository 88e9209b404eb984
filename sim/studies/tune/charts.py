"""The chart of `sim tune`: each figure before and after, against the range wanted."""

from matplotlib.figure import Figure
from matplotlib.ticker import PercentFormatter

from sim.output.drawing import BAND, BLUE, MUTED, label, new_figure, styled
from sim.result import Result

_MOST_ROWS = 24


@styled
def draw(result: Result) -> Figure | None:
    if not (rows := result.rows("confirmed")[:_MOST_ROWS] if "confirmed" in result else []):
        return None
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
            axes.set_xlim(0, 1)
            axes.xaxis.set_major_formatter(PercentFormatter(1))
    meanings = ("wanted", "before", "after, on fresh seeds, with its 95% interval")
    figure.legend(marks, meanings, loc="outside lower center", ncols=3, frameon=False)
    return figure
