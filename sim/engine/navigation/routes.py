"""Finds the cheapest route to a place, across the terrain or around it.

A route is a series of straight legs, which meet at the book's waypoints. Costs are in feet of walking.
"""

import math

from sim.engine.navigation.route_cache import UNKNOWN, RouteCache, answers_request, choose_leg_table, slot_for_request
from sim.engine.space.geometry import length
from sim.engine.space.terrain import areas_near, walk
from sim.engine.state.book import UNLIMITED, WAYPOINTS_PER_AREA, Book
from sim.engine.state.codes import NOTHING, Drops
from sim.engine.state.fight import PATH_POINTS, Mobility, MovePath
from sim.jit.decorators import compiled, inlined
from sim.jit.records import copy, lowest_bit

CLIMB_COST, JUMP_COST, FALL_COST = 12.0, 2.0, 20.0  # for each climb, each jump and each foot fallen
_FIRST_DETOUR, _DETOUR_GROWTH = 0.25, 3.0
_START = -2  # in place of a waypoint's index


@inlined
def aim_straight(path: MovePath, x: float, y: float, z: float, reach: float, drops: int) -> None:
    path.count, path.xs[0], path.ys[0], path.z = 1, x, y, z
    path.reach, path.drops, path.climbs = reach, drops, False


@compiled
def find_route(
    book: Book, cache: RouteCache, mobility: Mobility, x: float, y: float, z: float, reach: float, path: MovePath
) -> float:
    """Puts into `path` the route from the mover's position to within `reach` of (x, y, z), and returns its cost.

    The mover may climb as often as it likes, and jump too if `mobility.jumps` is above 0. If there is no route, the
    cost is infinite and `path` is the straight line.
    """
    request = cache.request
    request.x, request.y, request.z, request.reach = x, y, z, reach
    _standardise(book, mobility, request.mobility)
    known = slot_for_request(cache)
    if not answers_request(known, request):
        copy(request, known.request)
        known.cost = _search(book, cache, known.path)
    copy(known.path, path)
    return known.cost


@inlined
def _standardise(book: Book, mobility: Mobility, standard: Mobility) -> None:
    """Gives movers that can pass the same edges identical abilities, so that they share cache entries."""
    copy(mobility, standard)
    standard.feet, standard.climbs = math.inf, UNLIMITED
    standard.jumps, standard.jump_feet = (UNLIMITED, mobility.jump_feet) if mobility.jumps > 0 else (0, 0.0)
    standard.climb_feet = _highest_edge_within(book, mobility.climb_feet)
    standard.longest_fall = _highest_edge_within(book, mobility.longest_fall)


@inlined
def _highest_edge_within(book: Book, feet: float) -> float:
    low, high = 0, book.height_difference_count
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if book.height_differences[middle] <= feet else (low, middle)
    return book.height_differences[low]


@compiled
def _leg_cost(book: Book, cache: RouteCache, start: int, x: float, y: float, z: float, reach: float) -> float:
    """The cost of walking straight to a place, from a waypoint or from _START."""
    mobility, trip = cache.mobility, cache.trip
    copy(cache.request.mobility, mobility)
    if start != _START:
        mobility.x, mobility.y, mobility.z = book.waypoints[start].x, book.waypoints[start].y, book.waypoints[start].z
    aim_straight(cache.leg, x, y, z, reach, Drops.ANY)
    walk(book, cache.leg, mobility, trip)
    if not trip.arrived:
        return math.inf
    return trip.walked + trip.climbed * CLIMB_COST + trip.jumped * JUMP_COST + trip.fallen * FALL_COST


@inlined
def _cost_to_waypoint(book: Book, cache: RouteCache, start: int, end: int) -> float:
    point = book.waypoints[end]
    return _leg_cost(book, cache, start, point.x, point.y, point.z, 0.0)


@inlined
def _cost_to_goal(book: Book, cache: RouteCache, start: int) -> float:
    request = cache.request
    return _leg_cost(book, cache, start, request.x, request.y, request.z, request.reach)


@compiled
def _search(book: Book, cache: RouteCache, path: MovePath) -> float:
    """Most detours are short, so it first tries the waypoints near the straight line, and then ever more of them."""
    request = cache.request
    aim_straight(path, request.x, request.y, request.z, request.reach, Drops.ANY)
    best = _cost_to_goal(book, cache, _START)
    if book.area_count == 0 or (cache.trip.arrived and cache.trip.climbed == 0 and cache.trip.fallen == 0):
        return best
    cache.searches += 1
    choose_leg_table(book, cache)
    straight = length(request.x - request.mobility.x, request.y - request.mobility.y)
    direct, last, detour, tried = best, _START, _FIRST_DETOUR, 0
    while tried < book.waypoint_count:
        # No route that costs less than this can touch a waypoint that is left out.
        bound = min(best, straight - request.reach + detour)
        _open_waypoints(book, cache, straight, bound)
        if cache.open_count > tried:
            tried = cache.open_count
            best, last = _a_star(book, cache, direct)
        if best <= bound:
            break
        detour *= _DETOUR_GROWTH
    if best == math.inf:
        path.drops = Drops.NONE
    _trace_back(book, cache, last, path)
    return best


