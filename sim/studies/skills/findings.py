"""The sentences at the top of `sim skills`."""

from collections import Counter
from collections.abc import Mapping, Sequence

from sim.common.wording import listed, number, plural, points, some_of
from sim.game.game import Game
from sim.result import Row, Table
from sim.studies.common.ablation.experiment import StudiedBuild
from sim.studies.common.estimates import LIMITED, limit_notes, points_in
from sim.studies.skills.pairs import COMBO, SUBSTITUTES
from sim.studies.skills.worth import (
    FAIR,
    INCONCLUSIVE,
    LARGE_WORTH,
    NEVER_CHOSEN,
    NEVER_LEGAL,
    OVERPOWERED,
    OVERPOWERED_LEAD,
    STRONG,
    WEAK,
    WEAK_WORTH,
)

_MOST_LEADERS = 6
VERDICTS = (OVERPOWERED, STRONG, FAIR, WEAK, NEVER_CHOSEN, NEVER_LEGAL, INCONCLUSIVE)


def _on(row: Row) -> str:
    return f"{row['skill']} on {row['character']}"


def _members(pair: Row) -> list[str]:
    return [pair["skill"], pair["other"], *pair["more"]]


def _why_overpowered(row: Row) -> str:
    if row["equals"]:
        ordinary = (
            f"the best ordinary use of its point ({row['runner_up']})" if row["runner_up"] else "an unspent point"
        )
        equals, lead = some_of(row["equals"], 4), points_in(row, "runner_up_lead")
        return f"it beats {ordinary} by {lead}. That leaves out {equals}, as unusually strong too."
    if row["lead"] is None:
        return f"it is worth {points_in(row)}. The build has nothing else to learn, so that is the only measure."
    return f"it beats the best other use of its point ({row['alternative']}) by {points_in(row, 'lead')}."


def _if_early(row: Row) -> str:
    if not row["short"]:
        return ""
    return (
        f" That is at level {row['levels'][0]}, where the build is {plural(row['short'], 'point')} short of learning "
        "it, so try higher --levels too."
    )


def _overpowered(rows: list[Row], pairs: list[Row]) -> list[str]:
    findings = []
    stood_in = {(skill, row["character"]) for row in pairs if row["kind"] == SUBSTITUTES for skill in _members(row)}
    strong = [row for row in rows if row["verdict"] == OVERPOWERED]
    own = [row for row in strong if (row["skill"], row["character"]) not in stood_in or _stands_out(row)]
    own.sort(key=lambda row: -(row["runner_up_lead"] or row["lead"] or row["delta"]))
    skills = list(dict.fromkeys(row["skill"] for row in own))
    for skill in skills[:4]:
        top, *others = (row for row in own if row["skill"] == skill)
        also = f" It is overpowered on {some_of([row['character'] for row in others])} too." if others else ""
        findings.append(f"{_on(top)} is overpowered: {_why_overpowered(top)}{_if_early(top)}{also}")
    if skills[4:]:
        findings.append(f"Also overpowered: {some_of([_on(row) for row in own if row['skill'] in skills[4:]])}.")
    if masked := [_on(row) for row in strong if row not in own]:
        findings.append(
            f"Overpowered, though banning one alone costs little, as the build has a substitute: {some_of(masked)}."
        )
    return findings or ["No skill is clearly overpowered."]


def _leaned_on(rows: list[Row]) -> list[str]:
    """For a game without skill points, whose builds do not choose between their skills. `rows` has the best first."""
    own = [row for row in rows if row["taken"] and row["low"] > 0]
    best = {row["character"]: row for row in reversed(own)}
    leaders = [f"{_on(row)}, by {points_in(row)}" for row in own if best[row["character"]] is row]
    found = [f"The ban that costs each build most: {'; '.join(leaders[:_MOST_LEADERS])}."] if leaders else []
    strong, line = [row for row in rows if row["verdict"] == STRONG], f"clearly worth over {points(LARGE_WORTH)}"
    alone = [_on(row) for row in strong if row["low"] > LARGE_WORTH]
    found.append(f"Strong, which is {line}: {some_of(alone)}." if alone else f"No skill alone is {line}.")
    if masked := [_on(row) for row in strong if row["low"] <= LARGE_WORTH]:
        found.append(f"Strong together, though the build has a substitute if one is banned: {some_of(masked)}.")
    return [
        *found,
        "This game has no skill points, so no other skill could take the place of one, and none is called "
        "overpowered. To see whether a whole build is too strong, run sim parties, or sim matrix for duels.",
    ]


def _stands_out(row: Row) -> bool:
    return bool(row["equals"] or min(row["low"], row["lead_low"] if row["alternative"] else 1) > OVERPOWERED_LEAD)


