"""The chart of `sim check`."""

from matplotlib.figure import Figure

from sim.result import Result
from sim.studies.common.comparison.charts import changes_chart


def draw(result: Result) -> Figure | None:
    return changes_chart(result, "fail", "Shaded: within the tolerance. In colour: fails.")
