"""Checks the dice shown in an event's text against the pool that should have been rolled."""

import re
from collections import Counter
from dataclasses import replace
from itertools import product

from auditor.formulas import Kind, Pool

_GROUP = re.compile(r"\d+d(\d+|\{[^}]*\}) \[([^\]]*)\]")
_THROW = re.compile(r"(−?\d+)(?: as (−?\d+))?")
_EDGE = re.compile(r"\] (adv|dis) (\d+)")


def shown_advantage(text):
    edge = _EDGE.search(text)
    return 0 if not edge else int(edge[2]) * (1 if edge[1] == "adv" else -1)


def _number(text):
    return int(text.replace("−", "-"))


def _shown_dice(text):
    """For each die, its faces and its throws. A throw is the face that came up and what that counted as."""
    dice = []
    for kind, group in _GROUP.findall(text):
        faces = tuple(map(_number, kind[1:-1].split(",")) if kind[0] == "{" else range(1, int(kind) + 1))
        for die in group.split(", "):
            dice.append((faces, [(_number(face), _number(counted or face)) for face, counted in _THROW.findall(die)]))
    return dice


def _matched(fight, shown, kinds):
    """Each way to give the dice shown their kinds, since a log does not say which have a floor or a cap."""
    if sorted(faces for faces, _ in shown) != sorted(kind.faces for kind in kinds):
        fight.log.fail(f"expected a roll of {kinds}")
    choices = [{kind for kind in kinds if _could_throw(kind, *die)} for die in shown]
    ways = [way for way in product(*choices) if Counter(way) == Counter(kinds)]
    if not ways:
        fight.log.fail("a die shows a face that it does not have, or counts it wrongly")
    counted = [[counted for _, counted in throws] for _, throws in shown]
    return [list(zip(way, counted, strict=True)) for way in ways]


def _could_throw(kind, faces, throws):
    return kind.faces == faces and all(face in faces and kind.counts_as(face) == counted for face, counted in throws)


def total(fight, text, pool, advantage=0):
    """What the pool comes to with the faces in `text`, which belongs to the next event."""
    pool, shown = pool + Pool(advantage=advantage), _shown_dice(text)
    while pool.first:
        (kinds, outcome), *later = pool.first
        faces = [face for _, (face,) in _matched(fight, shown[: len(kinds)], kinds)[0]]
        pool, shown = outcome(faces) + replace(pool, first=tuple(later)), shown[len(kinds) :]
        fight.seen["dice read first"] += 1
    ways = _matched(fight, shown, pool.dice)
    if not shown:
        return pool.flat
    fight.seen.update("dice with own faces" for kind in pool.dice if kind.listed)
    fight.seen.update("dice with limits" for kind in pool.dice if kind != Kind(kind.faces, kind.listed))
    if shown_advantage(text) != pool.advantage:
        fight.log.fail(f"expected advantage {pool.advantage}")
    kept = next(filter(None, (_reroll(dice, pool.advantage, fight.rules.advantage == "paired") for dice in ways)), None)
    if kept is None:
        fight.log.fail("the wrong dice were rolled again")
    return pool.flat + sum(kept)


def _reroll(dice, advantage, paired):
    sign, left = (1 if advantage > 0 else -1), abs(advantage)
    largest_first = sorted(range(len(dice)), key=lambda die: dice[die][0].size, reverse=True)
    kept, spare = [faces[0] for _, faces in dice], [faces[1:] for _, faces in dice]
    while left:
        count = min(left, len(dice)) if paired else 1
        for die in sorted(largest_first, key=lambda die: sign * kept[die])[:count]:
            if not spare[die]:
                return None
            kept[die] = sign * max(sign * kept[die], sign * spare[die].pop(0))
        left -= count
    return None if any(spare) else kept


def rolled(fight, amount):
    """A number whose dice, if it has any, get an event of their own."""
    if not isinstance(amount, Pool):
        return amount
    result = total(fight, fight.log.next["text"], amount)
    fight.log.take("roll", amount=result)
    return result
