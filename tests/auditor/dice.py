"""Holds the dice that an event's text shows against the pool that should have been rolled."""

import re

from auditor.formulas import Pool

_GROUP = re.compile(r"\d+d(\d+) \[([^\]]*)\]")
_EDGE = re.compile(r"\] (adv|dis) (\d+)")


def shown_advantage(text):
    edge = _EDGE.search(text)
    return 0 if not edge else int(edge[2]) * (1 if edge[1] == "adv" else -1)


def total(fight, text, pool, advantage=0):
    """What the pool comes to with the faces in `text`, which belongs to the next event."""
    pool += Pool(advantage=advantage)
    dice = [
        (int(sides), [int(face) for face in re.findall(r"\d+", die)])
        for sides, group in _GROUP.findall(text)
        for die in group.split(", ")
    ]
    if sorted(sides for sides, _ in dice) != sorted(pool.dice):
        fight.log.fail(f"expected a roll of {pool}")
    if not all(1 <= face <= sides for sides, faces in dice for face in faces):
        fight.log.fail("a die shows a face that it does not have")
    if not dice:
        return pool.flat
    if shown_advantage(text) != pool.advantage:
        fight.log.fail(f"expected advantage {pool.advantage}")
    kept = _reroll(dice, pool.advantage, fight.rules.advantage == "paired")
    if kept is None:
        fight.log.fail("the wrong dice were rolled again")
    return pool.flat + sum(kept)


def _reroll(dice, advantage, paired):
    sign, left = (1 if advantage > 0 else -1), abs(advantage)
    kept, spare = [faces[0] for _, faces in dice], [faces[1:] for _, faces in dice]
    while left:
        count = min(left, len(dice)) if paired else 1
        for die in sorted(range(len(dice)), key=lambda die: (sign * kept[die], -dice[die][0]))[:count]:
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
