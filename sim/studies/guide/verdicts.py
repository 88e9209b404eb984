"""What `sim guide` says of each monster."""

from sim.result import Result, Verdict


def verdicts(result: Result) -> list[Verdict]:
    return [
        Verdict("characters", row["monster"], word, f"It counts as {word} in the encounter guide.")
        for row in result.rows("monsters")
        if row["points"] is not None and (word := f"{row['points']:,.0f} points")
    ]
