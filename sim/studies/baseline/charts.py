"""The chart of `sim baseline`: the stored win rates, from the lowest to the highest."""

from matplotlib.figure import Figure

from sim.common.wording import rough_percent
from sim.output.drawing import BLUE, label, new_figure, styled
from sim.output.marks import rate_dots
from sim.result import Result

_MOST_ROWS = 60


@styled
def draw(result: Result) -> Figure:
    every = sorted((row | {"rate": row["win_rate"]} for row in result.rows("results")), key=lambda row: row["rate"])
    rows = every if len(every) <= _MOST_ROWS else every[: _MOST_ROWS // 2] + every[-_MOST_ROWS // 2 :]
    title = f"The stored win rates run from {rough_percent(rows[0]['rate'])} to {rough_percent(rows[-1]['rate'])}"
    title += f". The lowest and highest {len(rows)} of {len(every):,}" * (len(rows) < len(every))
    figure = new_figure(title, 1.2 + 0.22 * len(rows))
    axes = figure.subplots()
    rate_dots(axes, rows, range(len(rows)), [BLUE] * len(rows))
    axes.set_yticks(range(len(rows)), [label(row["scenario"], 36) for row in rows], size=9)
    axes.set(xlabel="the party's win rate, with its 95% interval", ylim=(len(rows) - 0.5, -0.5))
    return figure
