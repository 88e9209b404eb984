"""What `sim matrix` says of each build."""

from sim.result import Result, Verdict
from sim.studies.common.verdicts import on_standings


def verdicts(result: Result) -> list[Verdict]:
    """A matrix of only some builds, or from another distance or by another agent, gives none."""
    return on_standings(result.rows("standings")) if result.meta["is_usual"] else []
