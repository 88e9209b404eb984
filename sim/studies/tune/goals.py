"""Reads what `tune` is to aim at: a --win-rate, or the game's targets."""

import re
from collections.abc import Sequence
from dataclasses import replace

from sim.common.spelling import spelled
from sim.errors import InputError, suggest
from sim.game.adventure_steps import kind_named
from sim.game.game import Game
from sim.game.lineups import Names, split_names
from sim.game.members import head_of, read_member
from sim.game.player_options import player_builds
from sim.game.schema.definition import Target
from sim.simulation.scenarios import Scenario
from sim.studies.common.comparison.targets import WORTH, Goal, build_goals, goals_of

_EVEN = (0.45, 0.55)


def as_typed(win_rate: str | float | Sequence[float]) -> str:
    return str(win_rate) if isinstance(win_rate, str | float | int) else "..".join(map(str, win_rate))


def read_rates(win_rate: str | float | Sequence[float]) -> list[float]:
    text = as_typed(win_rate)
    parts = re.split(r"\.\.|-", text)
    try:
        rates = [float(part.strip().removesuffix("%")) / (100 if "%" in text else 1) for part in parts]
    except ValueError:
        rates = []
    if not (1 <= len(rates) <= 2 and 0 <= rates[0] <= rates[-1] <= 1):
        raise InputError(f"--win-rate {text}: give a rate with a % sign, as in 70%, or a range, as in 65%..80%.")
    return rates


def lone_build(game: Game, party: Names | None, foes: Names | None) -> str | None:
    """The build, as in knight@5, if it is all that the command names."""
    names = split_names(party or ())
    if foes is not None or len(names) != 1 or kind_named(game, names[0], None) != "fight":
        return None
    builds, is_an_encounter = player_builds(game), spelled(names[0], game.data.encounters) in game.data.encounters
    if is_an_encounter or len(builds) < 2 or spelled(head_of(names[0]), builds) not in builds:
        return None
    name, level, count = read_member(game, names[0], str(game.file))
    return f"{name}@{level}" if count == 1 else None


def goals_for_build(
    game: Game, build: str, win_rate: str | float | Sequence[float] | None, tolerance: float
) -> tuple[list[Goal], list[Goal]]:
    """As `read_goals`, for one build's score in duels against the others."""
    name, _, level = build.rpartition("@")
    least, most = (rates := _EVEN if win_rate is None else read_rates(win_rate))[0], rates[-1]
    score = (max(0.0, least - tolerance), min(1.0, most + tolerance)) if least == most else (least, most)
    goals = list(build_goals(game, "score", Target(builds=[name], levels=[level], score=score)))
    return goals, list(map(narrowed, goals))


def read_goals(
    game: Game,
    scenario: Scenario | None,
    win_rate: str | float | Sequence[float] | None,
    targets: Sequence[str],
    tolerance: float,
) -> tuple[list[Goal], list[Goal]]:
    """The ranges that count as met, and the narrower ones that the search aims at."""
    if targets and (scenario or win_rate is not None):
        raise InputError("--target: a target says what to play and what is wanted. Leave out the fight and --win-rate.")
    for name in targets:
        if name not in game.data.targets:
            raise InputError(f"--target {name}: {game.file} has no such target. {suggest(name, game.data.targets)}")
    if win_rate is not None:
        if scenario is None:
            raise InputError("--win-rate: name the fight too, as PARTY FOES or an encounter.")
        least, most = (rates := read_rates(win_rate))[0], rates[-1]
        if least == most:
            goal = Goal("win rate", scenario, "win_rate", max(0.0, least - tolerance), min(1.0, most + tolerance))
            return [goal], [replace(goal, least=least - tolerance / 4, most=most + tolerance / 4)]
        goals = [Goal("win rate", scenario, "win_rate", least, most)]
    else:
        goals = [
            replace(goal, scenario=scenario or goal.scenario)
            for goal in goals_of(game)
            if scenario is None
            or (not goal.build and (goal.scenario.party, goal.scenario.foes) == (scenario.party, scenario.foes))
        ]
        goals = [goal for goal in goals if goal.name in targets or not targets]
        if not goals and scenario:
            raise InputError(
                f"tune: no target of {game.file} names {scenario.name}. Say what you want: --win-rate 70%."
            )
        if not goals:
            raise InputError(
                f"{game.file}: there is no target to tune for. Name a fight and give --win-rate 70%, or add [targets]."
            )
    return goals, list(map(narrowed, goals))


def narrowed(goal: Goal) -> Goal:
    """Moves each end of the range inward, unless it cannot be passed, as 100% cannot."""
    is_rate = goal.metric != "rounds"
    below, above = (
        min((goal.most - goal.least) * (0.25 if goal.build else 0.4), 0.02 if is_rate else 0.02 * end)
        for end in (goal.least, goal.most)
    )
    above *= not (is_rate and goal.most == 1)
    return replace(goal, least=goal.least + below * (goal.least > 0 or goal.metric == WORTH), most=goal.most - above)
