"""The game's encounters side by side, for the page of win rates."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from sim.common.wording import listed, percent, rough_percent
from sim.game.game import Game
from sim.reporting.problems import Fact
from sim.result import Column, Deferred, Presentation, Result, Row, Table
from sim.studies.common.comparison.targets import clearly_missed, goals_of
from sim.studies.common.estimates import BOUNDS, bounded, figure_in, rate_in
from sim.studies.common.metadata import describe
from sim.studies.fight.study import fight

_PRESENTATION = Presentation(chart=Deferred("sim.reporting.sections.charts:encounters"))
_SURE = 0.99  # a win rate above this is named in the findings
_DEADLY = 0.5  # and so is a chance above this that someone falls


def play_all(game: Game, **options: Any) -> dict[str, Result]:
    """The fights of each encounter, and of each target that names a party and foes of its own."""
    fights = {name: fight(game, name, **options) for name in game.data.encounters}
    for scenario in dict.fromkeys(goal.scenario for goal in goals_of(game)):
        if scenario.kind == "fight" and scenario.name not in fights:
            fights[scenario.name] = fight(game, scenario.party, scenario.foes, **options)
    return fights


def overview(game: Game, fights: Mapping[str, Result]) -> Result:
    """One row for each encounter, from the Result of its fights."""
    rows = []
    for name, result in fights.items():
        win, *_, timeout = result.rows("outcomes")
        rates = {key: win[key] for key in ("rate", *BOUNDS)}
        rows.append({"encounter": name, **rates, **result.rows("summary")[0], "timeout_rate": timeout["rate"]})
    meta = describe(game, "Encounters", ["report"])
    found, missed = _findings(rows), _missed_targets(game, rows)
    meta |= {"findings": found + missed, "lead": found[:1] + missed}
    meta["warnings"] = [warning for result in fights.values() for warning in result.meta["warnings"]]
    # A note that only one encounter has gets that encounter's name.
    notes = Counter(note for result in fights.values() for note in result.meta["notes"])
    for name, result in fights.items():
        own = [note for note in result.meta["notes"] if note not in meta["notes"] and "has no part" not in note]
        meta["notes"] += [note if notes[note] > 1 else f"In {name}: {note}" for note in own]
    columns = (
        Column("encounter", "Encounter"),
        Column("rate", "The party wins", "rate", BOUNDS),
        bounded("any_death", "Someone in it falls"),
        bounded("rounds", "Mean rounds", "number"),
        Column("timeout_rate", "Time out", "chance"),
    )
    return Result(
        meta,
        {"encounters": Table.of("Encounters, with 95% intervals", rows, *columns, row_name=("encounter",))},
        _PRESENTATION,
    )


def encounter_facts(encounters: Result) -> list[Fact]:
    if not (rows := encounters.rows("encounters")):
        return []
    hardest = min(rows, key=lambda row: row["rate"])
    detail = f"the party wins {rough_percent(hardest['rate'])}"
    return [Fact("Hardest encounter", hardest["encounter"], detail, (hardest["encounter"],))]


def _findings(rows: list[Row]) -> list[str]:
    if not rows:
        return []
    hardest = min(rows, key=lambda row: row["rate"])
    clear = len(rows) > 1 and all(row["low"] > hardest["high"] for row in rows if row is not hardest)
    wins = rate_in(hardest)
    subject = "The hardest encounter is" if clear else "No encounter is clearly harder than"
    subject = subject if len(rows) > 1 else "The only encounter is"
    findings = [f"{subject} {hardest['encounter']}: the party wins {wins} of its fights."]
    if sure := [row["encounter"] for row in rows if row["low"] > _SURE]:
        findings.append(f"The party wins {listed(sure)} more than {percent(_SURE, 0)} of the time.")
    if deadly := [row["encounter"] for row in rows if row["any_death_low"] > _DEADLY]:
        findings.append(f"Someone in the party falls more often than not in {listed(deadly)}.")
    if stuck := [
        f"{row['encounter']} ({rough_percent(row['timeout_rate'], 1)})" for row in rows if row["timeout_rate"] >= 0.01
    ]:
        findings.append(f"Fights time out in {listed(stuck)}, and a timeout is not a win.")
    return findings


def _missed_targets(game: Game, rows: list[Row]) -> list[str]:
    by_name = {row["encounter"]: row for row in rows}
    return clearly_missed(
        (goal, figure_in(by_name[goal.scenario.name], "rate" if goal.metric == "win_rate" else goal.metric))
        for goal in goals_of(game)
        if goal.scenario.kind == "fight" and goal.scenario.name in by_name
    )
