"""Checks and clashes, and the advantage that conditions lend to a roll."""

from auditor import dice


def advantage(fighter, kind, given, text):
    """The net advantage on a roll. How much optional advantage was taken is a choice, and so is read from `text`."""
    entries = [(getattr(entry.advantage, kind), _optional(entry)) for entry in fighter.modifiers()]
    least = given + sum(edge for edge, optional in entries if not optional)
    most = given + sum(edge for edge, _ in entries)
    return max(least, min(most, dice.shown_advantage(text)))


def _optional(entry):
    return entry.advantage.optional or getattr(entry, "optional", False)


def use_up(fight, fighter, kind, keys=(), lists=()):
    """Ends the one-roll conditions that give advantage of `kind`, modify one of `keys` or have one of `lists`.

    One that modifies something else may end too, since a DC or a damage formula can read any value.
    """
    must, may = set(), set()
    for name, borne in fighter.conditions.items():
        edge, modify = kind and getattr(borne.data.advantage, kind), borne.data.modify.keys()
        if borne.until != "used":
            continue
        if (edge and not _optional(borne.data)) or modify & keys or any(getattr(borne.data, key) for key in lists):
            must.add(name)
        if edge or modify - {"turn_seconds", "damage", "penetration"}:
            may.add(name)
    while fight.log.shows("remove", fighter=fighter.label, detail="used") and fight.log.next["condition"] in must | may:
        name = fight.take("remove", fighter)["condition"]
        fighter.shed(name)
        must, may = must - {name}, may - {name}
    if must:
        fight.log.fail(f"{fighter.label} has used up {must}")


def _roll(fight, fighter, attribute, given, text, rule="check"):
    pool = fighter.rule(rule, stat=fighter.fact(attribute))
    return dice.total(fight, text, pool, advantage(fighter, "check", given, text))


def _expect(fight, kind):
    if not fight.log.shows(kind):
        fight.log.fail(f"expected a {kind}")
    return fight.log.next["text"]


def check(fight, user, target, attribute, dc, purpose, given=0):
    """Whether it succeeds, and the margin."""
    total = _roll(
        fight, user, attribute, given, _expect(fight, "check"), "skill_check" if purpose == "grab" else "check"
    )
    fight.take("check", user, target, detail=purpose, roll=total, against=dc, amount=total - dc)
    use_up(fight, user, "check", {attribute})
    use_up(fight, target, None)
    return total >= dc, total - dc


def clash(fight, user, target, attribute, against, purpose, given=0):
    for _ in range(100):
        mine, theirs = _expect(fight, "clash").split(" against ")
        total, opposed = _roll(fight, user, attribute, given, mine), _roll(fight, target, against, 0, theirs)
        fight.take("clash", user, target, detail=purpose, roll=total, against=opposed, amount=total - opposed)
        if total != opposed or fight.rules.clash_tie != "reroll":
            break
    use_up(fight, user, "check", {attribute})
    use_up(fight, target, "check", {against})
    return total > opposed or (total == opposed and fight.rules.clash_tie == "succeeds"), total - opposed
