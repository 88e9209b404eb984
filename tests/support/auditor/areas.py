"""Who is in an area, and whom a skill misses."""

import math

from auditor import checks
from auditor.formulas import evaluate
from auditor.ground import SLACK, within
from auditor.legality import reach


def members(fight, user, area, target, fallen=False):
    """The fighters in an area, in the order that `nth` counts them."""
    own = getattr(area, "to", None) == "self"
    centre = user if own or area.around == "self" else target
    usual = user.side if own or fallen else target.side
    side = {None: usual, "allies": user.side, "enemies": _other_side(user), "all": None}[area.hits]
    spared = user if area.hits == "all" and centre is user else None
    left = [
        other
        for other in fight.order
        if side in (None, other.side) and other is not spared and (other.fallen if fallen else other.standing)
    ]
    most, found = evaluate(area.max_targets or len(left), user, target), []
    while len(found) < most:
        near = [other for other in left if other not in found and within(centre.spot, other.spot, area.radius)]
        if not near:
            break
        least = min(math.dist(centre.spot, other.spot) for other in near)
        nearest = next(one for one in near if math.dist(centre.spot, one.spot) ** 2 <= least**2 + SLACK)
        found.append(target if target in near else nearest)
        centre = found[-1] if area.around == "previous" else centre
    return found


def _other_side(fighter):
    return "foes" if fighter.side == "party" else "party"


def reaches(fight, active, target):
    """Rolls to hit a fighter, which happens only once for the whole skill."""
    if target not in active.reached:
        why = _spared(fight, active, target) if target is active.target else None
        why = why or (None if _hits(fight, active, target) else "roll")
        if why:
            fight.take("miss", active.user, target, skill=active.name, detail=why)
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
    return "range" if not in_range else "foiled" if active.foiled else None


def _hits(fight, active, target):
    rules, user = fight.rules, active.user
    if "attack" not in active.data.tags or target is user:
        return True
    attribute = active.data.attribute or (active.weapon or fight.data.weapons[user.weapons[0]]).attribute
    if rules.to_hit == "clash":
        roll = checks.clash(fight, user, target, attribute, rules.evade_attribute, "to_hit")
    elif rules.to_hit == "check":
        dc = target.rule("rating", stat=target.fact(rules.evade_attribute))
        roll = checks.check(fight, user, target, attribute, dc, "to_hit")
    elif event := fight.log.leads_to("check", detail="natural", target=target.label):
        roll = checks.check(fight, user, target, attribute, event["against"], "natural")
    else:
        active.naturals[target] = None  # so that a formula which needs the missing roll fails
        return True
    active.naturals[target] = roll.natural
    return roll.won or rules.to_hit == "automatic"
