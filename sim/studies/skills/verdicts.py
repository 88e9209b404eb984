"""What `sim skills` says of each skill."""

from sim.result import Result, Verdict
from sim.studies.common.estimates import points_in
from sim.studies.skills.worth import NEVER_LEGAL, OVERPOWERED


def verdicts(result: Result) -> list[Verdict]:
    """A skill is judged on the build where it is overpowered, or else worth most."""
    rows, found = result.rows("values") if "values" in result else [], dict[str, Verdict]()
    for row in sorted(rows, key=lambda row: (row["verdict"] != OVERPOWERED, -row["delta"])):
        detail = f"Without it, {row['character']} loses {points_in(row)} of win rate."
        is_fault = row["verdict"] in (OVERPOWERED, NEVER_LEGAL)
        found.setdefault(row["skill"], Verdict("skills", row["skill"], row["verdict"], detail, is_fault, row["delta"]))
    return list(found.values())
