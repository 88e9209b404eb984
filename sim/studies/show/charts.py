"""The chart of `sim show`: a character's attributes."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from sim.output.drawing import BLUE, label, new_figure, styled
from sim.result import Result


@styled
def draw(result: Result) -> Figure | None:
    if not result.meta.get("attributes"):
        return None
    (row,), names = result.rows("sheet"), result.meta["attributes"]
    best = max(row[name] for name in names)
    highest = " and ".join(label(name) for name in names if row[name] == best)
    about = f"is highest in {highest}" if min(row[name] for name in names) < best else "is even in all its attributes"
    figure = new_figure(f"{label(row['name'])} at level {row['level']} {about}", 1.1 + 0.3 * len(names))
    axes = figure.subplots()
    axes.bar_label(axes.barh(range(len(names)), [row[name] for name in names], 0.62, color=BLUE), padding=4)
    axes.set_yticks(range(len(names)), list(map(label, names)))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="stat, without gear or conditions", ylim=(len(names) - 0.5, -0.5))
    return figure
