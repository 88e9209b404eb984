"""Moving, jumping, being pushed or lifted, and falling."""

import math

from sim.engine.dice.evaluator import roll, simplest, value, value_for
from sim.engine.effects.checks import check
from sim.engine.effects.conditions import apply_condition, use_up
from sim.engine.effects.damage import wound
from sim.engine.effects.wards import ANY_DAMAGE
from sim.engine.effects.zones import cross_zones, update_zones
from sim.engine.space.geometry import direction, face, ground_to_close, length, put_at
from sim.engine.space.terrain import HAIR, begin_trip, find_ledge, ground, room_ahead, slide, walk
from sim.engine.state.book import Action, Book
from sim.engine.state.codes import (
    NOBODY,
    NOTHING,
    SLACK,
    Channel,
    Given,
    Harm,
    Log,
    Loss,
    Purpose,
    Test,
    Travel,
    Until,
    Way,
)
from sim.engine.state.events import log
from sim.engine.state.fight import Fight, Fighter, Mobility, MovePath, MoveResult
from sim.engine.turns.activations import lose_skills
from sim.jit.decorators import compiled, inlined
from sim.jit.records import rarely

AT_THE_EDGE = 100 * HAIR


@inlined
def feet_of(book: Book, fight: Fight, who: int, action: Action) -> int:
    """How far a Move or Jump goes."""
    formula = simplest(book, fight, action.feet, who, who)
    if book.formulas[formula].fixed:
        return book.formulas[formula].plus
    return value_for(book, fight, action.index, formula, who, who)


@compiled
def set_mobility(book: Book, fight: Fight, who: int, mobility: Mobility, feet: float, climbs: int) -> None:
    fighter = fight.fighters[who]
    build = book.builds[fighter.build]
    mobility.x, mobility.y, mobility.z, mobility.feet = fighter.x, fighter.y, fighter.z, feet
    mobility.climbs, mobility.jumps, mobility.safe_drop, mobility.longest_fall = climbs, 0, build.safe_drop, math.inf
    mobility.climb_feet = value(book, fight, build.climb_feet, who, who)


@compiled
def plan_travel(book: Book, fight: Fight, who: int, action: Action, path: MovePath) -> bool:
    """Work out where a Move or Jump would take the fighter. False if it leads nowhere."""
    fighter = fight.fighters[who]
    mobility, feet = fighter.mobility, feet_of(book, fight, who, action)
    if fighter.moving:
        if action.travel == Travel.MOVE or mobility.feet <= AT_THE_EDGE:
            return False
        mobility.jumps, mobility.jump_feet = fighter.trip.jumped + 1, feet
        walk(book, fighter.path, mobility, fighter.leap)
        return fighter.leap.jumped > fighter.trip.jumped
    own = fighter.path
    own.count, own.z, own.reach, own.drops = path.count, path.z, path.reach, path.drops
    for point in range(path.count):
        own.xs[point], own.ys[point] = path.xs[point], path.ys[point]
    if action.travel == Travel.JUMP:
        set_mobility(book, fight, who, mobility, AT_THE_EDGE, 0)
        mobility.jumps, mobility.jump_feet = 1, feet
        walk(book, own, mobility, fighter.trip)
        return fighter.trip.jumped > 0
    set_mobility(book, fight, who, mobility, feet, path.climbs)
    walk(book, own, mobility, fighter.trip)
    mobility.climbs = fighter.trip.climbed
    return feet > 0 and (fighter.trip.walked > SLACK / 4 or fighter.trip.z != fighter.z or fighter.trip.rise != 0)


@compiled
def complete_travel(book: Book, fight: Fight, who: int, in_move: bool, credit: int) -> None:
    fighter = fight.fighters[who]
    trip = fighter.trip
    if in_move:
        if fighter.moving:
            fighter.mobility.jumps = fighter.leap.jumped
            walk(book, fighter.path, fighter.mobility, trip)
        return
    face(fighter, trip.heading_x, trip.heading_y)
    way = Way.JUMPED if trip.jumped > 0 else Way.CLIMBED if trip.climbed > 0 else Way.MOVED
    if book.actions[fight.action].travel == Travel.MOVE:
        use_up(book, fight, who, 1 << Channel.MOVE_FEET, who)
    _arrive(book, fight, who, who, trip, way, credit)


