"""Charts of what skills, stats and gear are worth."""

from collections.abc import Sequence

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import FuncFormatter

from sim.common.wording import plural, some_of
from sim.output.drawing import BAND, BLUE, INK, MUTED, ORANGE, RULE, label, new_figure, styled
from sim.result import Result, Row
from sim.studies.skills.worth import (
    FAIR,
    INCONCLUSIVE,
    NEVER_CHOSEN,
    NEVER_LEGAL,
    OVERPOWERED,
    OVERPOWERED_LEAD,
    WEAK,
    WEAK_WORTH,
)

_LOOKS = {
    OVERPOWERED: (ORANGE, "D"),
    FAIR: (INK, "o"),
    WEAK: (BLUE, "v"),
    NEVER_CHOSEN: (BLUE, "x"),
    NEVER_LEGAL: (MUTED, "x"),
    INCONCLUSIVE: ("#98a0b0", "s"),
}
_FEW_ROWS, _MOST_ROWS = 30, 120


def differences(axes: Axes, rows: Sequence[Row], keys: Sequence[str], looks: Sequence[tuple[str, str]]) -> None:
    for place, (row, (colour, marker)) in enumerate(zip(rows, looks, strict=True)):
        value, low, high = (row[key] for key in keys)
        if value is not None:
            axes.plot([low, high], [place, place], color=colour, lw=1.6, solid_capstyle="butt")
            axes.plot(value, place, marker, color=colour, ms=4.2)
    axes.axvline(0, color=MUTED, lw=0.8)
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value * 100:+.3g}" if abs(value) > 1e-9 else "0"))
    axes.tick_params(axis="y", length=0, labelsize=9)
    axes.tick_params(axis="x", labeltop=len(rows) > _FEW_ROWS)
    axes.grid(color=RULE, lw=0.5)
    axes.set_axisbelow(True)
    axes.set_ylim(len(rows) - 0.4, -0.6)


def _ranked(rows: list[Row]) -> list[Row]:
    """With many, each skill is shown on one build: where it is overpowered, or else worth most."""
    if len(rows) > _FEW_ROWS:
        best: dict[str, Row] = {}
        for row in sorted(rows, key=lambda row: (row["verdict"] != OVERPOWERED, -row["delta"])):
            best.setdefault(row["skill"], row)
        rows = sorted(best.values(), key=lambda row: -row["delta"])
    return rows if len(rows) <= _MOST_ROWS else rows[: _MOST_ROWS - _FEW_ROWS] + rows[-_FEW_ROWS:]


@styled
def skills(result: Result) -> Figure:
    every = result.rows("values")
    rows = _ranked(every)
    strong = list(dict.fromkeys(label(row["skill"]) for row in every if row["verdict"] == OVERPOWERED))
    title = f"Overpowered: {some_of(strong, 4)}" if strong else "No skill is clearly overpowered"
    if len(rows) < len(every):
        title += f". {plural(len(rows), 'skill')}, each on the build where it is strongest"
    figure = new_figure(title, 8.6, 1.9 + (0.26 if len(rows) <= _FEW_ROWS else 0.175) * len(rows))
    banned, swapped = figure.subplots(1, 2, sharey=True)
    looks = [_LOOKS[row["verdict"]] for row in rows]
    differences(banned, rows, ("delta", "low", "high"), looks)
    differences(swapped, rows, ("lead", "lead_low", "lead_high"), looks)
    banned.axvspan(0, WEAK_WORTH, color=BAND, zorder=0)
    swapped.axvline(OVERPOWERED_LEAD, color=ORANGE, lw=1, ls="--")
    banned.set_yticks(range(len(rows)), [f"{label(row['skill'])} ({label(row['character'], 14)})" for row in rows])
    banned.set_title("Lost if it is banned (shaded: weak)", loc="left")
    swapped.set_title("Lead over the best other use of its point", loc="left")
    for axes in (banned, swapped):
        axes.set_xlabel("points of win rate, with 95% intervals")
    shown = [verdict for verdict in _LOOKS if any(row["verdict"] == verdict for row in rows)]
    marks = [Line2D([], [], color=_LOOKS[each][0], marker=_LOOKS[each][1], ms=5, ls="") for each in shown]
    figure.legend(marks, shown, loc="outside lower center", ncols=len(shown), frameon=False, columnspacing=1)
    return figure


@styled
def weights(result: Result) -> Figure:
    rows = sorted((row for row in result.rows("weights") if row["delta"] is not None), key=lambda row: -row["delta"])
    best = next(row for row in rows if (row["kind"], row["step"]) == ("attribute", 1))
    title = f"{result.meta['title']}. The best attribute found: {label(best['name'])}"
    figure = new_figure(title, 8.6, 1.4 + 0.19 * len(rows))
    axes = figure.subplots()
    colours = [BLUE if row["low"] > 0 else ORANGE if row["high"] < 0 else MUTED for row in rows]
    differences(axes, rows, ("delta", "low", "high"), [(colour, "o") for colour in colours])
    axes.set_yticks(range(len(rows)), [label(row["change"], 36) for row in rows])
    axes.set_xlabel("points of win rate gained, with 95% intervals")
    return figure
