"""`natural` is the dice that count toward the roll to hit, whatever form `rules.check` takes."""

import re
from itertools import product
from statistics import fmean

import pytest
from helpers import case_game, events, figure

import sim

# Each check, and its natural roll for the faces a and b of two d6. The hero's bonus(stat) is not 0.
CHECKS = {
    "max(1d6, 1d6) + bonus(stat)": max,
    "min(1d6 + bonus(stat), 1d6 + bonus(stat))": min,
    "{1d6, 1d6}kh1 + bonus(stat)": max,
    "{1d6 + 10, 1d6 + 10, 0}kh1": max,
    "{1d6, 1d6, 99}dl1": max,
    "2d6kl1 + bonus(stat)": min,
    "max(1d6, 1d6, 4)": max,
    "let a = 1d6 in let b = 1d6 in if(a > b, a, b) + 3": max,
    "let a = 1d6 in if(a == 1, 1d6, a) + 3": lambda a, b: b if a == 1 else a,
    "let a = 1d6 in if(a == 6, 100, a + a)": lambda a, _: a,
    "max(1d6 + 10, 1d6) + 1d6": lambda a, b: a + b,
    "max(1d6 + 20, 2d6 adv)": lambda a, _: a,
    "2 * 1d6 + 1d6": lambda a, b: a + b,
    "1d6 - 1d6": lambda a, _: a,
    "7 - 1d6": lambda a, _: a,
    "1d6 + if(1d6 > 3, 5, 0)": lambda a, _: a,
    "(1d1)d6": lambda a, _: a,
    "2d6cs>=4 + 9": lambda a, b: (a >= 4) + (b >= 4),
}


def game_with(check):
    rules = {"check": check, "minimum_damage": 0}
    return case_game(rules=rules, hero={"strength": 9}, weapons={"club": {"damage": "natural", "seconds": 3}})


@pytest.mark.parametrize("check", CHECKS)
def test_the_mean_is_that_of_the_dice_that_count(check):
    expected = fmean(CHECKS[check](*faces) for faces in product(range(1, 7), repeat=2))
    result = sim.fight(game_with(check), "hero", "foe", distance=5, fights=40_000)
    assert figure(result, "hero.damage_dealt") == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("check", ["max(1d20, 1d20) + 3", "2d20kh1 + 3"])
def test_a_replay_tells_the_natural_roll_that_was_used(check):
    replay = sim.replay(game_with(check), "hero", "foe", distance=5)
    (roll,), (hit,) = events(replay, "check"), events(replay, "damage")
    assert int(re.search(r"natural (\d+)", roll["text"])[1]) == hit["amount"] == roll["roll"] - 3