@compiled
def _arrive(book: Book, fight: Fight, source: int, who: int, trip: MoveResult, way: int, credit: int) -> None:
    fighter = fight.fighters[who]
    x, y, z = fighter.x, fighter.y, fighter.z
    put_at(fight, fighter, trip.x, trip.y, trip.z)
    log(fight, Log.MOVE, source, who, credit, int(trip.walked * 10 + 0.5), way, 0)
    if rarely(fight.zone_count > 0):
        base = fight.depth
        if way < Way.LIFTED:
            _pass_through_zones(book, fight, who, trip, x, y, z)
        update_zones(book, fight, base)
    if way == Way.PUSHED or way == Way.THROWN:
        lose_skills(book, fight, who, Loss.FOCUS_BROKEN)
    if way == Way.THROWN or way == Way.LIFTED or trip.fallen > 0:
        lose_skills(book, fight, who, Loss.FELL)
    if trip.fallen > book.builds[fighter.build].safe_drop:
        _fall(book, fight, source, who, int(trip.fallen), credit)


@compiled
def _pass_through_zones(book: Book, fight: Fight, who: int, trip: MoveResult, x: float, y: float, z: float) -> None:
    """Follows the trip from its start at (x, y, z). Each leg is taken to be at the height where it began."""
    path, base = fight.fighters[who].path, fight.depth
    for point in range(trip.bends):
        cross_zones(book, fight, who, x, y, path.xs[point], path.ys[point], z, base)
        x, y, z = path.xs[point], path.ys[point], ground(book, path.xs[point], path.ys[point])
    cross_zones(book, fight, who, x, y, trip.x, trip.y, z, base)


@compiled
def _fall(book: Book, fight: Fight, source: int, who: int, feet: int, credit: int) -> None:
    fighter = fight.fighters[who]
    formula = book.builds[fighter.build].fall_damage
    log(fight, Log.FALL, who, NOBODY, NOTHING, feet, 0, 0)
    fight.given[Given.FEET] = feet
    damage = max(0, roll(book, fight, formula, who, who, who, Purpose.OTHER, 0))
    log(fight, Log.DEFENSE, source, who, NOTHING, 0, 0, 0)
    wound(book, fight, source, who, damage, credit, Harm.FALL, ANY_DAMAGE)
    if fighter.health > 0 and book.formulas[formula].rolls and book.rules.fall_condition != NOTHING:
        apply_condition(book, fight, who, book.rules.fall_condition, source, credit, Until.FIGHT_ENDS, 0, False)


@inlined
def _closing(book: Book, fight: Fight, one: int, other: int, feet: float) -> float:
    """Limits the feet of a dash or a pull, so that it stops at melee range."""
    a, b = fight.fighters[one], fight.fighters[other]
    return min(feet, ground_to_close(length(b.x - a.x, b.y - a.y), b.z - a.z, book.rules.melee_range))


@compiled
def push_line(book: Book, fight: Fight, user: int, who: int, feet: int) -> tuple[float, float, float]:
    """The direction and length of a push by `user`. Negative feet pull."""
    dx, dy = direction(fight, fight.fighters[user], fight.fighters[who].x, fight.fighters[who].y)
    if feet >= 0:
        return dx, dy, float(feet)
    return -dx, -dy, _closing(book, fight, user, who, -feet)


@compiled
def push(book: Book, fight: Fight, source: int, away_from: int, who: int, feet: int, credit: int) -> None:
    fighter, trip = fight.fighters[who], fight.shove
    dx, dy, far = push_line(book, fight, away_from, who, feet)
    begin_trip(trip, fighter.x, fighter.y, fighter.z)
    slide(book, trip, dx, dy, far, 0.0)
    build = book.builds[fighter.build]
    if trip.rise < 0 and check(book, fight, who, who, build.grab_check, build.ledge_dc, 0, NOTHING, Test.GRAB) < 0:
        slide(book, trip, dx, dy, far, math.inf)
    if feet != 0:
        _arrive(book, fight, source, who, trip, Way.PUSHED, credit)


