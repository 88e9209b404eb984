"""Draws the differences between two versions of a game, for `compare`, `check` and `rulings`."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sim.output.drawing import BAND, BLUE, MUTED, ORANGE, label, new_figure, styled
from sim.output.marks import difference_dots
from sim.result import Result, Row
from sim.studies.common.comparison.changes import NOT_EXERCISED
from sim.studies.common.comparison.metrics import metric_words

_MOST_ROWS = 24


def verdict_dots(axes: Axes, rows: list[Row], names: list[str], highlighted: str, good: int = 1) -> None:
    """A dot for each difference: in colour if its verdict is the `highlighted` one, and otherwise grey.

    Blue is for the direction that is `good` for the party, 1 or -1, and orange for the other.
    """
    colours = [MUTED if row["verdict"] != highlighted else BLUE if good * row["delta"] > 0 else ORANGE for row in rows]
    difference_dots(axes, rows, ("delta", "low", "high"), [(colour, "o") for colour in colours])
    axes.set_yticks(range(len(rows)), names)


@styled
def changes_chart(result: Result, highlighted: str, legend: str) -> Figure | None:
    """The largest changes in win rate, and beside them the same scenarios' changes in health lost."""
    rows, tolerance = result.rows("changes"), result.meta["tolerance"]
    wins = sorted((row for row in rows if row["metric"] == "win_rate"), key=lambda row: -abs(row["delta"]))
    if not wins:
        return None
    moved = [row for row in wins if (row["verdict"] != NOT_EXERCISED and row["low"] < row["high"]) or row["delta"]]
    shown = sorted(moved[:_MOST_ROWS] or wins[:1], key=lambda row: -row["delta"])
    health = {row["scenario"]: row for row in rows if row["metric"] == "health_lost"}
    title = result.meta["findings"][0].split(". ")[0].rstrip(".")
    title += f". The {len(shown)} largest moves in win rate" if len(moved) > len(shown) else ""
    figure = new_figure(title, 1.7 + 0.24 * len(shown))
    left, right = figure.subplots(1, 2, sharey=True)
    names = [label(row["scenario"], 34) for row in shown]
    for axes, good, own, words in (
        (left, 1, shown, " or ".join(sorted({metric_words("win_rate", row["kind"]) for row in shown}, reverse=True))),
        (right, -1, [health[row["scenario"]] for row in shown], "health lost"),
    ):
        verdict_dots(axes, own, names, highlighted, good)
        axes.axvspan(-tolerance, tolerance, color=BAND, zorder=0)
        axes.set_title(f"The party's {words}", loc="left")
    caption = f"change in points, with 95% intervals. {legend}"
    duels = " In a duel, the party is the first named." * any(" v " in name for name in names)
    figure.supxlabel(f"{caption}\nBlue is good for the party, and orange is bad.{duels}", size=9, color=MUTED)
    return figure
