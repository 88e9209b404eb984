"""The verdicts on builds and encounters, which a study and the lab's own figures both give."""

from collections.abc import Sequence

from sim.common.wording import rough_percent
from sim.result import Row, Verdict
from sim.studies.common.estimates import FAIR_SCORES, rate_in

NOTABLE_TIMEOUTS = 0.01  # a share of fights


def is_uneven(standing: Row) -> bool:
    return bool(standing["low"] > FAIR_SCORES[1] or standing["high"] < FAIR_SCORES[0])


def on_standings(standings: Sequence[Row]) -> list[Verdict]:
    """Each build is judged at the level where it is furthest from even. The rows are as `matrix` gives them."""
    found = []
    for build in dict.fromkeys(row["build"] for row in standings):
        own = (row for row in standings if row["build"] == build)
        row = max(own, key=lambda row: (is_uneven(row), abs(row["rate"] - 0.5)))
        word = f"{rough_percent(row['rate'])} in duels"
        detail = f"It scores {rate_in(row)} in duels at level {row['level']}, which is its furthest from even."
        remedy = ("tune", f"{build}@{row['level']}", "--partial") if is_uneven(row) else ()
        found.append(Verdict("characters", build, word, detail, is_uneven(row), abs(row["rate"] - 0.5), remedy))
    return found


def on_encounter(name: str, wins: Row, timeout_rate: float) -> Verdict:
    detail = f"The party wins {rate_in(wins)}."
    if timeout_rate >= NOTABLE_TIMEOUTS:
        stuck = f"{rough_percent(timeout_rate)} time out"
        return Verdict("encounters", name, stuck, f"{detail} Of all its fights, {stuck}.", True, timeout_rate)
    return Verdict("encounters", name, f"{rough_percent(wins['rate'])} won", detail)
