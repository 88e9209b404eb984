"""What `sim fight` says of an encounter."""

from sim.result import Result, Verdict
from sim.studies.common.verdicts import on_encounter


def verdicts(result: Result) -> list[Verdict]:
    wins, *_, timeouts = result.rows("outcomes")
    name = result.meta["encounter"]
    return [on_encounter(name, wins, timeouts["rate"])] if name else []
