"""The tables and findings of a matrix's ratings, dominated builds and cycles."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Sequence
from itertools import combinations

from sim.common.wording import listed, percent, plural, rough_percent, some_of
from sim.game.characters import Sheet
from sim.result import Column, Row, Table
from sim.studies.common.estimates import BOUNDS, FAIR_SCORES, rate_in
from sim.studies.matrix.ratings import BAD_MATCHUP, Duels, cycles, dominated, joint_z, ratings, unbeaten

TWO_AGENTS = (
    "The two sides have different agents. Ratings, dominated builds, cycles and bad matchups average each pair's two "
    "duels, so that each build is played by each agent half the time."
)
_MOST_NAMED, _MOST_CYCLES_SHOWN = 5, 5
_SWING = 0.1  # the least change in a score, from one level to another, that is worth a finding


def rate_builds(levels: Sequence[Duels], sheets: Sequence[Sheet], seed: int) -> tuple[dict[str, Table], list[str]]:
    z, played = joint_z(levels), [duels.level for duels in levels]
    rated = [row for duels in levels for row in ratings(duels, seed, _originals(sheets, duels.level))]
    dominated_rows = [row for duels in levels for row in dominated(duels, z)]
    cycles_by_level = [cycles(duels, z) for duels in levels]
    every_cycle = [row for rows in cycles_by_level for row in rows]
    shown_cycles = [row for rows in cycles_by_level for row in rows[:_MOST_CYCLES_SHOWN]]
    level, build = Column("level", "Level", "count"), Column("build", "Build")
    tables = {
        "ratings": Table.of(
            "Rating: the score in duels against the strongest mix of builds, where 50% is the most",
            rated,
            level,
            build,
            Column("rate", "Rating (95% interval)", "rate", BOUNDS),
        ),
        "dominated": Table.of(
            "Builds that are dominated in duels",
            dominated_rows,
            level,
            build,
            Column("by", "Dominated by"),
            Column("rate", "Score against the first", "rate", BOUNDS),
        ),
        "cycles": Table.of(
            "Cycles" + (f": the {_MOST_CYCLES_SHOWN} clearest of each level" if shown_cycles != every_cycle else ""),
            every_cycle,
            level,
            Column("cycle", "Cycle"),
            Column("closest", "Closest duel"),
            Column("rate", "Its score", "rate", BOUNDS),
            only=shown_cycles,
        ),
    }
    # An empty table has the same columns as a full one.
    tables["ratings"].names = ["level", "build", "rate", *BOUNDS, "weight"]
    tables["cycles"].names = ["level", "builds", "cycle", "closest", "rate", *BOUNDS]
    count = len(levels[0].builds)
    findings = list(_on_unbeaten([row for duels in levels for row in unbeaten(duels, z)], played, count))
    if count > 2:  # with two, these would only repeat who wins
        findings += [
            *_on_ratings(rated, played),
            *_on_dominated(dominated_rows, played),
            _on_cycles(every_cycle, played),
        ]
    return tables, findings


def _originals(sheets: Sequence[Sheet], level: int) -> dict[str, str]:
    """Maps each build to the first one that differs from it only in name, at this level. Copies are rated as one."""
    firsts: dict[str, str] = {}
    originals = {}
    for sheet in sheets:
        if sheet.level == level:
            rest = sheet.character.model_dump(
                exclude={"notes", "level", "growth", "skills", "allowed", *sheet.attributes}
            )
            key = repr((sheet.attributes, sheet.learning.known, sorted(rest.items())))
            originals[sheet.name] = firsts.setdefault(key, sheet.name)
    return originals


def at_levels(levels: Iterable[int], played: Sequence[int]) -> str:
    """As in "at levels 1 to 3 and 5"."""
    found = sorted(set(levels))
    if len(found) == 1:
        return f"at level {found[0]}"
    if found == list(played):
        return "at every level played"
    runs: list[list[int]] = []
    for level in found:
        if runs and runs[-1][-1] == level - 1:
            runs[-1].append(level)
        else:
            runs.append([level])
    parts = [[f"{run[0]} to {run[-1]}"] if len(run) > 2 else list(map(str, run)) for run in runs]
    return f"at levels {listed([text for part in parts for text in part])}"


def _grouped(rows: Iterable[Row], key: Callable[[Row], Hashable] = lambda row: row["build"]) -> list[list[Row]]:
    """The largest group first."""
    groups: dict[Hashable, list[Row]] = {}
    for row in rows:
        groups.setdefault(key(row), []).append(row)
    return sorted(groups.values(), key=lambda group: -len(group))


def _when(rows: Iterable[Row], played: list[int]) -> str:
    return at_levels((row["level"] for row in rows), played)


def _who_and_when(rows: Iterable[Row], played: list[int]) -> str:
    names: dict[str, list[str]] = {}
    for group in _grouped(rows):
        names.setdefault(_when(group, played), []).append(group[0]["build"])
    parts = [f"{some_of(builds, _MOST_NAMED)} {when}" for when, builds in names.items()]
    more = sum(map(len, list(names.values())[_MOST_NAMED:]))
    return "; ".join(parts[:_MOST_NAMED] + [f"and {more} more at some levels"] * bool(more))


def _on_unbeaten(rows: list[Row], played: list[int], count: int) -> Iterator[str]:
    for group in _grouped(row for row in rows if row["beats_all"]):
        worst = min(group, key=lambda row: row["rate"])
        against = worst["foes"] + f" at level {worst['level']}" * (len(group) > 1)
        claim = f"{worst['build']} has no bad matchup {_when(group, played)}: it beats every other build in duels."
        yield claim + f" Its closest duel is against {against}, at {rate_in(worst)}." * (count > 2)
    if even := [row for row in rows if not row["beats_all"]]:
        floor = percent(BAD_MATCHUP, 0)
        yield f"No bad matchup in duels, with clearly {floor} or more in each: {_who_and_when(even, played)}."


def _on_ratings(rows: list[Row], played: list[int]) -> Iterator[str]:
    start, floor = "In duels against the strongest mix of builds, where 50% is the most,", percent(FAIR_SCORES[0], 0)
    lowest = min(rows, key=lambda row: row["rate"])
    end = f"The lowest is {lowest['build']} at level {lowest['level']}, with {rate_in(lowest)}."
    if weak := [row for row in sorted(rows, key=lambda row: row["rate"]) if row["high"] < FAIR_SCORES[0]]:
        yield f"{start} these rate clearly below {floor}: {_who_and_when(weak, played)}. {end}"
    elif all(row["low"] >= FAIR_SCORES[0] for row in rows):
        yield f"{start} every build rates {floor} or more."
    else:
        yield f"{start} no build rates clearly below {floor}, but the intervals cannot rule it out."


def _on_dominated(rows: list[Row], played: list[int]) -> Iterator[str]:
    if not rows:
        yield "No build is clearly dominated in duels: beaten by another that does as well against all the rest."
        return
    pairs = _grouped(
        (row | {"by": better} for row in rows for better in row["by"]), lambda row: (row["build"], row["by"])
    )
    clearest: dict[str, str] = {}
    for group in pairs:
        clearest.setdefault(group[0]["build"], f"{group[0]['build']} by {group[0]['by']} {_when(group, played)}")
    named = list(clearest.values())[: _MOST_NAMED + 1]
    count = f"{plural(len(clearest), 'build')} {'is' if len(clearest) == 1 else 'are'} clearly dominated in duels"
    lead = ". Among them:" if len(named) < len(clearest) else ":"
    yield f"{count}, so that another wins their duel and does as well against all the rest{lead} {'; '.join(named)}."


def _on_cycles(rows: list[Row], played: list[int]) -> str:
    if not rows:
        return "There is no clear cycle, in which A beats B, B beats C and C beats A."
    groups = _grouped(sorted(rows, key=lambda row: -row["rate"]), lambda row: tuple(row["builds"]))
    first, *others = groups[0][0]["builds"]
    chain = f"{first} beats {', which beats '.join([*others, first])}"
    lead = "There is one clear cycle," if len(groups) == 1 else f"There are {len(groups):,} clear cycles. One is"
    closest = min(groups[0], key=lambda row: row["rate"])
    return f"{lead} {_when(groups[0], played)}: {chain}. Its closest duel scores {rate_in(closest)}."


def swing_findings(standings: list[Row]) -> list[str]:
    """The build whose standing moves most between two levels, if it clearly moves far."""
    pairs = [pair for group in _grouped(standings) for pair in combinations(group, 2)]

    def gap(pair: tuple[Row, Row]) -> float:
        return float(max(pair[0]["low"] - pair[1]["high"], pair[1]["low"] - pair[0]["high"]))

    if not pairs or gap(widest := max(pairs, key=gap)) <= _SWING:
        return []
    early, late = (f"{rough_percent(row['rate'])} at level {row['level']}" for row in widest)
    return [f"Level matters most to {widest[0]['build']}, whose score in duels goes from {early} to {late}."]
