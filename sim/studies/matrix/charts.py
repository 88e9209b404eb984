"""The charts of `sim matrix`: a heatmap for each level or, with many levels, a curve for each build."""

import math

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sim.common.wording import percent, rough_percent
from sim.output.drawing import BAND, BLUE, INK, MUTED, ORANGE, RULE, SCALE, WIDTH, label, new_figure, styled
from sim.output.marks import rate_dots
from sim.result import Result, Row
from sim.studies.common.estimates import FAIR_SCORES

_MOST_HEATMAPS = 3
_FEW_BUILDS = 12
_LINES = (
    ("standings", BLUE, "o-", "score in duels against the other builds"),
    ("ratings", ORANGE, "s--", "rating against the strongest mix (50% at most)"),
)
_MOST_TICKS = 5


def draw(result: Result) -> Figure:
    return (
        level_curves(result)
        if len(levels_of(result)) > _MOST_HEATMAPS and result.rows("standings")
        else _heatmaps(result)
    )


def levels_of(matrix: Result) -> list[int]:
    return list(dict.fromkeys(row["level"] for row in matrix.rows("matchups")))


@styled
def heatmap(matrix: Result, level: int) -> Figure:
    figure = new_figure(_heatmap_title(matrix, level), *_heatmap_size(matrix))
    _draw_heatmap(figure.subplots(), matrix, level)
    return figure


@styled
def _heatmaps(matrix: Result) -> Figure:
    levels, (height, width) = levels_of(matrix), _heatmap_size(matrix)
    if len(levels) == 1:
        return heatmap(matrix, levels[0])
    figure = new_figure(_band_title(matrix.rows("standings")), 0.3 + height * len(levels), width)
    for level, axes in zip(levels, figure.subplots(len(levels), squeeze=False)[:, 0], strict=True):
        _draw_heatmap(axes, matrix, level)
        axes.set_title(_heatmap_title(matrix, level), loc="left")
    return figure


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
    """The height and the width, in inches."""
    builds = len({row["party"] for row in matrix.rows("matchups")})
    return max(3.0, 1.5 + builds * (0.45 if builds <= _FEW_BUILDS else 0.24)), max(WIDTH, 1.7 + 0.23 * builds)


@styled
def standings(matrix: Result) -> Figure:
    rows, levels = matrix.rows("standings"), levels_of(matrix)
    builds = list(dict.fromkeys(row["party"] for row in matrix.rows("matchups")))
    across = min(3, len(levels))
    down = math.ceil(len(levels) / across)
    figure = new_figure(_band_title(rows), 0.7 + down * (0.8 + 0.3 * len(builds)))
    grid = figure.subplots(down, across, sharey=True, squeeze=False).flatten()
    for level, axes in zip(levels, grid, strict=False):
        here = [row for row in rows if row["level"] == level]
        colours = [
            BLUE if row["low"] > FAIR_SCORES[1] else ORANGE if row["high"] < FAIR_SCORES[0] else INK for row in here
        ]
        axes.axvspan(*FAIR_SCORES, color=BAND, zorder=0)
        rate_dots(axes, here, [builds.index(row["build"]) for row in here], colours)
        axes.set(title=f"Level {level}", xticks=[0, 0.5, 1], ylim=(len(builds) - 0.5, -0.5))
        axes.set_yticks(range(len(builds)), list(map(label, builds)))
    for spare in grid[len(levels) :]:
        spare.set_visible(False)
    figure.supxlabel("mean score in duels against the other builds, with its 95% interval", size=10, color=MUTED)
    return figure


@styled
def level_curves(matrix: Result) -> Figure:
    """Each build's score over the levels, on a panel of its own: a dozen lines on one could not be told apart."""
    standings = matrix.rows("standings")
    levels = sorted({row["level"] for row in standings})
    totals: dict[str, float] = {}
    for row in standings:
        totals[row["build"]] = totals.get(row["build"], 0) + row["rate"]
    builds = sorted(totals, key=lambda build: -totals[build])
    down = math.ceil(len(builds) / (4 if len(builds) <= 16 else 5))
    across = math.ceil(len(builds) / down)
    figure = new_figure(_band_title(standings), 1.2 + down * (1.8 if down <= 3 else 1.45))
    grid = figure.subplots(down, across, sharey=True, squeeze=False).flatten()
    for build, axes in zip(builds, grid, strict=False):
        axes.axhspan(*FAIR_SCORES, color=BAND, zorder=0)
        axes.axhline(0.5, color=RULE, lw=0.8, zorder=0)
        for table, *look in _LINES:
            _line(axes, [row for row in matrix.rows(table) if row["build"] == build], *look)
        axes.set_title(label(build, 18), loc="left", size=10)
        axes.set(ylim=(0, 1), yticks=[0, 0.5, 1])
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.tick_params(labelsize=8.5)
        axes.set(
            xlabel="level" * (builds.index(build) + across >= len(builds)),
            ylabel="score" * (builds.index(build) % across == 0),
        )
        if len(levels) <= _MOST_TICKS:
            axes.set_xticks(levels)
        else:
            axes.xaxis.set_major_locator(MaxNLocator(_MOST_TICKS, integer=True))
    for spare in grid[len(builds) :]:
        spare.set_visible(False)
    figure.legend(
        *grid[0].get_legend_handles_labels(),
        loc="outside lower center",
        ncols=2,
        frameon=False,
        title="With 95% intervals. The highest mean score comes first.",
    )
    return figure


def _line(axes: Axes, rows: list[Row], colour: str, style: str, meaning: str) -> None:
    levels, rates, lows, highs = ([row[key] for row in rows] for key in ("level", "rate", "low", "high"))
    axes.fill_between(levels, lows, highs, color=colour, alpha=0.25, lw=0)
    axes.vlines(levels, lows, highs, color=colour, lw=1)
    axes.plot(levels, rates, style, color=colour, lw=1.3, ms=2.8, label=meaning, clip_on=False)


def _band_title(standings: list[Row]) -> str:
    builds = len({row["build"] for row in standings})
    outside = len({row["build"] for row in standings if row["low"] > FAIR_SCORES[1] or row["high"] < FAIR_SCORES[0]})
    band = f"the band of {percent(FAIR_SCORES[0], 0)} to {percent(FAIR_SCORES[1], 0)}"
    if not outside:
        return f"No build's score in duels is clearly outside {band}"
    return f"The score in duels leaves {band} at some level for {outside} of {builds} builds"
