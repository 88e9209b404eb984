"""Charts of fights."""

import math
from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sim.common.wording import rough_percent
from sim.output.drawing import BAND, BLUE, INK, MUTED, ORANGE, RULE, SCALE, label, new_figure, styled
from sim.output.level_charts import band_title, curves
from sim.result import Result, Row
from sim.studies.common.figures import FAIR_SCORES, rate_in

_MOST_HEATMAPS = 3
_FEW_BUILDS, _MOST_ROWS = 12, 60


def _intervals(axes: Axes, rows: Sequence[Row], places: Sequence[float], colours: Sequence[str]) -> None:
    """A dot for each rate, on a line for its interval."""
    axes.hlines(places, [row["low"] for row in rows], [row["high"] for row in rows], colors=list(colours), lw=2)
    axes.scatter([row["rate"] for row in rows], places, c=list(colours), s=26, zorder=3, clip_on=False)
    for row, place in zip(rows, places, strict=True):
        right = row["high"] < 0.8
        axes.annotate(
            rough_percent(row["rate"]),
            (row["high"] if right else row["low"], place),
            xytext=(6 if right else -6, 0),
            textcoords="offset points",
            ha="left" if right else "right",
            va="center",
            size=9,
        )
    axes.set_xlim(0, 1)
    axes.xaxis.set_major_formatter(PercentFormatter(1))
    axes.tick_params(axis="y", length=0)
    axes.grid(axis="y", color=RULE, lw=0.5)
    axes.set_axisbelow(True)


def _draw_heatmap(axes: Axes, matrix: Result, level: int) -> None:
    cells = {(row["party"], row["foes"]): row["rate"] for row in matrix.rows("matchups") if row["level"] == level}
    builds = list(dict.fromkeys(party for party, _ in cells))
    rates = [[cells[party, foes] for foes in builds] for party in builds]
    few = len(builds) <= _FEW_BUILDS
    mesh = axes.pcolormesh(rates, cmap=SCALE, vmin=0, vmax=1, edgecolors="white", linewidth=1.5 if few else 0.5)
    for down, row in enumerate(rates):
        for across, rate in enumerate(row):
            colour = "white" if abs(rate - 0.5) > 0.34 else MUTED if down == across else INK
            text = rough_percent(rate) if few else rough_percent(rate).removesuffix("%")
            axes.text(across + 0.5, down + 0.5, text, ha="center", va="center", color=colour, size=10 if few else 7.5)
    middles, labels = [place + 0.5 for place in range(len(builds))], [label(name, 24 if few else 20) for name in builds]
    slanted = len(builds) > 8 or max(map(len, labels)) > 10
    axes.set_xticks(middles, labels, rotation=40 * slanted, ha="right" if slanted else "center", rotation_mode="anchor")
    axes.set_yticks(middles, labels)
    axes.invert_yaxis()
    axes.tick_params(length=0, labelsize=10 if few else 8, labelcolor=INK)
    axes.spines[:].set_visible(False)
    axes.set(xlabel="against this build", ylabel="the score of this build" + ", in per cent" * (not few))
    if not few:  # the cells need the room
        return
    bar = axes.figure.colorbar(mesh, ax=axes, format=PercentFormatter(1), shrink=0.8, aspect=24, pad=0.02)
    bar.ax.spines[:].set_visible(False)
    bar.ax.tick_params(length=0, labelsize=8.5, labelcolor=MUTED)
    if bar.solids is not None:
        bar.solids.set_rasterized(False)
        bar.solids.set_edgecolor("face")


def _heatmap_title(matrix: Result, level: int) -> str:
    rows = [row for row in matrix.rows("matchups") if row["level"] == level]
    widest = max(max(row["high"] - row["rate"], row["rate"] - row["low"]) for row in rows)
    bound = f"each cell ±{widest * 100:.2g} points at most"
    duels = [row for row in rows if row["party"] != row["foes"]]
    top = max(duels, key=lambda row: row["rate"], default=None)
    if top is None or top["low"] <= FAIR_SCORES[1]:
        return f"Level {level}: no duel is clearly one-sided ({bound})"
    return f"Level {level}: the widest gap is {label(top['party'])} over {label(top['foes'])} ({bound})"


def _heatmap_size(matrix: Result) -> tuple[float, float]:
    builds = len({row["party"] for row in matrix.rows("matchups")})
    return max(8.6, 1.7 + 0.23 * builds), max(3.0, 1.5 + builds * (0.45 if builds <= _FEW_BUILDS else 0.24))


@styled
def heatmap(matrix: Result, level: int) -> Figure:
    figure = new_figure(_heatmap_title(matrix, level), *_heatmap_size(matrix))
    _draw_heatmap(figure.subplots(), matrix, level)
    return figure


def levels_of(matrix: Result) -> list[int]:
    return list(dict.fromkeys(row["level"] for row in matrix.rows("matchups")))


@styled
def heatmaps(matrix: Result) -> Figure:
    levels, (width, height) = levels_of(matrix), _heatmap_size(matrix)
    if len(levels) == 1:
        return heatmap(matrix, levels[0])
    figure = new_figure(band_title(matrix.rows("standings")), width, 0.3 + height * len(levels))
    for level, axes in zip(levels, figure.subplots(len(levels), squeeze=False)[:, 0], strict=True):
        _draw_heatmap(axes, matrix, level)
        axes.set_title(_heatmap_title(matrix, level), loc="left")
    return figure