@compiled
def _open_waypoints(book: Book, cache: RouteCache, straight: float, bound: float) -> None:
    """Lists the waypoints that a route cheaper than `bound` could use.

    They lie in an ellipse around the straight line.
    """
    request, start = cache.request, cache.request.mobility
    longest = bound + request.reach
    aside = math.sqrt(max(0.0, longest * longest - straight * straight)) / 2
    areas = areas_near(book, start.x, start.y, request.x, request.y, aside + 1)
    jumps_up = start.jumps > 0 and start.jump_feet >= book.height_differences[1]
    least_ascent = JUMP_COST if jumps_up else CLIMB_COST
    cache.open_count = 0
    while areas != 0:
        first, areas = WAYPOINTS_PER_AREA * lowest_bit(areas), areas & (areas - 1)
        for index in range(first, first + WAYPOINTS_PER_AREA):
            point, node = book.waypoints[index], cache.nodes[index]
            if node.search != cache.searches:
                node.search, node.from_start, node.to_goal = cache.searches, UNKNOWN, UNKNOWN
                ascent = least_ascent if point.z > start.z else 0.0
                node.least_from_start = length(point.x - start.x, point.y - start.y) + ascent
                node.least_to_goal = max(0.0, length(request.x - point.x, request.y - point.y) - request.reach)
            if node.least_from_start + node.least_to_goal < bound:
                cache.open[cache.open_count] = index
                cache.open_count += 1


@compiled
def _a_star(book: Book, cache: RouteCache, direct: float) -> tuple[float, int]:
    """The cost of the best route through the open waypoints, and its last waypoint. `direct` is the cost to beat."""
    for place in range(cache.open_count):
        node = cache.nodes[cache.open[place]]
        if node.from_start == UNKNOWN:
            node.from_start = _cost_to_waypoint(book, cache, _START, cache.open[place])
        node.cost, node.previous = node.from_start, _START
    best, last = direct, _START
    while True:
        current = _take_most_promising(cache, best)
        if current == NOTHING:
            return best, last
        node = cache.nodes[current]
        if node.to_goal == UNKNOWN:
            node.to_goal = _cost_to_goal(book, cache, current)
        if node.cost + node.to_goal < best:
            best, last = node.cost + node.to_goal, current
        _try_legs_from(book, cache, current, best)


@inlined
def _take_most_promising(cache: RouteCache, best: float) -> int:
    """Takes a waypoint off the open list. NOTHING if none can lead to a route that is cheaper than `best`."""
    chosen, promise = NOTHING, best
    for place in range(cache.open_count):
        node = cache.nodes[cache.open[place]]
        if node.cost + node.least_to_goal < promise:
            chosen, promise = place, node.cost + node.least_to_goal
    if chosen == NOTHING:
        return NOTHING
    index = cache.open[chosen]
    cache.open_count -= 1
    for place in range(chosen, cache.open_count):  # their order decides between routes that cost the same
        cache.open[place] = cache.open[place + 1]
    return index


@inlined
def _try_legs_from(book: Book, cache: RouteCache, current: int, best: float) -> None:
    here, so_far = book.waypoints[current], cache.nodes[current].cost
    row = cache.first_leg + current * book.waypoint_count
    for place in range(cache.open_count):
        index = cache.open[place]
        node, point = cache.nodes[index], book.waypoints[index]
        least = so_far + length(point.x - here.x, point.y - here.y)
        if least < node.cost and least + node.least_to_goal < best:
            if cache.leg_costs[row + index] == UNKNOWN:
                cache.leg_costs[row + index] = _cost_to_waypoint(book, cache, current, index)
            if so_far + cache.leg_costs[row + index] < node.cost:
                node.cost, node.previous = so_far + cache.leg_costs[row + index], current


@inlined
def _trace_back(book: Book, cache: RouteCache, last: int, path: MovePath) -> None:
    """Put the first waypoints before the goal that `path` already holds."""
    legs, index = 0, last
    while index != _START:
        legs, index = legs + 1, cache.nodes[index].previous
    path.count = min(legs + 1, PATH_POINTS)
    path.xs[path.count - 1], path.ys[path.count - 1] = path.xs[0], path.ys[0]
    index = last
    for leg in range(legs - 1, -1, -1):
        point = book.waypoints[index]
        if leg < PATH_POINTS:
            path.xs[leg], path.ys[leg] = point.x, point.y
        if leg == PATH_POINTS - 1:
            path.z, path.reach = point.z, 0.0
        index = cache.nodes[index].previous
