"""Moves, shoves, lifts and falls."""

import math
from itertools import count, pairwise

from auditor import checks, dice, harm, zones
from auditor.fight import spot_of
from auditor.ground import EDGE, SLACK, across, along, bearing, within

ROUNDING = 0.07  # the log gives feet in tenths


def _arrive(fight, user, mover, **columns):
    """Moves the fighter to where the log says, for the caller to check. Returns the origin and the feet."""
    if not fight.log.shows("move"):
        fight.log.fail(f"expected {mover.label} to move")
    origin, mover.spot = mover.spot, spot_of(fight.log.next)
    event = fight.take("move", user, mover, **columns)
    fight.log.require(mover.spot[2] in fight.ground.heights_near(*mover.spot[:2]), "it is not on the ground")
    fight.log.require(fight.ground.holds(mover.spot), "it is beyond the end of the ground")
    fight.seen["ground ends"] += "where the ground ends" in event["text"]
    if event["detail"] in ("pushed", "dashed"):
        zones.pass_straight(fight, mover, origin)
    elif event["detail"] in ("moved", "climbed", "jumped"):
        zones.pass_on_a_move(fight, mover, origin, event["amount"])
    zones.update(fight)
    return origin, event["amount"]


def _lose_move(fight, fighter):
    harm.lose(fight, [active for active in fight.performing(fighter) if active.data.travel], "fell")


def _hurts(fighter, feet):
    return feet > 0 and bool(fighter.rule("fall_damage", feet=int(feet)).dice)


def fall(fight, source, fighter, feet):
    if feet > 0:
        _lose_move(fight, fighter)
    if _hurts(fighter, feet):
        fight.take("fall", fighter, amount=feet)
        amount = dice.total(fight, fight.log.next["text"], fighter.rule("fall_damage", feet=int(feet)))
        amount = harm.wound(fight, source, fighter, amount, detail="fall", roll=amount, against=0)
        harm.suffer(fight, source, fighter, amount)
        if fighter.standing:
            harm.apply(fight, source, fighter, fight.rules.fall_condition)


def travel(fight, source, active):
    """The log gives a path's length and its end but not its bends, so only a straight one is followed edge by edge."""
    user, log, origin = active.user, fight.log, active.origin
    if active.data.travel == "move":
        checks.use_up(fight, user, keys={"move_feet"})
    jumped, jump, climb = log.shows("move", detail="jumped"), max(0, active.jump_feet or 0), user.rule("climb_feet")
    _, feet = _arrive(fight, user, user)
    straight = across(origin, user.spot)
    user.facing, user.watching = bearing(origin, user.spot) or user.facing, None
    log.require(straight <= feet + ROUNDING, "it is further from its start than it walked")
    log.require(feet <= max(0, active.move_feet) + jump * jumped + ROUNDING, "it went too far")
    log.require(not jumped or active.jump_feet is not None, "it never jumped")
    log.require(user.spot[2] - origin[2] <= climb * active.climbs + jump * jumped, "it cannot get up there")
    for spot in active.leaves:
        stays = within(spot, user.spot, fight.rules.melee_range)
        log.require(not stays or active.jump_feet is not None, "it drew a reaction by leaving, but stayed in reach")
    if not fight.encounter.terrain:
        log.require(not active.climbs and not jumped, "there is nothing to climb or jump")
    fell = log.shows("fall", fighter=user.label)
    if fell:
        log.require(fight.encounter.terrain, "there is nothing to fall from")
        fall(fight, source, user, log.next["amount"])
    elif not (active.climbs or jumped):
        heights = {0, *(area.height for area in fight.encounter.terrain)}
        steps = sorted(height for height in heights if user.spot[2] <= height <= origin[2])
        log.require(not any(_hurts(user, high - low) for low, high in pairwise(steps)), "it should have fallen")
    user.facing_known = not fight.encounter.terrain and abs(feet - straight) < ROUNDING


def _closing(fight, user, target, feet):
    """The part of `feet` that is left before melee range."""
    rise = abs(user.spot[2] - target.spot[2])
    reach = math.sqrt(max(0, fight.rules.melee_range**2 - rise**2))
    return max(0, min(feet, across(user.spot, target.spot) - reach))


def _line(fight, origin, goal, feet, mover):
    """From one fighter toward another, or backward for negative feet. On one spot it is the first one's facing."""
    way = bearing(origin.spot, goal.spot) or origin.heading()
    if way is None:
        # A Move's last bend is not in the log, so the way that it faces can only be seen from where it goes.
        moves = (event for event in fight.log.ahead(4) if event["event"] == "move" and event["target"] == mover.label)
        event = next(moves, None)
        return event and bearing(mover.spot, spot_of(event))
    return way if feet > 0 else (-way[0], -way[1])


