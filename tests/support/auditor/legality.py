"""Whether an activation is allowed. `fault` and its parts give the reason why not, or None."""

from auditor import resources, sight
from auditor.formulas import evaluate, names
from auditor.ground import SLACK, bearing, within
from auditor.log import ticks


def length_of(area):
    """The radius of a skill's or an effect's area, or the length of its cone or line. None if it has no area."""
    sizes = () if getattr(area, "zone", None) else (area.radius, area.cone, area.line)
    return next((feet for feet in sizes if feet is not None), None)


def reach(fight, skill, weapon):
    from_its_user = skill.around == "self" or (skill.radius is None and length_of(skill) is not None)
    if from_its_user and "range" not in skill.model_fields_set:
        return length_of(skill)
    feet = weapon.range if skill.range == "weapon" else skill.range
    return fight.rules.melee_range if feet == "melee" else feet


def lineage(fight, name):
    return [name, *lineage(fight, fight.data.skills[name].upgrades_from)] if name else []


def labels(fight, name, weapon):
    """The words by which `against`, `hosts` and `forbid` can name a skill."""
    skill = fight.data.skills[name]
    return {"*", *lineage(fight, name), *skill.tags, *_damage_tags(skill.effects), *(weapon.tags if weapon else ())}


def _damage_tags(effects):
    return [tag for effect in effects for tag in (*effect.tags, *_damage_tags(effect.success + effect.failure))]


def needs_weapon(skill):
    limited = skill.weight_limit and not skill.throws
    return limited or "weapon" in (skill.stamina, skill.seconds, skill.range) or _names_weapon(skill.effects)


def weapon_for(fight, active, skill):
    """The weapon that a skill of the activation uses. Where the host has none, a Tandem takes the first."""
    return (active.weapon or fight.data.weapons[active.user.weapons[0]]) if needs_weapon(skill) else None


def _names_weapon(effects):
    return any(names(effect.damage, "weapon") or _names_weapon(effect.success + effect.failure) for effect in effects)


def cost(fight, user, name, weapon):
    """Stamina and ticks."""
    skill = fight.data.skills[name]
    with fight.within_skill(user, labels(fight, name, weapon)):
        stamina = (weapon.stamina if skill.stamina == "weapon" else skill.stamina) + user.modified("stamina_cost")
    return max(0, stamina), ticks(weapon.seconds if skill.seconds == "weapon" else skill.seconds)


def fault(fight, active):
    why = unavailable(fight, active, active.name) or busy(fight, active)
    return why or misaimed(fight, active) or overruns(fight, active)


def unavailable(fight, active, name):
    """The checks that apply to a Tandem skill as well as to its host."""
    user, skill = active.user, fight.data.skills[name]
    weapon = weapon_for(fight, active, skill)
    if name not in user.skills or skill.passive:
        return f"it has no skill {name} to use"
    if skill.uses is not None and user.uses[name] >= skill.uses:
        return f"{name} has no uses left"
    if user.turns_ended < user.ready_after[name]:
        return f"{name} is cooling down"
    own = labels(fight, name, weapon)
    if any(own.intersection(borne.data.forbid) for borne in user.conditions.values()):
        return f"{name} is forbidden"
    if any(name in (other.name, *dict(other.tandems)) for other in fight.performing(user)):
        return f"it is performing {name} already"
    if any(resources.price(fight, user, cost, own)[0] > user.resources[key] for key, cost in skill.costs.items()):
        return f"it cannot pay for {name}"
    margin = active.trigger.active.margin if active.trigger and "hit" in active.trigger.kinds else 0
    with fight.within_skill(user, own):
        usable = evaluate(skill.usable_if, user, active.target or user, margin=margin)
    if not usable:
        return f"the usable_if of {name} is false"
    if skill.weight_limit and not skill.throws and not user.character.npc:
        return f"too heavy for {name}" if weapon.weight > user.rule(f"{skill.weight_limit}_limit", True) else None
    return None


def busy(fight, active):
    skill, others = active.data, fight.performing(active.user)
    if skill.pause and any(other.data.focus for other in others):
        return "no Pause while focusing"
    if others and not (active.halts or skill.multitask) and skill.multitask_after is None:
        return "it is busy"
    if any(other.run < ticks(skill.multitask_after or 0) for other in others):
        return "it is too early to multitask"
    return None


def misaimed(fight, active):
    user, skill, target = active.user, active.data, active.target
    if skill.travel or (skill.on_object and not target):
        return "it takes no target" if target else None
    if not target or target.fled or target.standing == (skill.target == "fallen_ally"):
        return "it needs a standing target, or for a revival a fallen one"
    ally = target.side == user.side
    if not {"enemy": not ally, "other_ally": ally and target is not user, "self": target is user}.get(
        skill.target, ally
    ):
        return f"its target must be {skill.target}"
    if not ally and user.taunter() not in (None, target):
        return "it is taunted by another"
    if not sight.can_aim(user, target):
        return "it cannot see its target"
    return None if within(user.spot, target.spot, reach(fight, skill, active.weapon)) else "its target is out of range"


def overruns(fight, active):
    """On its user's own turn a skill must end in time, and so must whatever it holds up."""
    user, skill = active.user, active.data
    if user is not fight.owner:
        return None
    left, delays = max(0, fight.ticks_left()), active.halts or skill.pause
    if active.outlasts:
        return None if left > 0 else "a Focus needs some time left"
    held = [other for other in fight.performing(user) if not other.outlasts]
    longest = max((_remaining(fight, other) for other in held), default=0) if delays else 0
    return "it does not fit in the turn" if active.length + longest > left else None


def _remaining(fight, active):
    above = [other for other in fight.performing(active.user) if other.began > active.began]
    return active.left + sum(other.left for other in above if other.halts or other.data.pause)


def faces(fighter, other):
    way = bearing(fighter.spot, other.spot)
    heading = fighter.heading()
    return not (way and heading) or way[0] * heading[0] + way[1] * heading[1] >= -SLACK


def answers(fight, trigger, user, skill, target):
    """Whether `user` may react to the trigger with that skill on that target."""
    kind, cause, concerned, active = skill.reaction, trigger.cause, trigger.concerned, trigger.active
    if kind not in trigger.kinds:
        return False
    if skill.against and not (active and active.labels.intersection(skill.against)):
        return False
    hostile, mate = cause.side != user.side, concerned and concerned is not user and concerned.side == user.side
    applies = {
        "targeted": hostile and concerned is user,
        "ally_targeted": hostile and mate,
        "enemy_activates": hostile,
        "enemy_leaves": hostile and within(user.spot, cause.spot, fight.rules.melee_range),
        "damaged": concerned is user,
        "hit": concerned is user,
        "ally_down": mate,
        "help_requested": mate,
    }[kind]
    if skill.travel:
        return applies
    if skill.target == "enemy":
        return applies and target is cause
    if skill.target == "self":
        return applies and target is user
    return applies and target is (concerned if kind in ("ally_targeted", "help_requested", "ally_down") else user)
