"""The style that all charts share. Each study draws its own, in `sim/studies/NAME/charts.py`.

A chart's title states its finding, and the colours are safe for the colour-blind.
"""

import io
import textwrap
import warnings
from collections.abc import Callable
from functools import wraps
from typing import Any, TypeVar, cast

import matplotlib
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.figure import Figure

from sim.common.wording import printable
from sim.result import Result

F = TypeVar("F", bound=Callable[..., Any])
WIDTH = 8.6  # inches
INK, MUTED, RULE, BAND = "#1d2433", "#5d6678", "#d9dde5", "#eef1f5"
BLUE, ORANGE = "#2166ac", "#c2571a"
SCALE = LinearSegmentedColormap.from_list("score", [ORANGE, "#f2bc8c", "#f7f6f2", "#9cc3e0", BLUE])
_STYLE: dict[Any, Any] = {
    "font.family": "sans-serif",
    "font.size": 10,
    "text.parse_math": False,  # a designer's name may have $ in it
    "text.color": INK,
    "axes.labelcolor": MUTED,
    "axes.edgecolor": RULE,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10.5,
    "xtick.color": MUTED,
    "ytick.color": MUTED,
    "ytick.labelcolor": INK,
    "svg.fonttype": "none",
    "svg.hashsalt": "balance-sim",
}


def styled(draw: F) -> F:
    @wraps(draw)
    def in_style(*args: Any, **options: Any) -> Any:
        with matplotlib.rc_context(_STYLE), warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Glyph")  # a browser draws the text with its own fonts
            return draw(*args, **options)

    return cast(F, in_style)


def new_figure(title: str, height: float, width: float = WIDTH) -> Figure:
    figure = Figure(figsize=(width, height))
    figure.set_layout_engine("constrained", wspace=0.06)
    figure.suptitle(textwrap.fill(printable(title), int(width * 10)), x=0.01, ha="left", size=11.5, weight="bold")
    return figure


def headline(result: Result) -> str:
    """The first sentence of the findings, for a chart's title."""
    return str(result.meta["findings"][0].partition(". ")[0].rstrip("."))


def label(name: str, most: int = 24) -> str:
    """The name, shortened in the middle if it has more than `most` characters."""
    return printable(name if len(name) <= most else f"{name[: most - 9]}…{name[-8:]}")


@styled
def render(figure: Figure, ending: str, transparent: bool = False) -> bytes:
    content = io.BytesIO()
    blank = dict.fromkeys(("Date", "Creator", "Format", "Type") if ending == "svg" else ())
    figure.savefig(content, format=ending, dpi=160, metadata=blank, transparent=transparent)
    if ending == "svg":  # matplotlib would let in characters that XML forbids
        return "\n".join(map(printable, content.getvalue().decode().split("\n"))).encode()
    return content.getvalue()
