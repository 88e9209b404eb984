"""What befalls a fighter: lost health, lost skills and conditions."""

from dataclasses import dataclass, field

from auditor import checks
from auditor.fight import Trigger
from auditor.fighters import Borne


@dataclass
class Source:
    """Where a list of effects comes from."""

    user: object
    credit: tuple  # a skill, as (its owner, its name)
    active: object = None
    condition: str | None = None
    echo: bool = False  # an on_hit or on_damaged list
    words: dict = field(default_factory=dict)
    weapon: object = None


def lose(fight, skills, why):
    for active in skills:
        fight.active.remove(active)
        fight.take("lost", active.user, skill=active.name, detail=why)


def break_focus(fight, fighter):
    lose(fight, [active for active in fight.performing(fighter) if active.data.focus], "focus_broken")


def wound(fight, source, target, amount, **columns):
    user, lost = source.user, min(amount, target.health)
    target.health -= lost
    fight.take("damage", user, target, amount=lost, **columns)
    target.totals["damage_taken"] += lost
    owner, skill = source.credit
    if owner.side != target.side:
        owner.totals.update(damage_dealt=lost, overkill=amount - lost)
        owner.damage_by_skill[skill] += lost


def suffer(fight, source, target, amount):
    """What follows any damage."""
    if not target.standing:
        fight.take("down", target)
        lose(fight, fight.performing(target), "down")
        fight.triggers.append(Trigger(("ally_down",), source.user, target, fight.finishing))
    elif amount and any(active.data.focus for active in fight.performing(target)):
        dc = target.rule("focus_dc", damage=amount)
        if not checks.check(fight, target, target, fight.rules.focus_attribute, dc, "focus")[0]:
            break_focus(fight, target)


def apply(fight, source, target, name, until="fight_ends", turns=0):
    data = fight.data.conditions[name]
    borne = target.conditions.setdefault(name, Borne(name, data, None, None, next(fight.serial), 0))
    borne.stacks = min(data.stacks, borne.stacks + 1)
    borne.applier, borne.credit = source.user, source.credit
    if borne.stacks > borne.innate:
        borne.until = until
        borne.turns = {"turn_start": target.turns + 1, "turn_end": target.turns_ended + 1}.get(
            until, target.turns + turns
        )
    fight.take("apply", source.user, target, condition=name, amount=borne.stacks, detail=borne.until)
    if name == fight.rules.fall_condition:
        break_focus(fight, target)


def remove(fight, target, name, why):
    borne = target.conditions.get(name)
    if borne and borne.stacks > borne.innate:
        target.shed(name)
        fight.take("remove", target, condition=name, detail=why)
