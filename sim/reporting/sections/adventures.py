"""For the page of adventures: which checks are trivial or impossible, and what a relationship is worth."""

from collections.abc import Sequence

from sim.challenges.relationships import STEPS
from sim.challenges.rolls import chances_at, totals_of
from sim.common.wording import some_of
from sim.game.adventure_steps import challengers
from sim.game.attempts import Adventurer, Attempt
from sim.game.characters import sheet_of
from sim.game.game import Game
from sim.game.player_options import player_builds
from sim.game.schema.challenges import SOCIAL
from sim.result import Column, Deferred, Presentation, Result, Row, Table
from sim.simulation.dice import Roller
from sim.studies.challenge.study import challenge
from sim.studies.common.metadata import describe
from sim.studies.common.probabilities.skill_check_tables import tasks_of
from sim.studies.common.probabilities.table_context import TableContext

_PRESENTATION = Presentation(chart=Deferred("sim.reporting.sections.charts:checks_by_level"))


def checks_by_level(game: Game, levels: Sequence[int]) -> Result:
    """The chance of one roll at each usual task and level, for the worst and the best build, feats included."""
    context, rows = TableContext(game, Roller(game.rules.advantage == "pooled", 1), {}), list[Row]()
    builds = {level: [Adventurer(sheet_of(game, name, level)) for name in player_builds(game)] for level in levels}
    for check in game.data.checks:
        attempts = {level: [Attempt(who, check) for who in builds[level]] for level in levels}
        for task, words in tasks_of(context, check).items():
            for level in levels:
                odds = [
                    chances_at(totals_of(each, each.advantage(**words)), each.number("dc", **words))[0]
                    for each in attempts[level]
                ]
                rows.append({"task": f"{check}: {task}", "level": level, "worst": min(odds), "best": max(odds)})
    findings, count = [], len(rows) // len(levels)
    for level, key, value, word in ((levels[0], "best", 0, "impossible"), (levels[-1], "worst", 1, "certain")):
        tasks = [row["task"].replace(": ", " (") + ")" for row in rows if row["level"] == level and row[key] == value]
        text = f"At level {level}, {len(tasks) or 'none'} of {count} usual tasks are {word} for every build."
        findings.append(text + (f" They are {some_of(tasks, 6)}." if tasks else ""))
    meta = describe(game, "Checks by level", ["table", "skill_checks"], levels=list(levels), findings=findings)
    columns = Column("worst", "The worst build", "chance"), Column("best", "The best", "chance")
    table = Table.of("One roll", rows, Column("task", "Task"), Column("level", "Level", "count"), *columns)
    return Result(meta, {"checks": table}, _PRESENTATION)


def relationship_worth(game: Game) -> Result:
    """Each social challenge's mean chance over the builds, at each relationship."""
    rows: list[Row] = []
    for name, entry in game.data.challenges.items():
        if game.data.checks[entry.check].kind in SOCIAL and challengers(game, name):
            found = {step: challenge(game, name, relationship=step).rows("characters") for step in STEPS}
            rows.append(
                {"challenge": name}
                | {step: sum(row["success"] for row in own) / len(own) for step, own in found.items()}
            )
    meta = describe(game, "What a relationship is worth", ["report"])
    if rows:
        up, down = (sum(row[step] - row["neutral"] for row in rows) / len(rows) * 100 for step in ("warm", "cold"))
        meta["findings"] = [
            f"A step warmer adds {up:.0f} points to a social challenge, and one colder costs {-down:.0f}."
        ]
    columns = [Column("challenge", "Challenge"), *(Column(step, step, "chance", places=0) for step in STEPS)]
    return Result(meta, {"challenges": Table.of("Mean chance of the builds, by relationship (exact)", rows, *columns)})
