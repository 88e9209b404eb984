"""A skill's finish: whom it reaches, whom it misses, and its effects."""

from dataclasses import replace

from auditor import areas, checks, effects, harm, movement
from auditor.fight import Object
from auditor.ground import within
from auditor.legality import lineage, weapon_for


def finish(fight, active):
    fight.active.remove(active)
    fight.take("finish", active.user, active.target, skill=active.name)
    fight.finishing = active
    fight.actor, fight.dealt = active.user, 0
    with fight.within_skill(active.user, active.labels):
        _resolve(fight, active)
    fight.finishing = None
    effects.settle(fight)


def _resolve(fight, active):
    user, target = active.user, active.target
    source = harm.Source(user, (user, active.name), active, words={"weight": active.weight})
    parts, reached = [(active.name, active.data), *active.tandems], {}
    if isinstance(active.thing, Object):
        _on_object(fight, source, active.thing)
        del parts[0]
    elif target:
        areas.reaches(fight, active, target)
        area = [target]
        if active.data.radius is not None:
            area = areas.members(fight, user, active.data, target, active.data.target == "fallen_ally")
        reached = {other: nth for nth, other in enumerate(area, 1) if areas.reaches(fight, active, other)}
    extras = [effect for _, skill in parts for effect in skill.effects if effect.kind == "extra_damage"]
    active.extra = sum(effects.value(source, effect.extra_damage, target or user) for effect in extras)
    for name, skill in parts:
        weapon, tags = weapon_for(fight, active, skill), frozenset({*lineage(fight, name), *skill.tags})
        part = replace(source, credit=(user, name), weapon=weapon, tags=tags)
        effects.run(fight, part, skill.effects, reached, target or user)
    effects.run_on_down(fight)
    if active.thing in fight.fighters and active.thing.standing:
        movement.land(fight, source, active.thing, target)
        effects.on_health(fight)
        effects.run_on_down(fight)


def _on_object(fight, source, thing):
    """Push is the only skill here with a list for objects."""
    user, (effect,) = source.user, source.active.data.on_object
    if thing not in fight.objects or not within(user.spot, thing.spot, fight.rules.melee_range):
        fight.take("miss", user, skill=source.active.name)
    elif checks.check(fight, user, user, effect.check, thing.push_dc, "effect").won:
        movement.push_object(fight, source, thing, effects.value(source, effect.success[0].push, user))
