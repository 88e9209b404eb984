"""What `sim weights` says of each weapon and piece of armor that it tried."""

from sim.result import Result, Verdict
from sim.studies.common.estimates import points_in

_SECTIONS = {"weapon": "weapons", "armor": "armor"}


def verdicts(result: Result) -> list[Verdict]:
    who, found = result.meta["character"], []
    for row in (row for row in result.rows("weights") if row["gear"] and row["delta"] is not None):
        word = f"{100 * row['delta']:+.0f} {'without it' if row['name'] == 'no ' + row['gear'] else 'for ' + who}"
        detail = f"For {who}, the change '{row['change']}' is worth {points_in(row)} of win rate."
        found.append(Verdict(_SECTIONS[row["kind"]], row["gear"], word, detail))
    return found
