"""Who is in an area, and whom a skill misses."""

import math

from auditor import checks, harm, sight
from auditor.formulas import evaluate
from auditor.ground import SLACK, across, bearing, within
from auditor.legality import length_of, reach


def members(fight, user, area, target, fallen=False, **words):
    """The fighters in an area, in the order that `nth` counts them."""
    own = getattr(area, "to", None) == "self"
    centre = user if own or area.around == "self" or area.radius is None else target
    usual = user.side if own or fallen else target.side
    side = {None: usual, "allies": user.side, "enemies": _other_side(user), "all": None}[area.hits]
    spared = user if area.hits == "all" and centre is user else None
    left = [
        other
        for other in fight.order
        if side in (None, other.side) and other is not spared and (other.fallen if fallen else other.standing)
    ]
    if area.radius is None:
        left = [other for other in left if other is not user and _is_in_the_shape(fight, user, area, target, other)]
    most, found = evaluate(area.max_targets or len(left), user, target, **words), []
    while len(found) < most:
        near = [other for other in left if other not in found and within(centre.spot, other.spot, length_of(area))]
        near = [other for other in near if sight.has_line(centre, other)]
        if not near:
            break
        least = min(math.dist(centre.spot, other.spot) for other in near)
        nearest = next(one for one in near if math.dist(centre.spot, one.spot) ** 2 <= least**2 + SLACK)
        found.append(target if target in near else nearest)
        centre = found[-1] if area.around == "previous" else centre
    return found


def _is_in_the_shape(fight, user, area, target, other):
    way, to_it = bearing(user.spot, target.spot) or user.heading(), bearing(user.spot, other.spot)
    if other is target or not to_it:
        return other is target
    if not way:
        return fight.guess()
    angle = abs(math.remainder(math.atan2(*way) - math.atan2(*to_it), math.tau))
    if area.cone is not None:
        return angle <= math.radians(area.angle / 2) + SLACK
    feet = across(user.spot, other.spot)
    return feet * math.cos(angle) > SLACK and feet * math.sin(angle) <= area.width / 2 + SLACK


def _other_side(fighter):
    return "foes" if fighter.side == "party" else "party"


def reaches(fight, active, target):
    """Rolls to hit a fighter, which happens only once for the whole skill."""
    if target not in active.reached:
        why = _spared(fight, active, target) if target is active.target else None
        why = why or (None if _hits(fight, active, target) else "roll")
        if why:
            fight.take("miss", active.user, target, skill=active.name, detail=why)
        if why in ("roll", "foiled"):
            with fight.between(active.user, target):
                fight.missing.append(harm.in_order([(active.user, target, "on_miss")]))
                checks.use_up(fight, active.user, parts=["on_miss"])
        active.reached[target] = not why
    return active.reached[target]


def _spared(fight, active, target):
    user, thrown = active.user, active.thing
    in_range = within(user.spot, (active.shielded or target).spot, reach(fight, active.data, active.weapon))
    if thrown and not (in_range and thrown.standing and within(user.spot, thrown.spot, fight.rules.melee_range)):
        active.thing = None
        return "range"
    if target.fled:
        return "fled"
    if target.standing == (active.data.target == "fallen_ally"):
        return "risen" if target.standing else "fallen"
    if not in_range:
        return "range"
    return "sight" if not sight.has_line(user, active.shielded or target) else "foiled" if active.foiled else None


def number_to_reach(fight, active, target):
    """It is 0 unless the skill makes a check to hit."""
    if fight.rules.to_hit != "check" or "attack" not in active.data.tags:
        return 0
    with fight.between(active.user, target):
        return evaluate(fight.rules.to_hit_dc, active.user, target, stat=target.fact(fight.rules.evade_attribute))


def _still_hits(fight, active, target):
    raised = number_to_reach(fight, active, target) - active.held_against
    if not raised:
        return True
    fight.seen["number to reach changed"] += 1
    with fight.between(active.user, target):
        checks.use_up(fight, target)
    margin = active.margin - raised
    return _judged(fight, active, target, checks.Result(margin >= 0, margin, active.naturals[target]))


def _judged(fight, active, target, roll):
    if fight.rules.to_hit == "automatic" or fight.rules.hits_if == "margin >= 0":
        return roll.won or fight.rules.to_hit == "automatic"
    return bool(evaluate(fight.rules.hits_if, active.user, target, margin=roll.margin, natural=roll.natural))


def _hits(fight, active, target):
    rules, user = fight.rules, active.user
    if active.held_against is not None and target is active.target:
        return _still_hits(fight, active, target)
    if "attack" not in active.data.tags or target is user:
        return True
    attribute = active.data.attribute or (active.weapon or fight.data.weapons[user.weapons[0]]).attribute
    if rules.to_hit == "clash":
        roll = checks.clash(fight, user, target, attribute, rules.evade_attribute, "to_hit")
    elif rules.to_hit == "check":
        roll = checks.check(fight, user, target, attribute, number_to_reach(fight, active, target), "to_hit")
    elif event := fight.log.leads_to("check", detail="natural", target=target.label):
        roll = checks.check(fight, user, target, attribute, event["against"], "natural")
    else:
        active.naturals[target] = None  # so that a formula which needs the missing roll fails
        return True
    active.naturals[target] = roll.natural
    active.margin = roll.margin * (rules.to_hit != "automatic")
    return _judged(fight, active, target, roll)
