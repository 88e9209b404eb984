"""Whole duels, held against exact solutions."""

from collections import defaultdict

import icepool
import pytest
from helpers import case_game, figure

import sim

FIGHTS = 200_000


def turns_to_fell(hit, health, stamina, cost, attacks, rounds):
    """The chance that the target falls in each of the attacker's turns."""
    standing, most, falls = {health: 1.0}, stamina, []
    for _ in range(rounds):
        stamina, before = min(most, stamina + (most + 1) // 2), sum(standing.values())
        for _ in range(min(attacks, stamina // cost)):
            stamina -= cost
            after = defaultdict(float)
            for left, chance in standing.items():
                for damage, odds in zip(hit.outcomes(), hit.probabilities(), strict=True):
                    if left > damage:
                        after[left - damage] += chance * float(odds)
            standing = after
        falls.append(before - sum(standing.values()))
    return falls


def solve(hero, foe, hero_first):
    """The hero's chance to win, and the mean rounds. Neither's attacks depend on the other's."""
    win = rounds = 0.0
    for mine, p in enumerate(hero, 1):
        for theirs, q in enumerate(foe, 1):
            win += p * q * (1 if mine < theirs else hero_first if mine == theirs else 0)
            rounds += p * q * min(mine, theirs)
    return win, rounds


def hit(roll, defense, lands=1):
    return (icepool.d20 <= round(20 * lands)).if_else((roll - defense).clip(0, None), 0)


SWORD, AXE = icepool.d8 + 2, 2 @ icepool.d6 + 3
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


def test_intervals_cover_the_exact_rate_about_95_times_in_100():
    exact, _ = solve(turns_to_fell(hit(SWORD, 1), 69, 60, 7, 3, 30), turns_to_fell(hit(AXE, 1), 66, 57, 11, 2, 30), 0.5)
    game = case_game(rules={"max_rounds": 100})
    wins = [
        sim.fight(game, "soldier", "raider", distance=5, fights=400, seed=seed).rows("outcomes")[0]
        for seed in range(200)
    ]
    assert 180 <= sum(row["low"] <= exact <= row["high"] for row in wins) <= 198
