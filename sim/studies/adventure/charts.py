"""The chart of `sim adventure`: the share of parties left after each step, and their health."""

from matplotlib.figure import Figure

from sim.output.drawing import BLUE, MUTED, ORANGE, headline, label, new_figure, styled
from sim.output.marks import label_rows, share_bars
from sim.result import Result

_MOST_ROWS = 60


@styled
def draw(result: Result) -> Figure:
    rows = result.rows("steps")
    eventful = [row for row in rows if row["kind"] in ("fight", "challenge", "rest")] or rows
    rows = sorted(sorted(eventful, key=lambda row: -row["ends_here"])[:_MOST_ROWS], key=lambda row: row["step"])
    figure = new_figure(headline(result), 1.5 + 0.25 * len(rows))
    panels = (("going_on", BLUE, "Parties left"), ("health", ORANGE, "Their health"))
    for axes, (key, colour, words) in zip(figure.subplots(1, 2, sharey=True), panels, strict=True):
        share_bars(axes, rows, (key, f"{key}_low", f"{key}_high"), colour)
        label_rows(axes, [f"{row['step']}. {label(row['what'], 44)}" for row in rows])
        axes.set_title(words, loc="left")
    figure.supxlabel("after each step, with 95% intervals", size=10, color=MUTED)
    return figure