@inlined
def _dash_line(book: Book, fight: Fight, user: int, toward: int, feet: int) -> tuple[float, float, float]:
    """The direction and length of a dash or a teleport. Negative feet lead away."""
    dx, dy = direction(fight, fight.fighters[user], fight.fighters[toward].x, fight.fighters[toward].y)
    if feet < 0:
        return -dx, -dy, float(-feet)
    return dx, dy, float(feet) if toward == user else _closing(book, fight, user, toward, feet)


@compiled
def dash(book: Book, fight: Fight, user: int, toward: int, feet: int, credit: int) -> None:
    """It stops at a wall, and at a drop that would hurt."""
    fighter, trip = fight.fighters[user], fight.shove
    dx, dy, far = _dash_line(book, fight, user, toward, feet)
    begin_trip(trip, fighter.x, fighter.y, fighter.z)
    slide(book, trip, dx, dy, far, book.builds[fighter.build].safe_drop)
    trip.fallen = 0.0
    if trip.walked > SLACK / 4:
        face(fighter, trip.heading_x, trip.heading_y)
        _arrive(book, fight, user, user, trip, Way.DASHED, credit)


@compiled
def teleport(book: Book, fight: Fight, user: int, toward: int, feet: int, credit: int) -> None:
    """It lands on ground that is level with its target, or with its start.

    If the usual end is neither, as in a pit, it goes on toward its target if it can, and otherwise falls short.
    """
    fighter, target, trip = fight.fighters[user], fight.fighters[toward], fight.shove
    dx, dy, far = _dash_line(book, fight, user, toward, feet)
    far, closes = room_ahead(book, fighter.x, fighter.y, dx, dy, far), feet > 0 and toward != user
    furthest = min(float(feet), length(target.x - fighter.x, target.y - fighter.y)) if closes else far
    onward = far
    while onward < furthest and _ground_at(book, fighter, dx, dy, onward) != target.z:
        onward = min(onward + 1, furthest)
    if closes and _ground_at(book, fighter, dx, dy, onward) == target.z:
        far = onward
    else:
        while far > 0 and _ground_at(book, fighter, dx, dy, far) != fighter.z:
            far -= 1
    if far > SLACK / 4:
        begin_trip(trip, fighter.x + dx * far, fighter.y + dy * far, _ground_at(book, fighter, dx, dy, far))
        trip.walked = far
        face(fighter, dx, dy)
        _arrive(book, fight, user, user, trip, Way.TELEPORTED, credit)


@inlined
def _ground_at(book: Book, fighter: Fighter, dx: float, dy: float, feet: float) -> float:
    return ground(book, fighter.x + dx * feet, fighter.y + dy * feet) if book.area_count > 0 else 0.0


@compiled
def at_ledge(book: Book, fight: Fight, who: int) -> bool:
    """Whether the fighter could be lifted. If so, `fight.shove` is where it would stand."""
    fighter = fight.fighters[who]
    return find_ledge(book, fighter, value(book, fight, book.builds[fighter.build].lift_feet, who, who), fight.shove)


@compiled
def lift(book: Book, fight: Fight, user: int, who: int, credit: int) -> None:
    if at_ledge(book, fight, who):
        _arrive(book, fight, user, who, fight.shove, Way.LIFTED, credit)


@compiled
def land_thrown(book: Book, fight: Fight, user: int, who: int, target: int, credit: int) -> None:
    """A thrown creature comes down beside what it was thrown at, hit or miss."""
    fighter, spot, trip = fight.fighters[who], fight.fighters[target], fight.shove
    begin_trip(trip, spot.x, spot.y, spot.z)
    trip.walked, trip.fallen = length(spot.x - fighter.x, spot.y - fighter.y), max(0.0, fighter.z - spot.z)
    _arrive(book, fight, user, who, trip, Way.THROWN, credit)


@compiled
def push_object(book: Book, fight: Fight, user: int, index: int, feet: int, credit: int) -> None:
    thing, trip = fight.objects[index], fight.shove
    dx, dy = direction(fight, fight.fighters[user], thing.x, thing.y)
    sign = -1.0 if feet < 0 else 1.0
    begin_trip(trip, thing.x, thing.y, thing.z)
    slide(book, trip, sign * dx, sign * dy, float(abs(feet)), math.inf)
    thing.x, thing.y, thing.z = trip.x, trip.y, trip.z
    log(fight, Log.MOVE_OBJECT, user, NOBODY, credit, int(trip.walked * 10 + 0.5), index, int(trip.fallen))
