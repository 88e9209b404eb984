"""Finds the problems in the results of the report's studies, for its overview."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

from sim.common.wording import points
from sim.game.effect_summary import reached
from sim.game.game import Game
from sim.game.player_options import player_builds
from sim.game.schema.definition import Target
from sim.reporting.problems import Problem
from sim.result import Result, Row
from sim.simulation.scenarios import Scenario
from sim.studies.common.comparison.targets import MISSED, SCORE, WORTH, Goal, build_goals, goals_of
from sim.studies.common.estimates import FAIR_SCORES, figure_in, points_in, rate_in
from sim.studies.parties.tables import FAIR_WORTH
from sim.studies.skills.worth import OVERPOWERED, OVERPOWERED_LEAD

ONE_SIDED = 0.8  # a duel's score
_ONE_DUEL = 0.25  # how much the excess of one duel counts, beside that of a build against all the others
_TOO_DEADLY, _MANY_TIMEOUTS = 0.3, 0.05


def _build_goal(game: Game, build: str, level: int, **wanted: object) -> Goal:
    return next(build_goals(game, "", Target.model_validate({"builds": [build], "levels": [level], **wanted})))


def _if_missed(goal: Goal, figure: Sequence[float | None], headline: str, row: tuple[object, ...]) -> Iterator[Problem]:
    """A goal with a name is one of the designer's targets."""
    value, low, high = figure
    if value is None or low is None or high is None or goal.judge(low, high) != MISSED:
        return
    beyond = max(goal.least - value, value - goal.most)
    excess = beyond / (2 * max(1, goal.least)) if goal.metric == "rounds" else beyond
    distance = f"{beyond:.1f} rounds" if goal.metric == "rounds" else points(round(beyond, 2) or beyond)
    wanted = f"your target '{goal.name}'" if goal.name else "the even range"
    size = f"Its {goal.words} is {goal.shown(value, low, high)}, which is {distance} outside {wanted} of {goal.span}."
    yield Problem((goal.build or goal.scenario.name, goal.metric), headline, size, excess, row, goal, bool(goal.name))


def _goals_for(game: Game, build: str, level: int, metric: str, own: Sequence[Goal]) -> list[Goal]:
    """The designer's own targets for that figure, or else the usual range."""
    usual = {SCORE: FAIR_SCORES, WORTH: (-100 * FAIR_WORTH, 100 * FAIR_WORTH)}
    found = [goal for goal in own if (goal.build, goal.level, goal.metric) == (build, level, metric)]
    return found or [_build_goal(game, build, level, **{metric: usual[metric]})]


def of_duels(game: Game, matrix: Result) -> Iterator[Problem]:
    own = goals_of(game)
    for row in matrix.rows("standings"):
        build, level = row["build"], row["level"]
        for goal in _goals_for(game, build, level, SCORE, own):
            headline = f"{build} {'wins' if row['rate'] > goal.most else 'loses'} too many duels at level {level}"
            yield from _if_missed(goal, figure_in(row, "rate"), headline, (level, build))
    for row in (row for row in matrix.rows("matchups") if row["low"] > ONE_SIDED):
        level, winner, loser = row["level"], row["party"], row["foes"]
        sides = f"{winner}@{level}", f"{loser}@{level}"
        goal = Goal("", Scenario(" v ".join(sides), *sides), SCORE, 1 - ONE_SIDED, ONE_SIDED - 0.05)
        size = f"It scores {rate_in(row)}, which is {points(round(row['rate'] - ONE_SIDED, 2))} over {ONE_SIDED:.0%}."
        headline = f"{winner} against {loser} is one-sided at level {level}"
        yield Problem(
            (winner, SCORE), headline, size, _ONE_DUEL * (row["rate"] - ONE_SIDED), (level, winner, loser), goal
        )


def of_parties(game: Game, parties: Result) -> Iterator[Problem]:
    level, size = parties.meta["level"], parties.meta["size"]
    own = [goal for goal in goals_of(game) if goal.party_size == size]
    for row in parties.rows("members"):
        for goal in _goals_for(game, row["build"], level, WORTH, own):
            headline = f"{row['build']} is worth too {'much' if row['delta'] > goal.most else 'little'} to a party"
            found = _if_missed(
                goal, figure_in(row, "delta"), f"{headline} at level {level}", (level, size, row["build"])
            )
            yield from (replace(each, goal=replace(goal, party_size=size)) for each in found)


def of_encounters(game: Game, encounters: Result) -> Iterator[Problem]:
    own = goals_of(game)
    for row in encounters.rows("encounters"):
        name = row["encounter"]
        goals = [goal for goal in own if goal.scenario.kind == "fight" and goal.scenario.name == name]
        for goal in goals:
            figure = figure_in(row, "rate" if goal.metric == "win_rate" else goal.metric)
            yield from _if_missed(goal, figure, f"{name} misses its target", (name,))
        scenario = goals[0].scenario if goals else Scenario(name, name)
        if row["timeout_rate"] >= _MANY_TIMEOUTS:
            size = f"{row['timeout_rate']:.0%} of its fights run out of rounds, with both sides standing."
            goal = Goal("", scenario, "rounds", 0, row["rounds"] / 2)
            yield Problem((name, "rounds"), f"{name} often times out", size, row["timeout_rate"], (name,), goal)
        elif row["high"] < _TOO_DEADLY and not goals:
            size = f"The party wins {rate_in(row)}. Even a deadly encounter is won half the time."
            goal = Goal("", scenario, "win_rate", 0.5, 0.9)
            yield Problem(
                (name, "win_rate"), f"{name} is nearly hopeless", size, _TOO_DEADLY - row["rate"], (name,), goal
            )


def of_skills(game: Game, worth: Result) -> Iterator[Problem]:
    """A fix is measured in the build's duels, so the game needs two builds."""
    for row in worth.rows("values") if len(player_builds(game)) > 1 else ():
        if row["verdict"] == OVERPOWERED:
            skill, build, lead = row["skill"], row["character"], _lead_of(row)
            over = "without it" if lead == "delta" else "with another skill in its place"
            size = f"{build} wins {points_in(row, lead)} more than {over}."
            goal = _build_goal(game, build, row["levels"][len(row["levels"]) // 2], score=FAIR_SCORES)
            entries = tuple(name for name, _ in reached(game, [("skills", skill)]))
            excess, shift = row[lead] - OVERPOWERED_LEAD, OVERPOWERED_LEAD / 2 - row[lead]
            yield Problem(
                (skill,), f"{skill} is overpowered", size, excess, (skill, build), goal, False, entries, shift
            )


def _lead_of(row: Row) -> str:
    return next(key for key in ("runner_up_lead", "lead", "delta") if row[key] is not None)
