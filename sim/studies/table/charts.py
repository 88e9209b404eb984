"""The chart of `sim table`: the first table, or the one that `--table` names."""

from matplotlib.figure import Figure

from sim.result import Result
from sim.studies.common.probabilities.charts import grid_chart


def draw(result: Result) -> Figure:
    return grid_chart(next(iter(result.contents.values())))
