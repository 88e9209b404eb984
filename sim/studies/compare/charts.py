"""The chart of `sim compare`."""

from matplotlib.figure import Figure

from sim.result import Result
from sim.studies.common.comparison.changes import CHANGED
from sim.studies.common.comparison.charts import changes_chart


def draw(result: Result) -> Figure | None:
    return changes_chart(result, CHANGED, "Shaded: negligible. In colour: changed.")
