"""Checks, clashes and saves, and the advantage that conditions lend to a roll."""

from typing import NamedTuple

from auditor import dice
from auditor.formulas import Pool


class Result(NamedTuple):
    won: bool
    margin: int
    natural: int


def net(fight, edges):
    if fight.rules.advantage_stacks:
        return sum(edges)
    return any(edge > 0 for edge in edges) - any(edge < 0 for edge in edges)


def advantage(fighter, kinds, given, text, own=0):
    """The net advantage on a roll, from the sources in `given` and from conditions. Its formula has `own` besides.

    How much optional advantage was taken is a choice, and so is read from `text`.
    """
    entries = [(edge, _optional(entry)) for kind in kinds for edge, entry in fighter.edges(kind)]
    least = net(fighter.fight, given + [edge for edge, optional in entries if not optional])
    most = net(fighter.fight, given + [edge for edge, _ in entries])
    return max(least, min(most, dice.shown_advantage(text) - own))


def between_the_two(roll):
    def wrapped(fight, user, target, *more):
        with fight.between(user, target):
            return roll(fight, user, target, *more)

    return wrapped


def _optional(entry):
    return entry.advantage.optional or getattr(entry, "optional", False)


def use_up(fight, fighter, kinds=(), keys=(), parts=(), tags=None):
    """Ends the one-roll conditions that give advantage of `kinds`, modify one of `keys`, have one of `parts`
    or resist a hit with these `tags`.

    One that modifies something else may end too, since a DC or a damage formula can read any value.
    """
    must, may = set(), set()
    for name, borne in fighter.conditions.items():
        if borne.until != "used":
            continue
        data = borne.data
        edges = {kind for kind in kinds if getattr(data.advantage, kind) and fighter.holds(data, kind)}
        modify = {key for key in data.modify if fighter.holds(data, key)}
        has = any(getattr(data, part) and fighter.holds(data, part) for part in parts)
        resists = tags is not None and (data.incoming.keys() & tags or data.absorb != "0")
        has = has or (resists and fighter.holds(data, "incoming"))
        if (edges and not _optional(data)) or "against_me" in edges or modify & set(keys) or has:
            must.add(name)
        if edges or modify - {"turn_seconds", "damage", "penetration", "check", "save", "stamina_cost"}:
            may.add(name)
    while fight.log.shows("remove", fighter=fighter.label, detail="used") and fight.log.next["condition"] in must | may:
        # After a check to keep focus, it may be the hit before that check that used it up.
        if fight.log.next["condition"] not in must and fighter.opposite is fighter and not fight.guess():
            break
        name = fight.take("remove", fighter)["condition"]
        fighter.shed(name)
        must, may = must - {name}, may - {name}
    if must:
        fight.log.fail(f"{fighter.label} has used up {must}")


def _bonus(fight, fighter, kinds=("check",)):
    """The bonus that conditions add. Their dice take no advantage, so they are rolled first."""
    total = 0
    for pool in (fighter.modified(kind) + Pool() for kind in kinds):
        total += dice.total(fight, fight.log.next["text"] * bool(pool.dice), pool)
        if pool.dice:
            fight.log.take("roll", fighter=fighter.label)
    return total


def _roll(fight, fighter, attribute, given, text, bonus, kinds=("check",), rule="check"):
    """The total, and the natural dice."""
    pool = fighter.rule(rule, stat=fighter.fact(attribute))
    total = dice.total(fight, text, pool, advantage(fighter, kinds, given, text))
    return total + bonus, total - pool.flat


def _against(user, target):
    return [edge for edge, _ in target.edges("against_me") if user.side != target.side]


def _expect(fight, kind):
    if not fight.log.shows(kind):
        fight.log.fail(f"expected a {kind}")
    return fight.log.next["text"]


@between_the_two
def check(fight, user, target, attribute, dc, purpose, given=0):
    bonus = _bonus(fight, user)
    text, rule = _expect(fight, "check"), "skill_check" if purpose == "grab" else "check"
    total, natural = _roll(fight, user, attribute, [given, *_against(user, target)], text, bonus, rule=rule)
    fight.take("check", user, target, detail=purpose, roll=total, against=dc, amount=total - dc)
    use_up(fight, user, ["check"], {attribute, "check"})
    use_up(fight, target, ["against_me"] * (user.side != target.side))
    return Result(total >= dc, total - dc, natural)


@between_the_two
def save(fight, user, saver, attribute, dc, given=0):
    kinds = ("check", "save")
    bonus = _bonus(fight, saver, kinds)
    total, natural = _roll(fight, saver, attribute, [given], _expect(fight, "check"), bonus, kinds)
    fight.take("check", saver, user, detail="save", roll=total, against=dc, amount=total - dc)
    use_up(fight, saver, kinds, {attribute, *kinds})
    use_up(fight, user)
    return Result(total >= dc, total - dc, natural)


@between_the_two
def clash(fight, user, target, attribute, against, purpose, given=0):
    bonus, opposing = _bonus(fight, user), _bonus(fight, target)
    for _ in range(100):
        mine, theirs = _expect(fight, "clash").split(" against ")
        total, natural = _roll(fight, user, attribute, [given, *_against(user, target)], mine, bonus)
        opposed, _ = _roll(fight, target, against, [], theirs, opposing)
        fight.take("clash", user, target, detail=purpose, roll=total, against=opposed, amount=total - opposed)
        if total != opposed or fight.rules.clash_tie != "reroll":
            break
    use_up(fight, user, ["check"], {attribute, "check"})
    use_up(fight, target, ["check"] + ["against_me"] * (user.side != target.side), {against, "check"})
    won = total > opposed or (total == opposed and fight.rules.clash_tie == "succeeds")
    return Result(won, total - opposed, natural)
