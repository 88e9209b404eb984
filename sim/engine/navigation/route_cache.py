"""One thread's cache of routes on its map. Everything in it would come out the same if worked out again.

The cost of walking between two waypoints depends on how far the mover can climb, jump and fall. That can change during
a fight, so each cost is worked out when it is first needed.
"""

from typing import Annotated

from sim.engine.state.book import WAYPOINTS, Book
from sim.engine.state.fight import Mobility, MovePath, MoveResult
from sim.jit.decorators import compiled, inlined
from sim.jit.records import Record, Slots, copy

_LEG_TABLES = 64
_LEG_COSTS = 8 * WAYPOINTS * WAYPOINTS  # eight tables on the largest map, and more on a smaller one
_KNOWN_ROUTES = 4096


class RouteRequest(Record):
    """Everything that a route depends on, besides the map."""

    mobility: Mobility
    x: float  # of the goal
    y: float
    z: float
    reach: float


class KnownRoute(Record):
    request: RouteRequest
    cost: float
    path: MovePath  # it has no points while the slot is unused


class LegTable(Record):
    """Says which abilities a table of costs from waypoint to waypoint is for."""

    mobility: Mobility
    last_used: int  # the number of a search, or 0


class SearchNode(Record):
    """A waypoint's state in the current search."""

    search: int  # the number of the search that the four costs below belong to
    from_start: float  # the costs of walking straight, or UNKNOWN
    to_goal: float
    least_from_start: float  # lower bounds on the cost of any route
    least_to_goal: float
    cost: float  # of the best way here so far
    previous: int


class RouteCache(Record):
    searches: int
    request: RouteRequest
    first_leg: int  # where the table for this request starts in `leg_costs`
    mobility: Mobility  # `mobility`, `leg` and `trip` are working memory for trying out a leg
    leg: MovePath
    trip: MoveResult
    open_count: int
    open: Annotated[Slots[int], WAYPOINTS]  # the waypoints that the search has yet to go on from
    nodes: Annotated[Slots[SearchNode], WAYPOINTS]
    tables: Annotated[Slots[LegTable], _LEG_TABLES]
    known: Annotated[Slots[KnownRoute], _KNOWN_ROUTES]
    leg_costs: Annotated[Slots[float], _LEG_COSTS]


UNKNOWN = 0.0  # as a cost, so that fresh memory needs no clearing


@inlined
def _has_same_abilities(one: Mobility, other: Mobility) -> bool:
    return (
        one.climb_feet == other.climb_feet
        and one.jumps == other.jumps
        and one.jump_feet == other.jump_feet
        and one.safe_drop == other.safe_drop
        and one.longest_fall == other.longest_fall
    )


@inlined
def slot_for_request(cache: RouteCache) -> KnownRoute:
    """Where the answer to the cache's request is kept. The slot may hold the answer to another."""
    request, mobility = cache.request, cache.request.mobility
    # Any unrelated factors would do to scatter the requests.
    place = (
        mobility.x * 7919.31
        + mobility.y * 6473.77
        + request.x * 5381.13
        + request.y * 4409.59
        + request.reach * 3571.07
    )
    abilities = mobility.climb_feet * 2749.41 + mobility.jump_feet * 1861.23 + mobility.longest_fall * 977.89
    return cache.known[int(place + abilities) & (_KNOWN_ROUTES - 1)]


@inlined
def answers_request(known: KnownRoute, request: RouteRequest) -> bool:
    asked, mobility = known.request, request.mobility
    same_start = asked.mobility.x == mobility.x and asked.mobility.y == mobility.y and asked.mobility.z == mobility.z
    same_goal = asked.x == request.x and asked.y == request.y and asked.z == request.z and asked.reach == request.reach
    return known.path.count > 0 and same_start and same_goal and _has_same_abilities(asked.mobility, mobility)


@compiled
def choose_leg_table(book: Book, cache: RouteCache) -> None:
    """Finds the table for the abilities in the cache's request, or else empties the one used longest ago."""
    size, chosen, found = book.waypoint_count * book.waypoint_count, 0, False
    for index in range(min(_LEG_TABLES, _LEG_COSTS // size)):
        table = cache.tables[index]
        if table.last_used > 0 and _has_same_abilities(table.mobility, cache.request.mobility):
            chosen, found = index, True
            break
        if table.last_used < cache.tables[chosen].last_used:
            chosen = index
    table, cache.first_leg = cache.tables[chosen], chosen * size
    if table.last_used > 0 and not found:
        for leg in range(cache.first_leg, cache.first_leg + size):
            cache.leg_costs[leg] = UNKNOWN
    copy(cache.request.mobility, table.mobility)
    table.last_used = cache.searches
