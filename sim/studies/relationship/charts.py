"""The chart of `sim relationship`: how it stands from day to day."""

from matplotlib.figure import Figure

from sim.challenges.relationships import EXTREME, STEPS
from sim.output.drawing import BLUE, ORANGE, RULE, headline, label, new_figure, styled
from sim.result import Result


@styled
def draw(result: Result) -> Figure:
    rows = result.rows("timeline")
    days, steps = [row["day"] for row in rows], [row["step"] for row in rows]
    figure = new_figure(headline(result), 3.4)
    axes = figure.subplots()
    axes.step(
        [*days, max(days[-1], result.meta["day"], 1) * 1.1], [*steps, steps[-1]], where="post", color=BLUE, lw=1.8
    )
    events: dict[tuple[float, int], list[str]] = {}
    for row in (row for row in rows[1:] if row["event"] != "fades"):
        events.setdefault((row["day"], row["step"]), []).append(row["event"])
    for point, names in events.items():
        axes.plot(*point, "o", color=ORANGE, ms=5)
        axes.annotate(label(", ".join(names), 40), point, (5, 5), textcoords="offset points", size=8.5)
    axes.set_yticks(range(-EXTREME, EXTREME + 1), STEPS)
    axes.set(ylim=(-EXTREME - 0.4, EXTREME + 0.6), xlabel="day")
    axes.grid(axis="y", color=RULE, lw=0.5)
    return figure
