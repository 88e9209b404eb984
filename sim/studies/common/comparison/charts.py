"""Charts of what a tweak or another ruling changes."""

from matplotlib.axes import Axes
from matplotlib.figure import Figure

from sim.output.drawing import BAND, BLUE, MUTED, ORANGE, label, new_figure, styled
from sim.output.worth_charts import differences
from sim.result import Result, Row
from sim.studies.common.comparison.changes import CHANGED, NOT_EXERCISED
from sim.studies.common.comparison.metrics import metric_words
from sim.studies.rulings.study import MATTERS

_MOST_ROWS = 24
_KEYS = ("delta", "low", "high")


def _bars(axes: Axes, rows: list[Row], names: list[str], clear: str) -> None:
    colours = [MUTED if row["verdict"] != clear else BLUE if row["delta"] > 0 else ORANGE for row in rows]
    differences(axes, rows, _KEYS, [(colour, "o") for colour in colours])
    axes.set_yticks(range(len(rows)), names)


def compare(result: Result) -> Figure | None:
    return _changes(result, CHANGED, "Shaded: negligible. In colour: changed.")


def check(result: Result) -> Figure | None:
    return _changes(result, "fail", "Shaded: within the tolerance. In colour: fails.")


@styled
def _changes(result: Result, clear: str, key: str) -> Figure | None:
    rows, tolerance = result.rows("changes"), result.meta["tolerance"]
    wins = sorted((row for row in rows if row["metric"] == "win_rate"), key=lambda row: -abs(row["delta"]))
    if not wins:
        return None
    moved = [row for row in wins if (row["verdict"] != NOT_EXERCISED and row["low"] < row["high"]) or row["delta"]]
    shown = sorted(moved[:_MOST_ROWS] or wins[:1], key=lambda row: -row["delta"])
    health = {row["scenario"]: row for row in rows if row["metric"] == "health_lost"}
    title = result.meta["findings"][0].split(". ")[0].rstrip(".")
    title += f". The {len(shown)} largest moves in win rate" if len(moved) > len(shown) else ""
    figure = new_figure(title, 8.6, 1.7 + 0.24 * len(shown))
    left, right = figure.subplots(1, 2, sharey=True)
    names = [label(row["scenario"], 34) for row in shown]
    for axes, own, words in (
        (left, shown, " or ".join(sorted({metric_words("win_rate", row["kind"]) for row in shown}, reverse=True))),
        (right, [health[row["scenario"]] for row in shown], "health lost"),
    ):
        _bars(axes, own, names, clear)
        axes.axvspan(-tolerance, tolerance, color=BAND, zorder=0)
        axes.set_title(f"The party's {words}", loc="left")
    caption = f"change in points, with 95% intervals. {key}"
    duels = " In a duel, the party is the first named." * any(" v " in name for name in names)
    figure.supxlabel(caption + duels, size=9, color=MUTED)
    return figure


@styled
def rulings(result: Result) -> Figure:
    rows = [row for row in result.rows("rulings") if row["scenario"]][:_MOST_ROWS]
    top = [row["assumption"] for row in rows if row["verdict"] == MATTERS]
    title = f"The assumption that moves the results most is {label(top[0])}" if top else "No assumption clearly matters"
    figure = new_figure(title, 8.6, 1.5 + 0.26 * len(rows))
    axes = figure.subplots()
    if not rows:
        axes.set_axis_off()
        axes.text(0.5, 0.5, "No alternative changed any fight that was played.", ha="center", color=MUTED)
        return figure
    several = len({row["scenario"] for row in result.rows("shifts")}) > 1
    names = [
        f"{label(row['assumption'])} = {label(str(row['alternative']), 28)}"
        + f", in {label(row['scenario'])}" * several
        for row in rows
    ]
    _bars(axes, rows, names, MATTERS)
    caption = f"the {'largest ' * several}shift in win rate, in points, with its 95% interval."
    figure.supxlabel(caption + " In colour: it matters." * bool(top), size=10, color=MUTED)
    return figure
