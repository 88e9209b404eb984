"""Bends a Move round the zones that lie in its way."""

import math
from typing import Annotated

from sim.engine.effects.zones import could_enter
from sim.engine.navigation.routes import aim_straight
from sim.engine.space.geometry import ground_to_close, length
from sim.engine.space.terrain import is_level
from sim.engine.space.zone_shapes import feet_outside, is_crossed
from sim.engine.state.book import WAYPOINTS, Book
from sim.engine.state.codes import NOTHING, SLACK, Drops
from sim.engine.state.fight import PATH_POINTS, Fight, MovePath
from sim.jit.decorators import compiled, inlined
from sim.jit.records import Record, Slots

_ZONES = 12  # the most that one detour allows for. It keeps the nearest.
_CLEARANCE = 0.5  # feet


class Corner(Record):
    """A place where a detour may bend. The first is where the mover stands."""

    x: float
    y: float
    least_left: float  # a lower bound on the cost from here
    cost: float  # of the best way here so far
    previous: int
    is_settled: bool


class Detour(Record):
    """Working memory."""

    zone_count: int
    zones: Annotated[Slots[int], _ZONES]
    corner_count: int
    corners: Annotated[Slots[Corner], 1 + 4 * _ZONES + WAYPOINTS]


@compiled
def go_round_zones(
    book: Book, fight: Fight, detour: Detour, x: float, y: float, z: float, reach: float, harmful_only: bool
) -> bool:
    """Changes the chooser's path to a place, to keep it out of the zones that it is not yet in. Returns whether it did.

    The path stays as it is if it enters none, or if there is no level way round.
    """
    _note_zones(book, fight, detour, x, y, z, reach, harmful_only)
    rise = z - fight.fighters[fight.chooser].z
    if abs(rise) > reach or not _enters_a_zone(fight, detour, fight.choice.path):
        return False
    _list_corners(book, fight, detour, x, y, reach)
    last = _search(book, fight, detour, x, y, rise, reach)
    if last != NOTHING:
        aim_straight(fight.choice.path, x, y, z, reach, Drops.NONE)
        _trace_back(fight, detour, last, fight.choice.path)
    return last != NOTHING


@inlined
def _note_zones(
    book: Book, fight: Fight, detour: Detour, x: float, y: float, z: float, reach: float, harmful_only: bool
) -> None:
    """A zone that holds every place within reach of the goal cannot be avoided, but the others still can."""
    who, fighter = fight.chooser, fight.fighters[fight.chooser]
    detour.zone_count = 0
    for index in range(fight.zone_count):
        zone = fight.zones[index]
        is_avoided = (zone.harmful or not harmful_only) and could_enter(book, fight, zone, who)
        if not is_avoided or feet_outside(zone, x, y, z) <= -reach:
            continue
        place, apart = detour.zone_count, feet_outside(zone, fighter.x, fighter.y, fighter.z)
        while place > 0 and feet_outside(fight.zones[detour.zones[place - 1]], fighter.x, fighter.y, fighter.z) > apart:
            if place < _ZONES:
                detour.zones[place] = detour.zones[place - 1]
            place -= 1
        if place < _ZONES:
            detour.zones[place] = index
        detour.zone_count = min(detour.zone_count + 1, _ZONES)


@inlined
def _stopping_place(x: float, y: float, goal_x: float, goal_y: float, rise: float, reach: float) -> tuple[float, float]:
    apart = max(length(goal_x - x, goal_y - y), SLACK)
    share = ground_to_close(apart, rise, reach) / apart
    return x + share * (goal_x - x), y + share * (goal_y - y)


@compiled
def _is_in_the_way(fight: Fight, detour: Detour, x: float, y: float, far_x: float, far_y: float) -> bool:
    for place in range(detour.zone_count):
        if is_crossed(fight.zones[detour.zones[place]], x, y, far_x, far_y, fight.fighters[fight.chooser].z):
            return True
    return False


