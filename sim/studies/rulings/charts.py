"""The chart of `sim rulings`: how far each alternative moves the win rate."""

from matplotlib.figure import Figure

from sim.output.drawing import MUTED, label, new_figure, styled
from sim.result import Result
from sim.studies.common.comparison.charts import verdict_dots
from sim.studies.rulings.verdicts import MATTERS

_MOST_ROWS = 24


@styled
def draw(result: Result) -> Figure:
    rows = [row for row in result.rows("rulings") if row["scenario"]][:_MOST_ROWS]
    top = [row["assumption"] for row in rows if row["verdict"] == MATTERS]
    title = f"The assumption that moves the results most is {label(top[0])}" if top else "No assumption clearly matters"
    figure = new_figure(title, 1.5 + 0.26 * len(rows))
    axes = figure.subplots()
    if not rows:
        axes.set_axis_off()
        axes.text(0.5, 0.5, "No alternative changed any fight that was played.", ha="center", color=MUTED)
        return figure
    several = len({row["scenario"] for row in result.rows("shifts")}) > 1
    names = [
        f"{label(row['assumption'])} = {label(str(row['alternative']), 28)}"
        + f", in {label(row['scenario'])}" * several
        for row in rows
    ]
    verdict_dots(axes, rows, names, MATTERS)
    caption = f"the {'largest ' * several}shift in win rate, in points, with its 95% interval."
    figure.supxlabel(caption + " In colour: it matters." * bool(top), size=10, color=MUTED)
    return figure
