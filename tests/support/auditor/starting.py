"""Reads one activation from the log, checks it against the rules, and pays its cost."""

from auditor import harm, legality, resources
from auditor.fight import Active
from auditor.formulas import evaluate, names
from auditor.ground import bearing, within
from auditor.log import ticks

MODIFIERS = ("multitask", "multitask_after", "pause", "tandem", "halt", "anytime", "focus", "cooldown", "uses")
MODIFIERS += ("radius", "cone", "line", "costs", "hits", "max_targets", "against", "hosts", "upgrades_from")


def start(fight, trigger=None):
    log, event = fight.log, fight.log.next
    user, name = fight.named[event["fighter"]], event["skill"]
    skill, weapon = fight.data.skills[name], fight.data.weapons.get(event["weapon"])
    labels = legality.labels(fight, name, weapon)
    target = fight.named.get(event["target"])
    active = Active(user, name, skill, target, weapon, labels, next(fight.serial), ticks(event["seconds"]))
    active.trigger, active.origin = trigger, user.spot
    if name not in user.known:
        active.granters = [borne.applier for borne in user.conditions.values() if name in borne.data.grants]

    user.stamina -= event["amount"]
    fight.take("activate", user, target)
    user.stamina += event["amount"]
    log.require(user.standing, "the fallen do nothing")
    log.require(user.activations < fight.rules.activation_limit, "it is past the activation limit")
    log.require(not skill.tandem, "a Tandem skill needs a host")
    log.require(event["weapon"] in (None, *user.weapons), "it cannot wield that")
    log.require(event["amount"] <= user.stamina, "it cannot afford that")
    fault = legality.fault(fight, active)
    log.require(not fault, fault)
    while log.shows("tandem"):
        _add_tandem(fight, active, log.take("tandem", fighter=user.label)["skill"])
    user.stamina -= event["amount"]
    _price(fight, active, event["amount"])

    for part, data in [(name, skill), *active.tandems]:
        user.uses[part] += 1
        user.activated[part] += 1
        if data.cooldown:
            user.ready_after[part] = user.turns + data.cooldown
        fight.seen.update(f"modifier {key}" for key in MODIFIERS if getattr(data, key))
    fight.seen["modifier granted"] += name not in user.known
    fight.seen["modifier taunted"] += bool(target) and target is user.taunter()
    parts = [(name, skill, labels)]
    parts += [
        (*each, legality.labels(fight, each[0], legality.weapon_for(fight, active, each[1]))) for each in active.tandems
    ]
    resources.pay(fight, active, parts)
    user.activations += 1
    if user.activations == fight.rules.activation_limit:
        user.limited[name] += 1
        fight.take("limit", user, skill=name, amount=user.activations)
    _use_discounts(fight, user, parts)
    if target not in (None, user):
        user.watching = target
    if skill.throws or (skill.on_object and not target):
        _take_hold(fight, active)
    with fight.within_skill(user, labels):
        _set_out(fight, active)
    return active


def _use_discounts(fight, user, parts):
    for *_, labels in parts:
        used = [name for name, borne in user.conditions.items() if _is_mere_discount(borne, labels)]
        harm.remove_all(fight, user, used, "used")


def _is_mere_discount(borne, labels):
    data, edges = borne.data, borne.data.advantage.model_dump(exclude={"optional", "notes"})
    more = any(edges.values()) or data.incoming or data.absorb != "0" or data.on_hit or data.on_damaged
    more = more or data.on_miss or data.on_kill
    paid = not data.only or labels.intersection(data.only)
    return borne.until == "used" and data.modify.keys() == {"stamina_cost"} and paid and not more


def _add_tandem(fight, active, name):
    skill, require = fight.data.skills[name], fight.log.require
    require(skill.tandem and name not in dict(active.tandems), "it is no Tandem skill, or is added twice")
    require(not skill.hosts or active.labels.intersection(skill.hosts), "that is no host for it")
    fault = legality.unavailable(fight, active, name)
    require(not fault, fault)
    active.tandems.append((name, skill))


def _carrier(fight, active):
    """The Move that a jump is part of."""
    moves = [other for other in fight.performing(active.user) if other.data.travel == "move"]
    return moves[0] if moves and active.data.travel == "jump" else None


def _price(fight, active, paid):
    stamina, length = legality.cost(fight, active.user, active.name, active.weapon)
    length = 0 if _carrier(fight, active) else length
    for name, skill in active.tandems:
        more = legality.cost(fight, active.user, name, legality.weapon_for(fight, active, skill))
        stamina, length = stamina + more[0], length + more[1]
    active.climbs = active.data.travel == "move" and paid > stamina
    if active.climbs:
        stamina, length = stamina + fight.rules.climb_stamina, length + ticks(fight.rules.climb_seconds)
    fight.log.require((paid, active.length) == (stamina, length), f"it costs {stamina} stamina and {length} ticks")


def _set_out(fight, active):
    user = active.user
    if active.data.travel == "move":
        feet = active.data.effects[0].move
        active.move_feet = evaluate(feet, user) + (0 if names(feet, "move_feet") else user.modified("move_feet"))
    elif active.data.travel == "jump":
        active.jump_feet = user.rule("jump_feet")
        if carrier := _carrier(fight, active):
            carrier.jump_feet, active.carried = active.jump_feet, True
    fight.active.append(active)


def _take_hold(fight, active):
    user, log = active.user, fight.log
    name = log.next["detail"]
    creature = fight.named.get(name)
    weight = creature.character.body_weight if creature else name and fight.data.items[name].weight
    active.weight = log.take("thing", fighter=user.label, amount=weight)["amount"]
    near = [
        thing
        for thing in fight.objects
        if thing.item == name and within(user.spot, thing.spot, fight.rules.melee_range)
    ]
    if not active.data.throws:
        log.require(near, "no such object is in reach")
        active.thing = near[0]
        way = bearing(user.spot, near[0].spot) or user.heading()
        user.facing, user.facing_known, user.watching = way or user.facing, bool(way), None
        return
    limit = active.data.weight_limit
    log.require(not limit or weight <= user.rule(f"{limit}_limit"), "it is too heavy to throw")
    held = [pile for pile in (user.carries, user.bag) if pile[name]]
    if creature:
        log.require(creature.standing and creature not in (user, active.target), "it cannot throw that one")
        log.require(within(user.spot, creature.spot, fight.rules.melee_range), "the creature is out of reach")
        active.thing = creature
    elif held and not (near and fight.guess()):
        held[0][name] -= 1
        return
    else:
        log.require(near, "it has no such thing to throw")
        fight.objects.remove(near[0])
    if not user.character.npc and user.load() + weight > user.rule("carry_limit"):
        user.bag.clear()
        fight.take("drop_bag", user)
        log.require(user.load() + weight <= user.rule("carry_limit"), "it cannot carry that")
