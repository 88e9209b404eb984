"""Plays tactical puzzles, in the form that tests/cases/play.toml describes, to see how well the default agent does."""

import tomllib
from pathlib import Path
from tempfile import TemporaryDirectory

from helpers import CASES, figure

import sim
from sim.common.files import STARTER

PLAY_CASES = CASES / "play.toml"
HELD_OUT_CASES = Path(__file__).parents[2] / "benchmarks" / "held_out_cases.toml"
# An agent passes a case if its win rate is no further than this below the goal.
TOLERANCE = 0.03
MELEE_DISTANCE = 4
BASE_GAME = """
format = 1
name = "Play"
skills.push.usable_if = "0"
weapons.blade = { damage = "1d8 + 2", stamina = 6, seconds = 1, weight = 3 }
weapons.bow = { damage = "1d8 + 2", stamina = 6, seconds = 1, weight = 3, range = 60 }
characters.base = { npc = true, health = 100, stamina = 60, weapons = ["blade"] }
"""


def read_cases(file=PLAY_CASES):
    """The cases of a file, by name."""
    return tomllib.loads(file.read_text(encoding="utf-8"))


def load_game(case):
    """The starter game with the case's patch, or else the base game with the case's entries."""
    with TemporaryDirectory() as folder:
        path = Path(folder) / "case.toml"
        if "starter" in case:
            path.write_text(case["starter"], encoding="utf-8")
            return sim.load(STARTER, patch=path)
        path.write_text(BASE_GAME + case["game"], encoding="utf-8")
        return sim.load(path, set=None if "distance" in case else {"skills.move.usable_if": "0"})


def win_rate_and_goal(case, fights=20_000, **options):
    """The default agent's win rate, and the goal for it. Any `options`, such as `workers`, go to sim.fight."""
    game, distance = load_game(case), case.get("distance", MELEE_DISTANCE)

    def win_rate(*sides):
        return figure(
            sim.fight(game, *sides, distance=distance if sides[1:] else None, fights=fights, **options), "win"
        )

    goal = case["at_least"]
    return win_rate(*case["fight"]), win_rate(*goal) if isinstance(goal, list) else goal
