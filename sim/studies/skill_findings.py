"""The few things to look at first in a study of skills."""

from collections import Counter
from collections.abc import Mapping, Sequence

from sim.result import Row, Table
from sim.studies.bench import Station
from sim.studies.fight_tables import BOUNDS
from sim.studies.skill_pairs import COMBO, SUBSTITUTES
from sim.studies.skill_worth import (
    FAIR,
    INCONCLUSIVE,
    NEVER_CHOSEN,
    NEVER_LEGAL,
    OVERPOWERED,
    SLIGHT,
    STRONG,
    WEAK,
)
from sim.wording import listed, plural, points, points_with_bounds, some_of

VERDICTS = (OVERPOWERED, FAIR, WEAK, NEVER_CHOSEN, NEVER_LEGAL, INCONCLUSIVE)


def _on(row: Row) -> str:
    return f"{row['skill']} on {row['character']}"


def _shown(row: Row, name: str) -> str:
    keys = (name, *BOUNDS) if name == "delta" else (name, f"{name}_low", f"{name}_high")
    return points_with_bounds(*(row[key] for key in keys))


def _overpowered(rows: list[Row], pairs: list[Row]) -> list[str]:
    findings = []
    stood_in = {
        (row[key], row["character"]) for row in pairs if row["kind"] == SUBSTITUTES for key in ("skill", "other")
    }
    strong = [row for row in rows if row["verdict"] == OVERPOWERED]
    own = [row for row in strong if (row["skill"], row["character"]) not in stood_in or row["low"] > STRONG]
    own.sort(key=lambda row: -(row["delta"] if row["lead"] is None else row["lead"]))
    skills = list(dict.fromkeys(row["skill"] for row in own))
    for skill in skills[:4]:
        top, *others = (row for row in own if row["skill"] == skill)
        if top["lead"] is None:
            text = f"{_on(top)} is overpowered: it is worth {_shown(top, 'delta')}, and its point has no other use."
        else:
            rival = f"the best other use of its point ({top['alternative']})"
            text = f"{_on(top)} is overpowered: it beats {rival} by {_shown(top, 'lead')}."
        findings.append(text + (f" So it is on {listed([row['character'] for row in others])}." if others else ""))
    if skills[4:]:
        findings.append(f"Also overpowered: {some_of([_on(row) for row in own if row['skill'] in skills[4:]])}.")
    if masked := [_on(row) for row in strong if row not in own]:
        findings.append(f"Overpowered, though a stand-in hides it: {some_of(masked)}.")
    if not strong:
        findings.append(f"No skill clearly beats the best other use of its point by more than {points(STRONG)}.")
    return findings


def _doubtful(rows: list[Row]) -> list[str]:
    """Two overpowered skills can each be the other's best alternative, and both pass as fair."""
    found = []
    rivalled = [row for row in rows if row["lead"] is not None and row["verdict"] != OVERPOWERED]
    if near := [row for row in rivalled if row["verdict"] == INCONCLUSIVE and min(row["lead"], row["delta"]) > STRONG]:
        leads = [f"{_on(row)} leads by {_shown(row, 'lead')}" for row in sorted(near, key=lambda row: -row["lead"])]
        found.append(f"Perhaps overpowered, but too near the line to say: {some_of(leads, 3)}.")
    if large := [row for row in rivalled if row["low"] > 2 * STRONG and row not in near]:
        kept = [f"{_on(row)} ({row['alternative']})" for row in large]
        found.append(
            f"Worth over {points(2 * STRONG)}, and not called overpowered only because another skill is about as "
            f"good: {some_of(kept, 4)}. Both may be too strong."
        )
    return found


def must_haves(additions: Mapping[Station, Sequence[str]]) -> list[str]:
    """A skill that most builds without it would take first."""
    contested = [ranking for ranking in additions.values() if len(ranking) > 2]
    found = []
    for skill, wins in Counter(ranking[0] for ranking in contested).most_common(2):
        open_to = sum(skill in ranking for ranking in contested)
        if wins >= 3 and 2 * wins > open_to:
            found.append(
                f"{skill} is the best use of a spare point for {wins} of the {open_to} builds that could add it, "
                "counting each level."
            )
    return found


def _everywhere(rows: list[Row], *verdicts: str) -> list[str]:
    """The skills that get the first of these verdicts on some build, and one of them on every build."""
    spoiled = {row["skill"] for row in rows if row["verdict"] not in verdicts}
    return list(
        dict.fromkeys(row["skill"] for row in rows if row["verdict"] == verdicts[0] and row["skill"] not in spoiled)
    )


def findings(tables: Mapping[str, Table], favourites: list[str], second: str | None) -> list[str]:
    rows, pairs = tables["values"].rows, tables["pairs"].rows
    found = _overpowered(rows, pairs) + _doubtful(rows) + favourites
    strong = {_on(row) for row in rows if row["verdict"] == OVERPOWERED}
    places = [(row, f"at level {row['level']}") for row in tables["by_level"].rows]
    places += [(row, f"against {row['setting']}") for row in tables["by_foes"].rows]
    # There are many of these to look at, so the whole interval has to be well clear.
    peaks = [(row, place) for row, place in places if (row["lead_low"] or 0) > 1.5 * STRONG and _on(row) not in strong]
    if peaks := sorted(peaks, key=lambda peak: -peak[0]["lead"]):
        found.append(f"Very strong in one place: {some_of([f'{_on(row)} {place}' for row, place in peaks], 4)}.")
    for kind in (COMBO, SUBSTITUTES):
        for row in [row for row in pairs if row["kind"] == kind][:2]:
            two, both = f"{row['skill']} and {row['other']} on {row['character']}", _shown(row, "delta")
            if kind == COMBO:
                found.append(f"{two} are a combo: banning either costs most of the {both} that banning both does.")
            else:
                found.append(f"{two} stand in for each other: banning one costs little, and both {both}.")
    if weak := _everywhere(rows, WEAK, NEVER_CHOSEN, NEVER_LEGAL):
        found.append(f"Worth less than {points(SLIGHT)} on every build tried: {some_of(weak)}.")
    if idle := _everywhere(rows, NEVER_CHOSEN, NEVER_LEGAL):
        found.append(
            f"Legal but never chosen: {some_of(idle)}. The agent saw no use, which does not prove that there is none."
        )
    if barred := _everywhere(rows, NEVER_LEGAL):
        found.append(f"Never legal in these fights: {some_of(barred)}. Check the cost, time, range and trigger.")
    if misused := [_on(row) for row in rows if row["verdict"] == INCONCLUSIVE and row["high"] < 0]:
        found.append(
            f"The agent does better without {some_of(misused)}. That is a fault of its play, so there is no verdict."
        )
    if second:
        flipped = [_on(row) for row in rows if row["flips"]]
        found.append(
            f"Under the {second} agent, "
            + (f"the verdict flips for {some_of(flipped)}." if flipped else "no verdict clearly flips.")
        )
    counts = Counter(row["verdict"] for row in rows)
    tally = listed([f"{counts[verdict]} {verdict}" for verdict in VERDICTS if counts[verdict]])
    more = " Name a skill, or add --precision 1%, to settle more." if counts[INCONCLUSIVE] else ""
    return [*found, f"Of {plural(len(rows), 'pairing')} of a skill and a build: {tally}.{more}"]