def _doubtful(rows: list[Row], pairs: list[Row]) -> list[str]:
    """Strong skills that are not called overpowered."""
    found = []
    halves = {(row[key], row["character"]) for row in pairs if row["kind"] == COMBO for key in ("skill", "other")}
    rivalled = [row for row in rows if row["lead"] is not None and row["verdict"] != OVERPOWERED]
    rivalled = [
        row for row in rivalled if (row["skill"], row["character"]) not in halves or row["lead"] < OVERPOWERED_LEAD
    ]
    if staples := [_on(row) for row in rivalled if row["equals"]]:
        found.append(
            f"Strong, but probably needed: {some_of(staples, 6)}. Each does far more than an ordinary skill, but does "
            "not make its build clearly stronger than the builds that have no such skill."
        )
    rivalled = [row for row in rivalled if not row["equals"]]
    if near := [
        row for row in rivalled if row["verdict"] == INCONCLUSIVE and min(row["lead"], row["delta"]) > OVERPOWERED_LEAD
    ]:
        leads = [f"{_on(row)} leads by {points_in(row, 'lead')}" for row in sorted(near, key=lambda row: -row["lead"])]
        found.append(f"Perhaps overpowered, but these fights cannot settle it: {some_of(leads, 3)}.")
    return found


def _pair(row: Row) -> str:
    kind = "are a combo" if row["kind"] == COMBO else "stand in for each other"
    both = "them all" if row["more"] else "both"
    first, second = (number(row[key] * 100, 1) for key in ("first", "second"))
    text = (
        f"{listed(_members(row))} on {row['character']} {kind}: banning {both} costs {points_in(row)}, "
        f"against {first} for {row['skill']} alone and {second} for {row['other']}."
    )
    if row["lead"] is not None:
        text += f" Their lead over {listed(row['alternatives'])} is {points_in(row, 'lead')}."
    return text


def must_haves(additions: Mapping[StudiedBuild, Sequence[str]]) -> list[str]:
    """Names a skill if most of the builds that lack it would gain more from it than from any other."""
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


def findings(
    game: Game, tables: Mapping[str, Table], warnings: list[str], favourites: list[str], second: str | None
) -> list[str]:
    rows, pairs = tables["values"].rows, tables["pairs"].rows
    found = warnings + (_overpowered(rows, pairs) if game.has_skill_points else _leaned_on(rows))
    found += _doubtful(rows, pairs) + favourites
    strong = {_on(row) for row in rows if row["verdict"] == OVERPOWERED}
    levelled = {_on(row) for row in rows if len(row["levels"]) > 1}
    places = [(row, f"at level {row['level']}") for row in tables["by_level"].rows if _on(row) in levelled]
    places += [(row, f"against {row['setting']}") for row in tables["by_foes"].rows]
    # There are many of these to look at, so the whole interval has to be well clear.
    peaks = [
        (row, place)
        for row, place in places
        if min(row["lead_low"] or 0, row["low"]) > 1.5 * OVERPOWERED_LEAD and _on(row) not in strong
    ]
    if peaks := sorted(peaks, key=lambda peak: -peak[0]["lead"]):
        found.append(f"Very strong in one place: {some_of([f'{_on(row)} {place}' for row, place in peaks], 4)}.")
    for kind in (COMBO, SUBSTITUTES):
        found += [_pair(row) for row in pairs if row["kind"] == kind][:2]
    if weak := _everywhere(rows, WEAK, NEVER_CHOSEN, NEVER_LEGAL):
        found.append(f"Worth less than {points(WEAK_WORTH)} on every build tried: {some_of(weak)}.")
    if idle := _everywhere(rows, NEVER_CHOSEN, NEVER_LEGAL):
        found.append(
            f"Legal but never chosen: {some_of(idle)}. The agent saw no use, which does not prove that there is none."
        )
    if barred := _everywhere(rows, NEVER_LEGAL):
        causes = listed(["cost", *["time"] * game.has_seconds, "range", "trigger"])
        choosy = any(game.data.skills[name].usable_if != "1" for name in barred)
        foes = " If its usable_if needs a certain kind of foe, name one with --foes." * choosy
        found.append(f"Never legal in these fights: {some_of(barred)}. Check the {causes}.{foes}")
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
    unclear = [row for row in rows if row["verdict"] == INCONCLUSIVE and row["high"] > 0 and not row["equals"]]
    vague = any(row["high"] - row["low"] > 0.02 and not row[LIMITED] for row in unclear)
    found += limit_notes([_on(row) for row in unclear if row[LIMITED]])
    more = " Name a skill, or add --precision 1%, to settle more." if vague and not warnings else ""
    return [*found, f"Of {plural(len(rows), 'pairing')} of a skill and a build: {tally}.{more}"]
