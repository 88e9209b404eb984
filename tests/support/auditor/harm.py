"""Losing health, skills and conditions."""

from dataclasses import dataclass, field, replace
from itertools import groupby, product

from auditor import checks, dice
from auditor.fight import Trigger
from auditor.fighters import Borne
from auditor.formulas import evaluate

_BEARERS_OWN = ("on_hit", "on_damaged", "on_miss", "on_kill")


@dataclass
class Source:
    """Where a list of effects comes from."""

    user: object
    credit: tuple  # a skill, as (its owner, its name)
    active: object = None
    condition: str | None = None
    in_on_down: bool = False  # an on_down list
    in_hit_list: bool = False  # an on_hit, on_damaged, on_miss or on_kill list
    nested: bool = False  # a success or failure list
    words: dict = field(default_factory=dict)
    weapon: object = None
    tags: frozenset = frozenset()  # what its skill lends to damage


def lose(fight, skills, why):
    for active in skills:
        fight.active.remove(active)
        fight.take("lost", active.user, skill=active.name, detail=why)


def lose_all(fight, fighter, why):
    fighter.shaken |= fighter.sustains
    lose(fight, fight.performing(fighter), why)


def break_focus(fight, fighter):
    fighter.shaken |= fighter.sustains
    lose(fight, [active for active in fight.performing(fighter) if active.data.focus], "focus_broken")


def wound(fight, source, target, amount, tags=(), **columns):
    with fight.between(source.user, target):
        return _wound(fight, source, target, amount, tags, **columns)


def _wound(fight, source, target, amount, tags, **columns):
    """Returns the damage that got past resistances and wards."""
    user = source.user
    for _, stacks in groupby(target.modifiers("incoming"), lambda stack: id(stack[0])):
        stacks = list(stacks)
        for (tag, formula), (_, applier) in product(stacks[0][0].incoming.items(), stacks):
            if amount and (tag == "*" or tag in tags):
                fight.seen["incoming"] += 1
                amount = max(0, evaluate(formula, target, user, source=applier, amount=amount))
    for borne in target.conditions.values():
        if amount and borne.ward and target.holds(borne.data, "absorb"):
            taken = min(amount, borne.ward)
            amount, borne.ward = amount - taken, borne.ward - taken
    lost = min(amount, target.health)
    target.health -= lost
    fight.take("damage", user, target, amount=lost, **columns)
    spent = [name for name, borne in target.conditions.items() if borne.data.absorb != "0" and not borne.ward]
    remove_all(fight, target, spent, "spent")
    fight.dealt += lost * (user is fight.actor and user.side != target.side)
    target.totals["damage_taken"] += lost
    owner, skill = source.credit or (target, None)  # nobody is credited with an encounter's zone
    if owner.side != target.side:
        owner.totals.update(damage_dealt=lost, overkill=amount - lost)
        owner.damage_by_skill[skill] += lost
    return amount


def suffer(fight, source, target, amount):
    """What follows any damage."""
    if not target.standing:
        fight.take("down", target)
        lose_all(fight, target, "down")
        target.sustainer = None
        fight.fallen.add(target)
        fight.triggers.append(Trigger(("ally_down",), source.user, target, fight.finishing))
    elif amount and (target.sustains or any(active.data.focus for active in fight.performing(target))):
        dc = target.rule("focus_dc", damage=amount)
        if not checks.check(fight, target, target, fight.rules.focus_attribute, dc, "focus").won:
            break_focus(fight, target)
    if amount:
        fight.hurt.add(target)


def apply(fight, source, target, name, until="fight_ends", turns=0, sustain=False):
    data = fight.data.conditions[name]
    if target.is_immune(name):
        fight.take("immune", source.user, target, condition=name)
        return
    borne = target.conditions.setdefault(name, Borne(name, data, None, None, next(fight.serial)))
    borne.applied = min(data.stacks - borne.innate, borne.applied + 1)
    borne.applier, borne.credit = source.user, source.credit
    if borne.applied:
        borne.until, borne.sustainer = until, source.user if sustain else None
        borne.turns = {"turn_start": target.turns + 1, "turn_end": target.turns_ended + 1}.get(
            until, target.turns + turns
        )
    fight.take("apply", source.user, target, condition=name, amount=borne.stacks, detail=borne.until)
    take_hold(fight, target, borne)


def take_hold(fight, bearer, borne):
    """What follows when an effect or a zone gives a condition."""
    fill_ward(fight, bearer, borne)
    if borne.name == fight.rules.fall_condition:
        break_focus(fight, bearer)


def in_order(lists):
    """The conditions with something to do at one instant, as they are then, by appliers' initiative and by age."""
    due = [
        (bearer, other, key, replace(borne))
        for bearer, other, key in lists
        for borne in bearer.conditions.values()
        if getattr(borne.data, key) and (key not in _BEARERS_OWN or bearer.holds(borne.data, key))
    ]
    return sorted(due, key=lambda entry: (entry[3].applier.place, entry[3].began))


def fill_ward(fight, bearer, borne):
    if borne.data.absorb != "0":
        pool = evaluate(borne.data.absorb, bearer, borne.applier, source=borne.applier)
        each = dice.total(fight, fight.log.next["text"], pool)
        borne.ward = max(borne.ward, each * borne.innate, min(borne.ward + each, each * borne.stacks))
        fight.take("ward", borne.applier, bearer, condition=borne.name, amount=borne.ward)


def lapse(fight):
    """Ends each condition whose ends_if holds, in the order that the log gives."""
    while over := [
        (bearer.label, name)
        for bearer in fight.order
        for name, borne in bearer.conditions.items()
        if borne.applied and evaluate(borne.data.ends_if, bearer, borne.applier, source=borne.applier)
    ]:
        shown = fight.log.next["fighter"], fight.log.next["condition"]
        label, name = shown if shown in over else over[0]
        remove(fight, fight.named[label], name, "lapsed")


def remove_all(fight, target, names, why):
    """Nothing can happen between two conditions that end together, so they may end in any order."""
    names = {name for name in names if target.conditions[name].applied}
    while names:
        name = fight.log.next["condition"] if fight.log.next["condition"] in names else min(names)
        remove(fight, target, name, why)
        names.remove(name)


def remove(fight, target, name, why):
    borne = target.conditions.get(name)
    if borne and borne.applied:
        target.shed(name)
        fight.take("remove", target, condition=name, detail=why)
