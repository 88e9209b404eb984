"""The soldier's duel with the raider of tests/cases/game.toml, solved exactly."""

from collections import defaultdict
from functools import cache

import icepool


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


@cache
def duel(soldier_health=66, raider_health=69, sword_bonus=2):
    """At arm's length, with `max_rounds` at 100."""
    sword = turns_to_fell(hit(icepool.d8 + sword_bonus, 1), raider_health, 60, 7, 3, 40)
    return solve(sword, turns_to_fell(hit(AXE, 1), soldier_health, 57, 11, 2, 40), 0.5)


# The same chances from other rolls, so that only the luck is reshuffled.
RESHUFFLES = [
    {"weapons.sword.damage": sword, "weapons.axe.damage": axe}
    for sword in ("11 - 1d8", "4 * 1d2 - 1d4 + 3", "2 * 1d4 - 1d2 + 3", "13 - 2 * 1d4 - 1d2 + 0 * 1d6")
    for axe in ("2d6 + 3", "17 - 2d6", "1d6 + 10 - 1d6", "1d6 + 2 * 1d3 - 1d2 + 4", "1d6 + 3 * 1d2 - 1d3 + 4")
]
FIVE_POINTS = {"characters.raider.health": 67}  # 26.6% becomes 31.7%