def _slid(fight, source, mover, kind, way, feet, height):
    origin, logged = _arrive(fight, source.user, mover, detail=kind)
    goal = (*along(origin, way, feet), height)
    fight.log.require(math.dist(goal, mover.spot) <= EDGE, f"it should come to {goal}")
    fight.log.require(abs(logged - feet) < ROUNDING, f"it went {feet} ft")
    return origin


def push(fight, source, pusher, mover, feet):
    if not feet:
        return
    way = _line(fight, pusher, mover, feet, mover)
    feet = feet if feet > 0 else _closing(fight, pusher, mover, -feet)
    went, height, at_edge = fight.ground.slide(mover.spot, way, feet, 0) if way else (0, mover.spot[2], False)
    grabs = at_edge or (fight.log.leads_to("check", detail="grab") and pusher.heading() is None)
    if grabs and not checks.check(fight, mover, mover, fight.rules.grab_attribute, mover.rule("ledge_dc"), "grab").won:
        went, height, _ = fight.ground.slide(mover.spot, way, feet, math.inf)
    origin = _slid(fight, source, mover, "pushed", way or (0, 0), went, height)
    harm.break_focus(fight, mover)
    fall(fight, source, mover, origin[2] - height)


def dash(fight, source, target, feet):
    user = source.user
    way = _line(fight, user, target, feet, user)
    feet = abs(feet) if feet < 0 or target is user else _closing(fight, user, target, feet)
    blind = not (bearing(user.spot, target.spot) or user.heading())
    if blind and not (way and fight.log.shows("move", target=user.label, detail="dashed") and fight.guess()):
        return
    deepest = next(drop for drop in count(1) if _hurts(user, drop)) - 1
    went, height, _ = fight.ground.slide(user.spot, way, feet, deepest)
    if went > EDGE or (went > SLACK / 4 and fight.log.shows("move", target=user.label, detail="dashed", amount=0)):
        _slid(fight, source, user, "dashed", way, went, height)
        user.facing, user.facing_known, user.watching = way, True, None


def teleport(fight, source, target, feet):
    """Where its usual end is not level, it tries each foot on toward its target, and then each foot back."""
    user, ground = source.user, fight.ground
    way, closes = _line(fight, user, target, feet, user), feet > 0 and target is not user
    blind = not (bearing(user.spot, target.spot) or user.heading())
    if blind and not (way and fight.log.shows("move", target=user.label, detail="teleported") and fight.guess()):
        return
    usual = ground.room(user.spot, way, _closing(fight, user, target, feet) if closes else abs(feet))
    furthest = min(feet, across(user.spot, target.spot))
    ends = [(min(usual + step, furthest), target.spot[2]) for step in range(abs(feet) + 1) if closes]
    ends += [(usual - step, user.spot[2]) for step in range(math.ceil(usual))]
    went, height = next((end for end in ends if ground.height(*along(user.spot, way, end[0])) == end[1]), (0, 0))
    if went > SLACK / 4:
        _slid(fight, source, user, "teleported", way, went, height)
        user.facing, user.facing_known, user.watching = way, True, None


def push_object(fight, source, thing, feet):
    way = bearing(source.user.spot, thing.spot) or source.user.facing
    logged = fight.take("move_object", source.user, detail=thing.item)["amount"]
    feet = fight.ground.room(thing.spot, way, feet)
    went, height, _ = fight.ground.slide(thing.spot, way, feet, math.inf)
    fight.log.require(abs(logged - went) < ROUNDING, f"it should go {went} ft")
    thing.spot = (*along(thing.spot, way, went - 1e-4 * (went < feet)), height)


def lift(fight, source, target):
    if target.fact("at_ledge"):
        highest = target.rule("lift_feet")
        origin, _ = _arrive(fight, source.user, target, detail="lifted")
        fight.log.require(0 < target.spot[2] - origin[2] <= highest, "that is no ledge to lift to")
        fight.log.require(across(origin, target.spot) <= fight.rules.melee_range + EDGE, "the ledge is too far")
        _lose_move(fight, target)


def land(fight, source, thrown, target):
    origin, _ = _arrive(fight, source.user, thrown, detail="thrown")
    fight.log.require(within(thrown.spot, target.spot, 0), "it should land on its target's spot")
    harm.break_focus(fight, thrown)
    _lose_move(fight, thrown)
    fall(fight, source, thrown, origin[2] - thrown.spot[2])
