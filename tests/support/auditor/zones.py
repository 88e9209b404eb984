"""Who is in which zone. The `on_enter` lists that this sets off wait in `fight.entering`."""

import math
from dataclasses import dataclass, field

from auditor import harm
from auditor.fighters import Borne
from auditor.ground import SLACK, across

# A Move may bend this far from the straight line and yet seem straight, since the log rounds its length.
_UNSEEN_BEND = 1.5


@dataclass(eq=False)
class Zone:
    """An encounter's rectangle, which has `spans`, or a sphere that has a maker."""

    condition: str
    spans: tuple = ()
    maker: object = None
    credit: tuple = None
    spot: tuple = ()
    radius: float = 0
    hits: str = "all"
    follows: object = None
    ends: tuple = (math.inf,)  # the round, and the place in the order, of the turn that it ends with
    sustained: bool = False
    number: int = None
    inside: list = field(default_factory=list)

    def feet_outside(self, spot):
        """It is negative inside."""
        if not self.spans:
            return math.dist(spot, self.follows.spot if self.follows else self.spot) - self.radius
        beyond = [max(low - at, at - high) for at, (low, high) in zip(spot, self.spans, strict=False)]
        return math.hypot(*beyond) if min(beyond) > 0 else max(beyond)

    def affects(self, fighter):
        side = self.hits == "all" or (fighter.side == self.maker.side) == (self.hits == "allies")
        return side and (not self.follows or self.follows.standing)

    def holds(self, fighter):
        return self.affects(fighter) and self.feet_outside(fighter.spot) <= SLACK

    def is_open_to(self, fighter):
        return fighter not in self.inside and self.affects(fighter) and not fighter.is_immune(self.condition)


def begin(fight):
    fight.zones = [Zone(zone.condition, (zone.x, zone.y)) for zone in fight.encounter.zones]


def make(fight, source, effect, centre, turns):
    maker = source.user
    zone = Zone(effect.zone, (), maker, source.credit, centre.spot, effect.radius, effect.hits or "all")
    zone.follows, zone.sustained = centre if effect.follows else None, effect.sustain
    if effect.turns:
        is_yet_to_act = fight.owner is not None and maker.place > fight.owner.place
        zone.ends = (fight.round + turns - is_yet_to_act, maker.place)
    detail = "aura" if effect.follows else "zone"
    zone.number = fight.take("zone", maker, centre, condition=effect.zone, amount=effect.radius, detail=detail)["place"]
    fight.zones.append(zone)
    for old in fight.zones[:-1]:
        if _adds_nothing(fight, old, zone):
            zone.inside, old.inside = old.inside, []
            end(fight, old, "removed")
            break


def _adds_nothing(fight, old, new):
    same = all(getattr(old, key) == getattr(new, key) for key in ("condition", "maker", "radius", "hits", "follows"))
    same = same and (new.follows or old.spot == new.spot) and old.sustained == new.sustained
    return same and old.ends <= new.ends and fight.data.conditions[new.condition].stacks == 1


def end(fight, zone, why):
    fight.take("zone_end", zone.maker, place=zone.number, detail=why)
    for fighter in fight.log.in_its_order(zone.inside):
        _leave(fight, zone, fighter)
    fight.zones.remove(zone)


def expire(fight, turn_is_over):
    now = (fight.round, fight.owner.place)
    for zone in fight.zones[::-1]:
        if zone.ends < now or (turn_is_over and zone.ends == now):
            end(fight, zone, "expired")


def vacate(fight, fighter):
    """A summons takes the place of one who is out, and whose auras now end."""
    for zone in fight.zones[::-1]:
        zone.inside = [other for other in zone.inside if other is not fighter]
        if zone.follows is fighter:
            end(fight, zone, "removed")


def update(fight):
    """Everyone enters before anyone leaves. Those who are out keep what they had."""
    for zone in fight.zones:
        for fighter in fight.order:
            if fighter.standing and zone.is_open_to(fighter) and zone.holds(fighter):
                _enter(fight, zone, fighter)
    for zone in fight.zones:
        for fighter in fight.log.in_its_order([one for one in zone.inside if one.standing and not zone.holds(one)]):
            _leave(fight, zone, fighter)


def is_overdue(fight):
    """Whether the log now puts a fighter into a zone that it has been standing in since an immunity ended."""
    fighter, name = fight.named.get(fight.log.next["target"]), fight.log.next["condition"]
    return fight.log.shows("enter") and any(
        zone.condition == name and zone.is_open_to(fighter) and zone.holds(fighter) for zone in fight.zones
    )


