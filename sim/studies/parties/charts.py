"""The chart of `sim parties`: each build's worth, in all and against each kind of opposition."""

from matplotlib.figure import Figure

from sim.output.drawing import BAND, BLUE, INK, ORANGE, label, new_figure, styled
from sim.output.marks import difference_dots
from sim.result import Result
from sim.studies.parties.tables import FAIR_WORTH

_PANELS = {"delta": "In all", "horde": "Against a horde", "even": "Against an even group", "boss": "Against a boss"}


@styled
def draw(result: Result) -> Figure:
    rows = result.rows("members")
    panels = [key for key in _PANELS if rows[0][key] is not None]
    figure = new_figure(
        f"{result.meta['title']}: what each build is worth, over an average build", 1.5 + 0.3 * len(rows)
    )
    grid = figure.subplots(1, len(panels), sharex=True, sharey=True)
    for key, axes in zip(panels, grid, strict=True):
        low, high = ("low", "high") if key == "delta" else (f"{key}_low", f"{key}_high")
        colours = [BLUE if row[low] > FAIR_WORTH else ORANGE if row[high] < -FAIR_WORTH else INK for row in rows]
        axes.axvspan(-FAIR_WORTH, FAIR_WORTH, color=BAND, zorder=0)
        difference_dots(axes, rows, (key, low, high), [(colour, "o") for colour in colours])
        axes.set_title(_PANELS[key], loc="left")
    grid[0].set_yticks(range(len(rows)), [label(row["build"]) for row in rows])
    figure.supxlabel(f"points of win rate, with 95% intervals. The band is ±{100 * FAIR_WORTH:g} points.", size=10)
    return figure
