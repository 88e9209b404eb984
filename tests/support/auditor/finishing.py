"""A skill's finish: whom it reaches, whom it misses, and its effects."""

from dataclasses import replace

from auditor import areas, checks, effects, harm, movement
from auditor.fight import Object, Trigger
from auditor.ground import within
from auditor.legality import length_of, lineage, weapon_for
from auditor.priorities import hold_to_list


def finish(fight, active):
    """Returns False if the skill has hit, and waits for its target to react to that."""
    was_held = active.held_against is not None
    fight.take("finish", active.user, active.target, skill=active.name, detail="held" if was_held else None)
    fight.finishing = active
    fight.actor, fight.dealt = active.user, 0
    with fight.within_skill(active.user, active.labels):
        hits = active.target and areas.reaches(fight, active, active.target)
        waits = hits and not was_held and active.target.side != active.user.side and _is_held(fight, active)
        if not waits:
            fight.active.remove(active)
            _resolve(fight, active)
    fight.finishing = None
    if not waits:
        effects.settle(fight)
    return not waits


def _is_held(fight, active):
    """A fighter with no reaction that it could use may be asked or not, so only a priority list shows a lapse."""
    target = active.target
    if not fight.log.shows("await_reaction"):
        with fight.within_skill(None, set()):
            hold_to_list(fight, target, None, "reaction", Trigger(("hit",), active.user, target, active))
        return False
    fight.take("await_reaction", active.user, target)
    active.held_against = areas.number_to_reach(fight, active, target)
    del active.reached[target]
    return True


def _resolve(fight, active):
    user, target = active.user, active.target
    source = harm.Source(user, (user, active.name), active, words={"weight": active.weight})
    parts, reached = [(active.name, active.data), *active.tandems], {}
    if isinstance(active.thing, Object):
        _on_object(fight, source, active.thing)
        del parts[0]
    elif target:
        area = [target]
        if length_of(active.data) is not None:
            fallen, spent = active.data.target == "fallen_ally", active.spent.get(active.name)
            area = areas.members(fight, user, active.data, target, fallen, spent=spent)
        reached = {other: nth for nth, other in enumerate(area, 1) if areas.reaches(fight, active, other)}
    missed, fight.missing = fight.missing, []
    extras = [effect for _, skill in parts for effect in skill.effects if effect.kind == "extra_damage"]
    active.extra = sum(effects.value(source, effect.extra_damage, target or user) for effect in extras)
    for name, skill in parts:
        weapon, tags = weapon_for(fight, active, skill), frozenset({*lineage(fight, name), *skill.tags})
        part = replace(source, credit=(user, name), weapon=weapon, tags=tags)
        part.words = source.words | {"spent": active.spent.get(name)}
        effects.run(fight, part, skill.effects, reached, target or user)
    effects.run_on_miss(fight, missed)
    effects.run_on_down(fight)
    if active.thing in fight.fighters and active.thing.standing:
        movement.land(fight, source, active.thing, target)
        effects.aftermath(fight)
        effects.run_on_down(fight)


def _on_object(fight, source, thing):
    """Push is the only skill here with a list for objects."""
    user, (effect,) = source.user, source.active.data.on_object
    if thing not in fight.objects or not within(user.spot, thing.spot, fight.rules.melee_range):
        fight.take("miss", user, skill=source.active.name)
    elif checks.check(fight, user, user, effect.check, thing.push_dc, "effect").won:
        movement.push_object(fight, source, thing, effects.value(source, effect.success[0].push, user))