def _enter(fight, zone, fighter):
    name, applier = zone.condition, zone.maker or fighter
    zone.inside.append(fighter)
    borne = fighter.conditions.setdefault(
        name, Borne(name, fight.data.conditions[name], None, None, next(fight.serial))
    )
    borne.zoned += 1
    if borne.zoned > borne.data.stacks:
        return
    if not borne.applied:
        borne.applier, borne.credit = applier, zone.credit
    fight.take("enter", applier, fighter, condition=name, amount=borne.stacks)
    harm.take_hold(fight, fighter, borne)
    if borne.data.on_enter:
        fight.entering.append((harm.Source(applier, zone.credit, condition=name), fighter))


def _leave(fight, zone, fighter):
    zone.inside.remove(fighter)
    borne = fighter.conditions[zone.condition]
    before, borne.zoned = borne.stacks, borne.zoned - 1
    if borne.stacks < before:
        fight.take("remove", fighter, condition=borne.name, detail="left_zone", left=borne.stacks)
    if not borne.applied:
        fighter.shed(borne.name)


def _nearest_point(zone, start, goal):
    """The share of a line at which it is deepest in the zone, or nearest to it. Every zone is convex."""
    low, high = 0, 1
    for _ in range(60):
        one, other = (2 * low + high) / 3, (low + 2 * high) / 3
        nearer = zone.feet_outside(_point(start, goal, one)) <= zone.feet_outside(_point(start, goal, other))
        low, high = (low, other) if nearer else (one, high)
    return low


def _entry(zone, start, goal):
    """The share of a line at which it enters the zone, or None."""
    low, high = 0, _nearest_point(zone, start, goal)
    if zone.feet_outside(_point(start, goal, high)) > SLACK:
        return None
    for _ in range(40):
        middle = (low + high) / 2
        low, high = (low, middle) if zone.feet_outside(_point(start, goal, middle)) <= 1e-12 else (middle, high)
    return round(high, 7)


def _point(start, goal, share):
    """A way is taken to stay at the height where it began."""
    return start[0] + (goal[0] - start[0]) * share, start[1] + (goal[1] - start[1]) * share, start[2]


def pass_straight(fight, mover, start):
    """It meets the zones in the order of its way, and has left one by the time that it enters another beyond it."""
    zones = [zone for zone in fight.zones if zone.follows is not mover]
    met = [(_entry(zone, start, mover.spot), zone) for zone in zones if mover not in zone.inside]
    for share, zone in sorted((each for each in met if each[0] is not None), key=lambda each: each[0]):
        if zone.is_open_to(mover):
            for other in zones:
                if mover in other.inside and other.feet_outside(_point(start, mover.spot, share)) > 1e-4:
                    _leave(fight, other, mover)
            _enter(fight, zone, mover)
            fight.seen["zone passed through"] += not zone.holds(mover)


def pass_on_a_move(fight, mover, start, feet):
    """The log does not give a Move's bends. Where they could matter, it is believed about any zone within reach."""
    depths = (
        zone.feet_outside(_point(start, mover.spot, _nearest_point(zone, start, mover.spot))) for zone in fight.zones
    )
    is_straight = abs(feet - across(start, mover.spot)) < 0.07 and not fight.encounter.terrain
    if is_straight and all(abs(depth) > _UNSEEN_BEND for depth in depths):
        pass_straight(fight, mover, start)
        return
    log, zones = fight.log, [zone for zone in fight.zones if zone.follows is not mover]
    while event := _next_entry(log, mover):
        while log.next is not event:
            if not _leave_one(fight, mover, zones, log.next["condition"]):
                return
        found = [
            zone
            for zone in zones
            if (zone.condition, (zone.maker or mover).label) == (event["condition"], event["fighter"])
            and zone.is_open_to(mover)
            and (fight.encounter.terrain or zone.feet_outside(mover.spot) <= feet + 0.1)
        ]
        if not found:
            return
        # It has left a like zone unseen, if it also has the condition from an effect or a passive.
        while (borne := mover.conditions.get(event["condition"])) and borne.zoned >= borne.data.stacks:
            if not _leave_one(fight, mover, zones, borne.name):
                return
        _enter(fight, _one_of(fight, sorted(found, key=lambda zone: not zone.holds(mover))), mover)


def _leave_one(fight, mover, zones, condition):
    held = [zone for zone in zones if mover in zone.inside and zone.condition == condition]
    if held:
        _leave(fight, _one_of(fight, sorted(held, key=lambda zone: zone.holds(mover))), mover)
    return bool(held)


def _next_entry(log, mover):
    """The mover's next `enter`, if it only leaves zones before that."""
    for event in log.ahead(20):
        if (event["detail"], event["fighter"]) != ("left_zone", mover.label):
            return event if (event["event"], event["target"]) == ("enter", mover.label) else None
    return None


def _one_of(fight, zones):
    return next((zone for zone in zones[:-1] if fight.guess()), zones[-1])