@styled
def standings(matrix: Result) -> Figure:
    rows, levels = matrix.rows("standings"), levels_of(matrix)
    builds = list(dict.fromkeys(row["party"] for row in matrix.rows("matchups")))
    across = min(3, len(levels))
    down = math.ceil(len(levels) / across)
    figure = new_figure(
        band_title(rows),
        8.6,
        0.7 + down * (0.8 + 0.3 * len(builds)),
    )
    grid = figure.subplots(down, across, sharey=True, squeeze=False).flatten()
    for level, axes in zip(levels, grid, strict=False):
        here = [row for row in rows if row["level"] == level]
        colours = [
            BLUE if row["low"] > FAIR_SCORES[1] else ORANGE if row["high"] < FAIR_SCORES[0] else INK for row in here
        ]
        axes.axvspan(*FAIR_SCORES, color=BAND, zorder=0)
        _intervals(axes, here, [builds.index(row["build"]) for row in here], colours)
        axes.set(title=f"Level {level}", xticks=[0, 0.5, 1], ylim=(len(builds) - 0.5, -0.5))
        axes.set_yticks(range(len(builds)), list(map(label, builds)))
    for spare in grid[len(levels) :]:
        spare.set_visible(False)
    figure.supxlabel("mean score against the other builds, with its 95% interval", size=10, color=MUTED)
    return figure


@styled
def strongest(search: Result) -> Figure:
    rows = search.rows("builds")
    best = max(rows, key=lambda row: row["rate"])
    title = f"Level {search.meta['level']}: {label(best['build'])} scores most, with {rough_percent(best['rate'])}"
    figure = new_figure(title, 8.6, 1.2 + 0.3 * len(rows))
    axes = figure.subplots()
    _intervals(axes, rows, range(len(rows)), [BLUE if row["kind"] == "found" else INK for row in rows])
    axes.set_yticks(range(len(rows)), [label(row["build"]) for row in rows])
    axes.set(
        xlabel="mean score against the game's builds, with its 95% interval. Blue: found by the search.",
        ylim=(len(rows) - 0.5, -0.5),
    )
    return figure


@styled
def encounters(overview: Result) -> Figure:
    rows = sorted(overview.rows("encounters"), key=lambda row: row["rate"])
    hardest = rows[0]
    title = f"The party wins {rough_percent(hardest['rate'])} of fights in {label(hardest['encounter'])}"
    figure = new_figure(title + (", its lowest rate" if len(rows) > 1 else ""), 8.6, 1.4 + 0.32 * len(rows))
    wins, deaths = figure.subplots(1, 2, sharey=True)
    places = list(range(len(rows)))
    _intervals(wins, rows, places, [BLUE] * len(rows))
    falls = [{"rate": row["any_death"], "low": row["any_death_low"], "high": row["any_death_high"]} for row in rows]
    _intervals(deaths, falls, places, [ORANGE] * len(rows))
    wins.set_yticks(places, [label(row["encounter"]) for row in rows])
    wins.set(xlabel="the party wins", ylim=(len(rows) - 0.5, -0.5))
    deaths.set(xlabel="someone in the party falls")
    figure.supxlabel("share of fights, with 95% intervals", size=10, color=MUTED)
    return figure


@styled
def fight(result: Result) -> Figure:
    outcomes, rounds = result.rows("outcomes"), result.rows("rounds")
    wins = rate_in(outcomes[0])
    figure = new_figure(f"{result.meta['title']}: the party wins {wins}", 8.6, 3.0)
    left, right = figure.subplots(1, 2)
    _intervals(left, outcomes, range(4), [BLUE, ORANGE, MUTED, MUTED])
    left.set_yticks(range(4), [row["outcome"] for row in outcomes])
    left.set(xlabel="share of fights, with its 95% interval", ylim=(3.5, -0.5))
    right.bar([row["rounds"] for row in rounds], [row["rate"] for row in rounds], color=BLUE)
    right.xaxis.set_major_locator(MaxNLocator(integer=True, min_n_ticks=1))
    right.yaxis.set_major_formatter(PercentFormatter(1))
    right.set(xlabel="rounds", ylabel="share of fights")
    return figure


@styled
def baseline(result: Result) -> Figure:
    every = sorted((row | {"rate": row["win_rate"]} for row in result.rows("results")), key=lambda row: row["rate"])
    rows = every if len(every) <= _MOST_ROWS else every[: _MOST_ROWS // 2] + every[-_MOST_ROWS // 2 :]
    title = f"The stored win rates run from {rough_percent(rows[0]['rate'])} to {rough_percent(rows[-1]['rate'])}"
    title += f". The lowest and highest {len(rows)} of {len(every):,}" * (len(rows) < len(every))
    figure = new_figure(title, 8.6, 1.2 + 0.22 * len(rows))
    axes = figure.subplots()
    _intervals(axes, rows, range(len(rows)), [BLUE] * len(rows))
    axes.set_yticks(range(len(rows)), [label(row["scenario"], 36) for row in rows], size=9)
    axes.set(xlabel="the party's win rate, with its 95% interval", ylim=(len(rows) - 0.5, -0.5))
    return figure


def matrix(result: Result) -> Figure:
    return curves(result) if len(levels_of(result)) > _MOST_HEATMAPS and result.rows("standings") else heatmaps(result)
