"""What `sim matrix` says of each build."""

from sim.result import Result, Verdict
from sim.studies.common.verdicts import on_standings


def verdicts(result: Result) -> list[Verdict]:
    return on_standings(result.rows("standings"))
