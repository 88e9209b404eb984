"""The charts of `sim skills`: what each skill is worth, or each feat."""

from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from sim.common.wording import plural, some_of
from sim.output.drawing import BAND, BLUE, INK, MUTED, ORANGE, label, new_figure, styled
from sim.output.marks import difference_dots, label_rows
from sim.result import Result, Row
from sim.studies.skills.worth import (
    FAIR,
    INCONCLUSIVE,
    LARGE_WORTH,
    NEVER_CHOSEN,
    NEVER_LEGAL,
    OVERPOWERED,
    OVERPOWERED_LEAD,
    STRONG,
    WEAK,
    WEAK_WORTH,
)

_LOOKS = {
    OVERPOWERED: (BLUE, "D"),
    STRONG: (BLUE, "D"),
    FAIR: (INK, "o"),
    WEAK: (ORANGE, "v"),
    NEVER_CHOSEN: (ORANGE, "x"),
    NEVER_LEGAL: (MUTED, "x"),
    INCONCLUSIVE: ("#98a0b0", "s"),
}
_FEW_ROWS = 30
_MOST_FEATS = 60


def draw(result: Result) -> Figure:
    return _skills(result) if "values" in result else _feats(result)


def _ranked(rows: list[Row]) -> list[Row]:
    """With many rows, each skill is shown on only one build: the one where it is overpowered, or else worth most.

    Of many skills, the overpowered ones are kept, and then those at each end.
    """
    if len(rows) > _FEW_ROWS:
        best: dict[str, Row] = {}
        for row in sorted(rows, key=lambda row: (row["verdict"] != OVERPOWERED, -row["delta"])):
            best.setdefault(row["skill"], row)
        rows = sorted(best.values(), key=lambda row: -row["delta"])
    ends = rows[: _FEW_ROWS * 2 // 3] + rows[-_FEW_ROWS // 3 :]
    return [row for row in rows if row in ends or row["verdict"] == OVERPOWERED]


@styled
def _skills(result: Result) -> Figure:
    every = result.rows("values")
    rows = _ranked(every)
    has_rivals = result.meta["has_skill_points"]
    top = OVERPOWERED if has_rivals else STRONG
    strong = list(dict.fromkeys(label(row["skill"]) for row in every if row["verdict"] == top))
    title = f"{top.capitalize()}: {some_of(strong, 4)}" if strong else f"No skill is clearly {top}"
    if len(rows) < len(every):
        title += f". The {plural(len(rows), 'skill')} worth most and least, each on the build where it is strongest"
    figure = new_figure(title, 1.9 + 0.22 * len(rows))
    banned, *swapped = figure.subplots(1, 1 + has_rivals, sharey=True, squeeze=False)[0]
    looks = [_LOOKS[row["verdict"]] for row in rows]
    difference_dots(banned, rows, ("delta", "low", "high"), looks)
    banned.axvspan(0, WEAK_WORTH, color=BAND, zorder=0)
    banned.set_yticks(range(len(rows)), [f"{label(row['skill'])} ({label(row['character'], 14)})" for row in rows])
    banned.set_title("Lost if it is banned (shaded: weak)", loc="left")
    if has_rivals:
        difference_dots(swapped[0], rows, ("lead", "lead_low", "lead_high"), looks)
        swapped[0].axvline(OVERPOWERED_LEAD, color=BLUE, lw=1, ls="--")
        swapped[0].set_title("Lead over the best other use of its point", loc="left")
    else:
        banned.axvline(LARGE_WORTH, color=BLUE, lw=1, ls="--")
    for axes in (banned, *swapped):
        axes.set_xlabel("points of win rate, with 95% intervals")
    shown = [verdict for verdict in _LOOKS if any(row["verdict"] == verdict for row in rows)]
    marks = [Line2D([], [], color=_LOOKS[each][0], marker=_LOOKS[each][1], ms=5, ls="") for each in shown]
    figure.legend(marks, shown, loc="outside lower center", ncols=len(shown), frameon=False, columnspacing=1)
    return figure


@styled
def _feats(result: Result) -> Figure:
    rows = [row for row in result.rows("feats") if row["delta"] is not None][:_MOST_FEATS]
    title = (
        f"{label(rows[0]['feat'], 40)} adds most to the chance of success" if rows else "No build can take these feats"
    )
    figure = new_figure(title, 1.3 + 0.25 * len(rows))
    axes = figure.subplots()
    axes.barh(range(len(rows)), [row["delta"] * 100 for row in rows], 0.66, color=BLUE)
    axes.plot([row["most"] * 100 for row in rows], range(len(rows)), "D", color=ORANGE, ms=4)
    label_rows(axes, [label(row["feat"], 30) for row in rows])
    axes.set_xlabel("points gained where it applies, exactly. Bar: the mean. Diamond: the most.")
    return figure
