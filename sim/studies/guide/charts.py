"""The chart of `sim guide`: the budgets at each level, and how well cost foretells defeat."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter, StrMethodFormatter

from sim.output.drawing import BLUE, INK, MUTED, ORANGE, RULE, new_figure, styled
from sim.result import Result, Row
from sim.studies.guide.model import WIN_RATES

_COLOURS = dict(zip(WIN_RATES, (BLUE, MUTED, ORANGE, INK), strict=True))


@styled
def draw(result: Result) -> Figure:
    figure = new_figure(result.meta["title"], 3.9)
    budgets, tests = figure.subplots(1, 2)
    _budgets(budgets, result.rows("budgets"))
    _tests(tests, result.rows("tests"))
    return figure


def _budgets(axes: Axes, rows: list[Row]) -> None:
    sizes = sorted({row["size"] for row in rows})
    size = sizes[len(sizes) // 2]
    for difficulty, colour in reversed(_COLOURS.items()):
        own = [row for row in rows if (row["size"], row["difficulty"]) == (size, difficulty)]
        axes.plot(
            [row["level"] for row in own], [row["points"] for row in own], "o-", color=colour, ms=3.5, label=difficulty
        )
    axes.set(xlabel="level", ylabel="points", ylim=0)
    axes.set_title(f"Budgets for a party of {size}", loc="left")
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    axes.yaxis.set_major_formatter(StrMethodFormatter("{x:,.0f}"))
    axes.grid(color=RULE, lw=0.5)
    axes.legend(frameon=False)


def _tests(axes: Axes, rows: list[Row]) -> None:
    for difficulty, colour in _COLOURS.items():
        own = [row for row in rows if row["rated"] == difficulty]
        axes.scatter(
            [row["share_of_deadly"] for row in own], [1 - row["defeat"] for row in own], 12, colour, alpha=0.7, lw=0
        )
        axes.axhline(WIN_RATES[difficulty], color=colour, lw=0.6, ls=":")
    axes.set(xlabel="cost, as a share of the deadly budget", ylabel="the party wins", ylim=(-0.02, 1.02))
    axes.set_title("New encounters, coloured as they were rated", loc="left")
    axes.xaxis.set_major_formatter(PercentFormatter(1, 0))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
