"""A skill's finish: whom it reaches, whom it misses, and its effects."""

from dataclasses import replace

from auditor import checks, effects, harm, movement
from auditor.fight import Object
from auditor.ground import within
from auditor.legality import reach, weapon_for


def finish(fight, active):
    user, target = active.user, active.target
    fight.active.remove(active)
    fight.take("finish", user, target, skill=active.name)
    fight.finishing = active
    source = harm.Source(user, (user, active.name), active, words={"weight": active.weight})
    parts, reached = [(active.name, active.data), *active.tandems], []
    if isinstance(active.thing, Object):
        _on_object(fight, source, active.thing)
        del parts[0]
    elif target:
        hit = {other for other in _in_area(fight, active) if not _missed(fight, active, other)}
        reached = [other for other in fight.order if other in hit]
    extras = [effect for _, skill in parts for effect in skill.effects if effect.kind == "extra_damage"]
    active.extra = sum(effects.value(source, effect.extra_damage, target or user) for effect in extras)
    for name, skill in parts:
        part = replace(source, credit=(user, name), weapon=weapon_for(fight, active, skill))
        effects.run(fight, part, skill.effects, reached, target or user)
    if active.thing in fight.fighters and active.thing.standing:
        movement.land(fight, source, active.thing, target)
    fight.finishing = None
    fight.judge()


def _in_area(fight, active):
    centre, radius = active.target, active.data.radius
    if radius is None:
        return [centre]
    others = [other for other in fight.order if other is not centre and other.standing and other.side == centre.side]
    return [centre, *(other for other in others if within(centre.spot, other.spot, radius))]


def _missed(fight, active, target):
    user, why = active.user, None
    if target is active.target:
        in_range, thrown = within(user.spot, target.spot, reach(fight, active.data, active.weapon)), active.thing
        if thrown and not (in_range and thrown.standing and within(user.spot, thrown.spot, fight.rules.melee_range)):
            why, active.thing = "range", None
        elif not target.standing:
            why = "fallen"
        elif not in_range:
            why = "range"
        elif active.foiled:
            why = "foiled"
    if not why and not _hits(fight, active, target):
        why = "roll"
    if why:
        fight.take("miss", user, target, skill=active.name, detail=why)
    return bool(why)


def _hits(fight, active, target):
    rules, user = fight.rules, active.user
    if rules.to_hit == "automatic" or "attack" not in active.data.tags or target is user:
        return True
    attribute = active.data.attribute or (active.weapon or fight.data.weapons[user.weapons[0]]).attribute
    if rules.to_hit == "clash":
        return checks.clash(fight, user, target, attribute, rules.evade_attribute, "to_hit")[0]
    dc = target.rule("rating", stat=target.fact(rules.evade_attribute))
    return checks.check(fight, user, target, attribute, dc, "to_hit")[0]


def _on_object(fight, source, thing):
    """Push is the only skill here with a list for objects."""
    user, (effect,) = source.user, source.active.data.on_object
    if thing not in fight.objects or not within(user.spot, thing.spot, fight.rules.melee_range):
        fight.take("miss", user, skill=source.active.name)
    elif checks.check(fight, user, user, effect.check, thing.push_dc, "effect")[0]:
        movement.push_object(fight, source, thing, effects.value(source, effect.success[0].push, user))
