"""The chart of `sim weights`: the win rate that each change to the build gains."""

from matplotlib.figure import Figure

from sim.output.drawing import BLUE, MUTED, ORANGE, label, new_figure, styled
from sim.output.marks import difference_dots
from sim.result import Result


@styled
def draw(result: Result) -> Figure:
    rows = sorted((row for row in result.rows("weights") if row["delta"] is not None), key=lambda row: -row["delta"])
    best = next((row for row in rows if (row["kind"], row["step"]) == ("attribute", 1)), None)
    title = result.meta["title"] + (f". The best attribute found: {label(best['name'])}" if best else "")
    figure = new_figure(title, 1.4 + 0.19 * len(rows))
    axes = figure.subplots()
    colours = [BLUE if row["low"] > 0 else ORANGE if row["high"] < 0 else MUTED for row in rows]
    difference_dots(axes, rows, ("delta", "low", "high"), [(colour, "o") for colour in colours])
    axes.set_yticks(range(len(rows)), [label(row["change"], 36) for row in rows])
    axes.set_xlabel("points of win rate gained, with 95% intervals")
    return figure
