"""Bends a Move round the zones that lie in its way."""

import math
from typing import Annotated

from sim.engine.effects.conditions import is_immune
from sim.engine.space.geometry import ground_to_close, length
from sim.engine.space.terrain import ground, is_level
from sim.engine.space.zone_shapes import affects, feet_outside, is_crossed
from sim.engine.state.book import Book
from sim.engine.state.codes import NOTHING, SLACK
from sim.engine.state.fight import PATH_POINTS, Fight, Fighter, MovePath
from sim.jit.decorators import compiled, inlined
from sim.jit.records import Record, Slots

_ZONES = 12  # the most that one detour allows for. It keeps the nearest.
_CLEARANCE = 0.5  # feet


class Corner(Record):
    """A place where a detour may bend. The first is where the mover stands."""

    x: float
    y: float
    cost: float  # of the best way here so far
    previous: int
    is_settled: bool


class Detour(Record):
    """Working memory."""

    zone_count: int
    zones: Annotated[Slots[int], _ZONES]
    corners: Annotated[Slots[Corner], 1 + 4 * _ZONES]


@compiled
def go_round_zones(book: Book, fight: Fight, detour: Detour, path: MovePath, harmful_only: bool) -> bool:
    """Changes the chooser's path to keep it out of the zones that it is not yet in. Returns whether it changed.

    The path stays as it is if it enters none, or if there is no level way round.
    """
    fighter = fight.fighters[fight.chooser]
    _note_zones(book, fight, detour, harmful_only)
    reach = path.reach if path.count == 1 else 0.0
    rise = path.z - fighter.z if path.count == 1 else 0.0
    x, y = _stopping_place(fighter.x, fighter.y, path.xs[0], path.ys[0], rise, reach)
    if not _is_in_the_way(fight, detour, fighter.x, fighter.y, x, y):
        return _stop_before_a_zone(book, fight, detour, path)
    last = _search(book, fight, detour, path.xs[0], path.ys[0], rise, reach)
    if last != NOTHING:
        _trace_back(fighter, detour, last, path, reach)
    return last != NOTHING


@inlined
def _note_zones(book: Book, fight: Fight, detour: Detour, harmful_only: bool) -> None:
    who, fighter = fight.chooser, fight.fighters[fight.chooser]
    detour.zone_count = 0
    for index in range(fight.zone_count):
        zone = fight.zones[index]
        is_new = (
            zone.holds >> who & 1 == 0 and affects(fight, zone, who) and not is_immune(book, fighter, zone.condition)
        )
        if not is_new or (harmful_only and not zone.harmful):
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
def _stop_before_a_zone(book: Book, fight: Fight, detour: Detour, path: MovePath) -> bool:
    """Ends a route across terrain before a later leg that enters a zone. The next Move then goes round it."""
    for point in range(1, path.count):
        x, y = path.xs[point - 1], path.ys[point - 1]
        reach = path.reach if point == path.count - 1 else 0.0
        far_x, far_y = _stopping_place(x, y, path.xs[point], path.ys[point], 0.0, reach)
        if _is_in_the_way(fight, detour, x, y, far_x, far_y):
            path.count, path.z, path.reach = point, ground(book, x, y), 0.0
            return True
    return False


@compiled
def _leg_cost(book: Book, fight: Fight, detour: Detour, start: Corner, x: float, y: float) -> float:
    z = fight.fighters[fight.chooser].z
    if _is_in_the_way(fight, detour, start.x, start.y, x, y) or not is_level(book, start.x, start.y, z, x, y):
        return math.inf
    return length(x - start.x, y - start.y)


@compiled
def _search(book: Book, fight: Fight, detour: Detour, x: float, y: float, rise: float, reach: float) -> int:
    """Dijkstra's algorithm over the corners of the zones' boxes. Returns the last corner of the way, or NOTHING."""
    fighter, bounds, count = fight.fighters[fight.chooser], book.bounds, 1 + 4 * detour.zone_count
    for index in range(count):
        corner = detour.corners[index]
        corner.x, corner.y, corner.cost, corner.previous, corner.is_settled = fighter.x, fighter.y, 0.0, NOTHING, False
        if index > 0:
            zone, corner.cost = fight.zones[detour.zones[(index - 1) >> 2]], math.inf
            corner.x = zone.x + (zone.half_x + _CLEARANCE) * (2 * (index & 1) - 1)
            corner.y = zone.y + (zone.half_y + _CLEARANCE) * ((index & 2) - 1)
            corner.x, corner.y = (
                min(max(corner.x, bounds.left), bounds.right),
                min(max(corner.y, bounds.bottom), bounds.top),
            )
    best, last, current = math.inf, NOTHING, 0
    while current != NOTHING:
        here = detour.corners[current]
        here.is_settled = True
        stop_x, stop_y = _stopping_place(here.x, here.y, x, y, rise, reach)
        cost = here.cost + _leg_cost(book, fight, detour, here, stop_x, stop_y)
        if cost < best:
            best, last = cost, current
        following, least = NOTHING, best
        for index in range(count):
            corner = detour.corners[index]
            if not corner.is_settled:
                cost = here.cost + _leg_cost(book, fight, detour, here, corner.x, corner.y)
                if cost < corner.cost - SLACK:
                    corner.cost, corner.previous = cost, current
                if corner.cost < least:
                    following, least = index, corner.cost
        current = following
    return last


@inlined
def _trace_back(fighter: Fighter, detour: Detour, last: int, path: MovePath, reach: float) -> None:
    """Puts the corners before the path's first point, which becomes its last."""
    bends, index = 0, last
    while index > 0:
        bends, index = bends + 1, detour.corners[index].previous
    if path.count > 1 or bends >= PATH_POINTS:
        path.z, reach = fighter.z, 0.0
    path.count, path.reach = min(bends + 1, PATH_POINTS), reach
    path.xs[path.count - 1], path.ys[path.count - 1], index = path.xs[0], path.ys[0], last
    for bend in range(bends - 1, -1, -1):
        if bend < PATH_POINTS:
            path.xs[bend], path.ys[bend] = detour.corners[index].x, detour.corners[index].y
        index = detour.corners[index].previous
