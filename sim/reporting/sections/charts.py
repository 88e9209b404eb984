"""The charts of the results that only the report makes."""

from typing import Any

import numpy as np
from matplotlib.figure import Figure

from sim.common.wording import percent, rough_percent
from sim.output.drawing import BLUE, INK, MUTED, ORANGE, SCALE, headline, label, new_figure, styled
from sim.output.marks import rate_dots
from sim.result import Result

_MOST_ROWS = 60


@styled
def encounters(overview: Result) -> Figure:
    """The party's win rate in each encounter, and how often someone in it falls."""
    rows = sorted(overview.rows("encounters"), key=lambda row: row["rate"])
    hardest = rows[0]
    title = f"The party wins {rough_percent(hardest['rate'])} of fights in {label(hardest['encounter'])}"
    figure = new_figure(title + (", its lowest rate" if len(rows) > 1 else ""), 1.4 + 0.32 * len(rows))
    wins, deaths = figure.subplots(1, 2, sharey=True)
    places = list(range(len(rows)))
    rate_dots(wins, rows, places, [BLUE] * len(rows))
    falls = [{"rate": row["any_death"], "low": row["any_death_low"], "high": row["any_death_high"]} for row in rows]
    rate_dots(deaths, falls, places, [ORANGE] * len(rows))
    wins.set_yticks(places, [label(row["encounter"]) for row in rows])
    wins.set(xlabel="the party wins", ylim=(len(rows) - 0.5, -0.5))
    deaths.set(xlabel="someone in the party falls")
    figure.supxlabel("share of fights, with 95% intervals", size=10, color=MUTED)
    return figure


@styled
def checks_by_level(result: Result) -> Figure:
    """Heatmaps of the worst and the best build's chance at each task and level."""
    rows, levels = result.rows("checks"), result.meta["levels"]
    names = list(dict.fromkeys(row["task"] for row in rows))[:_MOST_ROWS]
    figure = new_figure(headline(result), 1.7 + 0.23 * len(names))
    found = {(row["task"], row["level"]): row for row in rows}
    for axes, key in zip(figure.subplots(1, 2, sharey=True), ("worst", "best"), strict=True):
        rates = np.array([[found[name, level][key] for level in levels] for name in names])
        axes.pcolormesh(
            np.arange(len(levels)), np.arange(len(names)), rates, cmap=SCALE, vmin=0, vmax=1, ec="white", lw=0.5
        )
        for (down, across), rate in np.ndenumerate(rates):
            style: dict[str, Any] = {"color": "white" if abs(rate - 0.5) > 0.34 else INK, "size": 8}
            axes.text(across, down, percent(rate, 0), ha="center", va="center", **style)
        axes.set_yticks(range(len(names)), [label(name, 44) for name in names], size=8.5)
        axes.set(xticks=range(len(levels)), xticklabels=levels, xlabel="level", ylim=(len(names) - 0.5, -0.5))
        axes.set_title(f"The {key} build at it", loc="left")
        axes.tick_params(length=0)
        axes.spines[:].set_visible(False)
    return figure
