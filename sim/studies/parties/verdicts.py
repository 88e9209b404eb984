"""What `sim parties` says of each build."""

from sim.result import Result, Verdict
from sim.studies.common.estimates import points_in


def verdicts(result: Result) -> list[Verdict]:
    return [
        Verdict(
            "characters",
            row["build"],
            f"{row['verdict']} in a party",
            f"At level {result.meta['level']}, its worth to a party is {points_in(row)} over an average build.",
            row["verdict"] not in ("fair", "inconclusive"),
            abs(row["delta"]),
        )
        for row in result.rows("members")
    ]
