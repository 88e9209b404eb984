"""The chart of `sim fight`: the outcomes, and how many rounds the fights last."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sim.output.drawing import BLUE, MUTED, ORANGE, new_figure, styled
from sim.output.marks import rate_dots
from sim.result import Result
from sim.studies.common.estimates import rate_in


@styled
def draw(result: Result) -> Figure:
    outcomes, rounds = result.rows("outcomes"), result.rows("rounds")
    wins = rate_in(outcomes[0])
    figure = new_figure(f"{result.meta['title']}: the party wins {wins}", 3.0)
    left, right = figure.subplots(1, 2)
    rate_dots(left, outcomes, range(4), [BLUE, ORANGE, MUTED, MUTED])
    left.set_yticks(range(4), [row["outcome"] for row in outcomes])
    left.set(xlabel="share of fights, with its 95% interval", ylim=(3.5, -0.5))
    right.bar([row["rounds"] for row in rounds], [row["rate"] for row in rounds], color=MUTED)
    right.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    right.yaxis.set_major_formatter(PercentFormatter(1))
    right.set(xlabel="rounds", ylabel="share of fights")
    return figure
