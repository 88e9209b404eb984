"""The chart of `sim builds`: the scores of the builds found, beside those of the game's own."""

from matplotlib.figure import Figure

from sim.common.wording import rough_percent
from sim.output.drawing import BLUE, INK, label, new_figure, styled
from sim.output.marks import rate_dots
from sim.result import Result


@styled
def draw(result: Result) -> Figure:
    rows = result.rows("builds")
    best = max(rows, key=lambda row: row["rate"])
    title = f"Level {result.meta['level']}: {label(best['build'])} scores most, with {rough_percent(best['rate'])}"
    where = "of its party" if result.meta["party"] else "in duels"
    figure = new_figure(title, 1.2 + 0.3 * len(rows))
    axes = figure.subplots()
    rate_dots(axes, rows, range(len(rows)), [BLUE if row["kind"] == "found" else INK for row in rows])
    axes.set_yticks(range(len(rows)), [label(row["build"]) for row in rows])
    axes.set(
        xlabel=f"mean score {where}, with its 95% interval. Blue: found by the search.",
        ylim=(len(rows) - 0.5, -0.5),
    )
    return figure
