"""Finding the way to a fighter, across the terrain or around it."""

import math

from sim.agents.mind import WAYPOINTS, DeadEnd, Mind, Waypoint
from sim.combat.book import UNLIMITED, Book
from sim.combat.codes import NOTHING, Drops
from sim.combat.space import length
from sim.combat.state import PATH_POINTS, Fighter, Path
from sim.combat.terrain import ground, walk
from sim.compiled.decorators import compiled, inlined

_CLEARANCE = 0.01
# In feet of walking
_CLIMB_COST, _JUMP_COST, _FALL_COST = 12.0, 2.0, 20.0
_START = WAYPOINTS


@compiled
def place_waypoints(book: Book, mind: Mind) -> None:
    """Just outside and just inside each corner: a shortest way bends only there."""
    for index in range(8 * book.area_count):
        area, point = book.areas[index >> 3], mind.waypoints[index]
        outward = _CLEARANCE if index & 4 else -_CLEARANCE
        point.x = area.right + outward if index & 1 else area.left - outward
        point.y = area.top + outward if index & 2 else area.bottom - outward
        point.z = ground(book, point.x, point.y)


@inlined
def aim_straight(path: Path, x: float, y: float, z: float, reach: float, drops: int) -> None:
    path.count, path.xs[0], path.ys[0], path.z = 1, x, y, z
    path.reach, path.drops, path.climbs = reach, drops, False


@compiled
def _leg_cost(book: Book, mind: Mind, start: Waypoint, x: float, y: float, z: float, reach: float) -> float:
    gait, trip = mind.gait, mind.trip
    gait.x, gait.y, gait.z = start.x, start.y, start.z
    aim_straight(mind.leg, x, y, z, reach, Drops.ANY)
    walk(book, mind.leg, gait, trip)
    if not trip.arrived:
        return math.inf
    return trip.walked + trip.climbed * _CLIMB_COST + trip.jumped * _JUMP_COST + trip.fallen * _FALL_COST


@compiled
def find_route(book: Book, mind: Mind, goal: Fighter, reach: float, path: Path, dead_end: DeadEnd) -> float:
    """A* from where `mind.gait` starts, with its abilities. Returns the cost in feet.

    Without a way the cost is infinite, and `path` is the straight line.
    """
    gait, last = mind.gait, dead_end.asked
    asked = (
        gait.x,
        gait.y,
        gait.z,
        goal.x,
        goal.y,
        goal.z,
        reach,
        gait.climb_feet,
        gait.longest_fall,
        1.0 + (gait.jump_feet + 1 if gait.jumps > 0 else 0.0),
    )
    known = True
    for place in range(len(asked)):
        known = known and last[place] == asked[place]
    cost = math.inf if known else _search(book, mind, goal, reach, path)
    if cost == math.inf:
        aim_straight(path, goal.x, goal.y, goal.z, reach, Drops.NONE)
        for place in range(len(asked)):
            last[place] = asked[place]
    return cost


@compiled
def _search(book: Book, mind: Mind, goal: Fighter, reach: float, path: Path) -> float:
    gait, start = mind.gait, mind.waypoints[_START]
    start.x, start.y, start.z, start.cost, start.previous = gait.x, gait.y, gait.z, 0.0, NOTHING
    gait.feet, gait.climbs = math.inf, UNLIMITED
    aim_straight(path, goal.x, goal.y, goal.z, reach, Drops.ANY)
    best, last = _leg_cost(book, mind, start, goal.x, goal.y, goal.z, reach), _START
    if mind.trip.arrived and mind.trip.climbed == 0 and mind.trip.fallen == 0:
        return best
    for index in range(8 * book.area_count):
        mind.waypoints[index].cost, mind.waypoints[index].settled = math.inf, False
    current = _START
    while True:
        current = _relax(book, mind, current, goal, reach, best)
        if current == NOTHING:
            break
        point = mind.waypoints[current]
        point.settled = True
        cost = point.cost + _leg_cost(book, mind, point, goal.x, goal.y, goal.z, reach)
        if cost < best:
            best, last = cost, current
    _trace_back(mind, last, path)
    return best


@inlined
def _relax(book: Book, mind: Mind, current: int, goal: Fighter, reach: float, best: float) -> int:
    """Try the legs from the current waypoint, and return the most promising one not yet settled."""
    here = mind.waypoints[current]
    chosen, promise = NOTHING, best
    for index in range(8 * book.area_count):
        point = mind.waypoints[index]
        if point.settled:
            continue
        rest = max(0.0, length(goal.x - point.x, goal.y - point.y) - reach)
        least = here.cost + length(point.x - here.x, point.y - here.y)
        if least < point.cost and least + rest < best:
            cost = here.cost + _leg_cost(book, mind, here, point.x, point.y, point.z, 0.0)
            if cost < point.cost:
                point.cost, point.previous = cost, current
        if point.cost + rest < promise:
            chosen, promise = index, point.cost + rest
    return chosen


@inlined
def _trace_back(mind: Mind, last: int, path: Path) -> None:
    """Put the first waypoints before the goal that `path` already holds."""
    legs, index = 0, last
    while index != _START:
        legs, index = legs + 1, mind.waypoints[index].previous
    path.count = min(legs + 1, PATH_POINTS)
    path.xs[path.count - 1], path.ys[path.count - 1] = path.xs[0], path.ys[0]
    index = last
    for leg in range(legs - 1, -1, -1):
        point = mind.waypoints[index]
        if leg < PATH_POINTS:
            path.xs[leg], path.ys[leg] = point.x, point.y
        if leg == PATH_POINTS - 1:
            path.z, path.reach = point.z, 0.0
        index = point.previous