@inlined
def _enters_a_zone(fight: Fight, detour: Detour, path: MovePath) -> bool:
    fighter = fight.fighters[fight.chooser]
    x, y = fighter.x, fighter.y
    for point in range(path.count):
        far_x, far_y = path.xs[point], path.ys[point]
        if point == path.count - 1:
            far_x, far_y = _stopping_place(x, y, far_x, far_y, path.z - fighter.z, path.reach)
        if _is_in_the_way(fight, detour, x, y, far_x, far_y):
            return True
        x, y = far_x, far_y
    return False


@compiled
def _leg_cost(book: Book, fight: Fight, detour: Detour, start: Corner, x: float, y: float) -> float:
    z = fight.fighters[fight.chooser].z
    if _is_in_the_way(fight, detour, start.x, start.y, x, y) or not is_level(book, start.x, start.y, z, x, y):
        return math.inf
    return length(x - start.x, y - start.y)


@compiled
def _list_corners(book: Book, fight: Fight, detour: Detour, x: float, y: float, reach: float) -> None:
    """The mover's place, the corners of the zones' boxes, and the corners of terrain that are level with the mover."""
    fighter, bounds = fight.fighters[fight.chooser], book.bounds
    detour.corner_count = 0
    _add_corner(detour, fighter.x, fighter.y, x, y, reach)
    for index in range(4 * detour.zone_count):
        zone = fight.zones[detour.zones[index >> 2]]
        at_x = min(max(zone.x + (zone.half_x + _CLEARANCE) * (2 * (index & 1) - 1), bounds.left), bounds.right)
        at_y = min(max(zone.y + (zone.half_y + _CLEARANCE) * ((index & 2) - 1), bounds.bottom), bounds.top)
        _add_corner(detour, at_x, at_y, x, y, reach)
    for index in range(book.waypoint_count):
        if book.waypoints[index].z == fighter.z:
            _add_corner(detour, book.waypoints[index].x, book.waypoints[index].y, x, y, reach)
    detour.corners[0].cost = 0.0


@inlined
def _add_corner(detour: Detour, x: float, y: float, goal_x: float, goal_y: float, reach: float) -> None:
    corner = detour.corners[detour.corner_count]
    detour.corner_count += 1
    corner.x, corner.y, corner.least_left = x, y, max(0.0, length(goal_x - x, goal_y - y) - reach)
    corner.cost, corner.previous, corner.is_settled = math.inf, NOTHING, False


@compiled
def _search(book: Book, fight: Fight, detour: Detour, x: float, y: float, rise: float, reach: float) -> int:
    """A* over the corners. Returns the last corner of the way, or NOTHING."""
    best, last, current = math.inf, NOTHING, 0
    while current != NOTHING:
        here = detour.corners[current]
        here.is_settled = True
        stop_x, stop_y = _stopping_place(here.x, here.y, x, y, rise, reach)
        cost = here.cost + _leg_cost(book, fight, detour, here, stop_x, stop_y)
        if cost < best:
            best, last = cost, current
        following, least = NOTHING, best
        for index in range(detour.corner_count):
            corner = detour.corners[index]
            if corner.is_settled:
                continue
            cost = here.cost + length(corner.x - here.x, corner.y - here.y)
            is_shorter = cost < corner.cost - SLACK and cost + corner.least_left < best
            if is_shorter and _leg_cost(book, fight, detour, here, corner.x, corner.y) < math.inf:
                corner.cost, corner.previous = cost, current
            if corner.cost + corner.least_left < least - SLACK:
                following, least = index, corner.cost + corner.least_left
        current = following
    return last


@inlined
def _trace_back(fight: Fight, detour: Detour, last: int, path: MovePath) -> None:
    """Puts the corners before the goal that `path` already holds."""
    bends, index = 0, last
    while index > 0:
        bends, index = bends + 1, detour.corners[index].previous
    if bends >= PATH_POINTS:
        path.z, path.reach = fight.fighters[fight.chooser].z, 0.0
    path.count = min(bends + 1, PATH_POINTS)
    path.xs[path.count - 1], path.ys[path.count - 1], index = path.xs[0], path.ys[0], last
    for bend in range(bends - 1, -1, -1):
        if bend < PATH_POINTS:
            path.xs[bend], path.ys[bend] = detour.corners[index].x, detour.corners[index].y
        index = detour.corners[index].previous
