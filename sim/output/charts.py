"""Which chart a Result gets. The modules that draw are imported only when needed, as matplotlib is slow to load."""

from importlib import import_module
from typing import TYPE_CHECKING

from sim.result import Result

if TYPE_CHECKING:
    from matplotlib.figure import Figure

# Each command's module and function
CHARTS = {
    "odds": ("dice_charts", "odds"),
    "table": ("dice_charts", "table"),
    "show": ("fighter_charts", "sheet"),
    "replay": ("fighter_charts", "replay"),
    "fight": ("fight_charts", "fight"),
    "matrix": ("fight_charts", "matrix"),
    "builds": ("fight_charts", "strongest"),
    "baseline": ("fight_charts", "baseline"),
    "skills": ("worth_charts", "skills"),
    "weights": ("worth_charts", "weights"),
    "compare": ("tweak_charts", "compare"),
    "check": ("tweak_charts", "check"),
    "rulings": ("tweak_charts", "rulings"),
    "sweep": ("tuning_charts", "sweep"),
    "tune": ("tuning_charts", "tune"),
    "challenge": ("scene_charts", "challenge"),
    "adventure": ("scene_charts", "adventure"),
    "relationship": ("scene_charts", "relationship"),
}


def chart_of(result: Result) -> "Figure | None":
    """None for a Result that has no figures to draw, such as a list of warnings."""
    if result.meta["command"] not in CHARTS:
        return None
    module, function = (
        ("scene_charts", "feats") if "feats" in result and "values" not in result else CHARTS[result.meta["command"]]
    )
    figure: Figure | None = getattr(import_module(f"sim.output.{module}"), function)(result)
    return figure
