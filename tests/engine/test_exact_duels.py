"""Whole duels, held against exact solutions."""

import icepool
import pytest
from exact_duels import AXE, SWORD, hit, solve, turns_to_fell
from helpers import case_game, figure

import sim

FIGHTS = 200_000


DUELS = {
    "as written": ({}, None, hit(SWORD, 1), hit(AXE, 1), 11),
    "surprised": ({}, "foes", hit(SWORD, 1), hit(AXE, 1), 11),
    # d20 + 2 against 9, and d20 + 3 against 10
    "rolled to hit": ({"rules": {"to_hit": "check"}}, None, hit(SWORD, 1, 0.7), hit(AXE, 1, 0.7), 11),
    "short of stamina": ({"weapons": {"axe": {"stamina": 19}}}, None, hit(SWORD, 1), hit(AXE, 1), 19),
    "armored": ({"armor": {"leather": {"defense": 4}, "chain": {"defense": 7}}}, None, hit(SWORD, 4), hit(AXE, 6), 11),
    "with advantage": (
        {"weapons": {"sword": {"damage": "1d8 + 2 adv"}}},
        None,
        hit(icepool.d8.highest(2, 1) + 2, 1),
        hit(AXE, 1),
        11,
    ),
}


@pytest.mark.parametrize("name", DUELS)
@pytest.mark.slow
def test_soldier_against_raider(name):
    changes, surprised, sword, axe, axe_cost = DUELS[name]
    theirs = icepool.d20.lowest(2, 1) if surprised else icepool.d20
    first = float((icepool.d20 > theirs).probability(True) + (icepool.d20 == theirs).probability(True) / 2)
    win, rounds = solve(turns_to_fell(sword, 69, 60, 7, 3, 60), turns_to_fell(axe, 66, 57, axe_cost, 2, 60), first)

    game = case_game(**changes | {"rules": {"max_rounds": 100, **changes.get("rules", {})}})
    result = sim.fight(game, "soldier", "raider", distance=5, surprised=surprised, fights=FIGHTS)
    (summary,) = result.rows("summary")
    assert figure(result, "win") == pytest.approx(win, abs=4 * (win * (1 - win) / FIGHTS) ** 0.5)
    assert summary["rounds"] == pytest.approx(rounds, abs=summary["rounds_high"] - summary["rounds_low"])
    assert result.rows("first")[0]["count"] / FIGHTS == pytest.approx(first, abs=0.005)


@pytest.mark.slow
def test_intervals_cover_the_exact_rate_about_95_times_in_100():
    exact, _ = solve(turns_to_fell(hit(SWORD, 1), 69, 60, 7, 3, 30), turns_to_fell(hit(AXE, 1), 66, 57, 11, 2, 30), 0.5)
    game = case_game(rules={"max_rounds": 100})
    wins = [
        sim.fight(game, "soldier", "raider", distance=5, fights=400, seed=seed).rows("outcomes")[0]
        for seed in range(200)
    ]
    assert 180 <= sum(row["low"] <= exact <= row["high"] for row in wins) <= 198
