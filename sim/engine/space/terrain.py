"""Ledges and gaps: the height of the ground, and where a path across it leads. No path leads beyond `book.bounds`.

An edge belongs to its higher side, so a fighter at the foot of one stands a tiny distance, HAIR, short of it.
"""

import math

from sim.engine.space.geometry import ground_to_close, length
from sim.engine.state.book import STRIPS, Book, Rectangle, Strips
from sim.engine.state.codes import SLACK, Drops
from sim.engine.state.fight import Fighter, Mobility, MovePath, MoveResult
from sim.jit.decorators import compiled, inlined
from sim.jit.records import lowest_bit, rarely

HAIR = 1e-4
_ON_THE_EDGE = 1e-9
_JUST_PASSED = 1e-7
_MOST_STEPS = 400
_FIRST_STRETCH = 6.0  # feet


@inlined
def strip_of(strips: Strips, place: float) -> int:
    return int(min(max((place - strips.start) * strips.per_foot, 0.0), STRIPS - 1.0))


@inlined
def _areas_between(strips: Strips, one: float, other: float, margin: float) -> int:
    low, high = strip_of(strips, min(one, other) - margin), strip_of(strips, max(one, other) + margin)
    return strips.starting_by[high] & strips.ending_from[low]


@inlined
def areas_near(book: Book, x: float, y: float, far_x: float, far_y: float, margin: float) -> int:
    """A bit for each area within `margin` of the box with these two corners, and perhaps for a few more."""
    return _areas_between(book.columns, x, far_x, margin) & _areas_between(book.rows, y, far_y, margin)


@compiled
def ground(book: Book, x: float, y: float) -> float:
    """The height of the ground at a point. Where rectangles overlap, the one listed last counts."""
    nearby = areas_near(book, x, y, x, y, 0.0)
    if nearby == 0:
        return 0.0
    highest = -math.inf
    for corner in range(4):
        near_x = x + (_ON_THE_EDGE if corner & 1 else -_ON_THE_EDGE)
        near_y = y + (_ON_THE_EDGE if corner & 2 else -_ON_THE_EDGE)
        height, left = 0.0, nearby
        while left != 0:
            area, left = book.areas[lowest_bit(left)], left & (left - 1)
            if area.left <= near_x <= area.right and area.bottom <= near_y <= area.top:
                height = area.height
        highest = max(highest, height)
    return highest


@inlined
def span_between(low: float, high: float, start: float, step: float) -> tuple[float, float]:
    """The numbers of steps from `start` at which a line is between `low` and `high`."""
    if abs(step) > 1e-12:
        one, other = (low - start) / step, (high - start) / step
        return min(one, other), max(one, other)
    if low - _ON_THE_EDGE <= start <= high + _ON_THE_EDGE:
        return -math.inf, math.inf
    return math.inf, -math.inf


@inlined
def _next_border(area: Rectangle, x: float, y: float, dx: float, dy: float, after: float) -> float:
    in_x, out_x = span_between(area.left, area.right, x, dx)
    in_y, out_y = span_between(area.bottom, area.top, y, dy)
    enters, leaves = max(in_x, in_y), min(out_x, out_y)
    if enters > leaves or leaves <= after:
        return math.inf
    return enters if enters > after else leaves


@inlined
def nearest_border(book: Book, x: float, y: float, dx: float, dy: float, after: float, feet: float) -> float:
    """Where a line next enters or leaves any area, up to `feet`. It looks ahead in ever longer stretches."""
    border, seen, start, stretch = feet, 0, after, _FIRST_STRETCH
    while start < border:
        end = min(start + stretch, border)
        left = areas_near(book, x + dx * start, y + dy * start, x + dx * end, y + dy * end, 0.0) & ~seen
        seen |= left
        while left != 0:
            area, left = book.areas[lowest_bit(left)], left & (left - 1)
            border = min(border, _next_border(area, x, y, dx, dy, after))
        start, stretch = end, 2 * stretch
    return border


@compiled
def next_edge(book: Book, x: float, y: float, z: float, dx: float, dy: float, feet: float) -> tuple[float, float]:
    """How far the ground stays at height z along a line, up to `feet`, and its height from there on."""
    gone = 0.0
    while gone < feet - _JUST_PASSED:
        border = nearest_border(book, x, y, dx, dy, gone + _JUST_PASSED, feet)
        middle = (gone + border) / 2
        height = ground(book, x + dx * middle, y + dy * middle)
        if height != z:
            return gone, height
        gone = border
    return feet, z


@inlined
def is_level(book: Book, x: float, y: float, z: float, far_x: float, far_y: float) -> bool:
    """Whether the ground is at height z all the way between two places."""
    feet = length(far_x - x, far_y - y)
    if book.area_count == 0 or feet <= SLACK:
        return True
    return next_edge(book, x, y, z, (far_x - x) / feet, (far_y - y) / feet, feet)[1] == z


@inlined
def room_ahead(book: Book, x: float, y: float, dx: float, dy: float, feet: float) -> float:
    """How far the ground goes on along a line, up to `feet`."""
    bounds, end_x, end_y = book.bounds, x + dx * feet, y + dy * feet
    beyond = max(max(bounds.left - end_x, end_x - bounds.right), max(bounds.bottom - end_y, end_y - bounds.top))
    if rarely(beyond > _ON_THE_EDGE):
        along_x, along_y = (
            span_between(bounds.left, bounds.right, x, dx)[1],
            span_between(bounds.bottom, bounds.top, y, dy)[1],
        )
        return max(0.0, min(feet, along_x, along_y))
    return feet


@inlined
def level_run(book: Book, trip: MoveResult, dx: float, dy: float, feet: float) -> tuple[float, float]:
    """How far one can walk on the level, and the rise of the edge that ends it (0 if none does)."""
    if book.area_count == 0:
        return feet, 0.0
    run, height = next_edge(book, trip.x, trip.y, trip.z, dx, dy, feet)
    return (max(0.0, run - HAIR) if height > trip.z else run), height - trip.z


@inlined
def begin_trip(trip: MoveResult, x: float, y: float, z: float) -> None:
    trip.x, trip.y, trip.z = x, y, z
    trip.walked = trip.fallen = trip.rise = 0.0
    trip.climbed = trip.jumped = trip.bends = 0
    trip.arrived = False


@inlined
def go(trip: MoveResult, dx: float, dy: float, feet: float) -> None:
    trip.x += dx * feet
    trip.y += dy * feet
    trip.walked += feet
    trip.heading_x, trip.heading_y = dx, dy


@compiled
def cross(book: Book, trip: MoveResult, dx: float, dy: float) -> None:
    """Steps up or down over the edge at which the trip has stopped."""
    run, height = next_edge(book, trip.x, trip.y, trip.z, dx, dy, 1.0)
    past = run if height > trip.z else run + HAIR
    trip.x, trip.y, trip.z = trip.x + dx * past, trip.y + dy * past, height
    trip.heading_x, trip.heading_y = dx, dy


@compiled
def slide(book: Book, trip: MoveResult, dx: float, dy: float, feet: float, deepest: float) -> None:
    """Goes straight on until `feet` are covered in all, or up to a wall or a drop of more than `deepest`.

    It also stops where the ground ends, and `trip.rise` is then 0.
    """
    trip.rise = 0.0
    feet = min(feet, trip.walked + room_ahead(book, trip.x, trip.y, dx, dy, feet - trip.walked))
    while trip.walked < feet - SLACK / 4:
        run, rise = level_run(book, trip, dx, dy, feet - trip.walked)
        go(trip, dx, dy, run)
        if rise > 0 or -rise > deepest:
            trip.rise = rise
            return
        if rise < 0:
            cross(book, trip, dx, dy)
            trip.fallen -= rise
            trip.walked += HAIR


@compiled
def walk(book: Book, path: MovePath, mobility: Mobility, trip: MoveResult) -> None:
    """Follow the path until it ends, the movement is spent, the ground ends, or an edge cannot be passed."""
    begin_trip(trip, mobility.x, mobility.y, mobility.z)
    point = 0
    for _ in range(_MOST_STEPS):
        dx, dy = path.xs[point] - trip.x, path.ys[point] - trip.y
        apart = length(dx, dy)
        last = point == path.count - 1
        needed = ground_to_close(apart, path.z - trip.z, path.reach) if last else apart
        if needed <= SLACK / 4:
            trip.arrived = last
            if last:
                return
            point = trip.bends = point + 1
            continue
        dx, dy = dx / apart, dy / apart
        room = room_ahead(book, trip.x, trip.y, dx, dy, needed)
        run, rise = level_run(book, trip, dx, dy, room)
        left = mobility.feet - trip.walked
        if run > left + SLACK / 4:
            if left > 0:
                go(trip, dx, dy, left)
            return
        go(trip, dx, dy, run)
        if rise == 0 and (last or room < needed):
            trip.arrived = room == needed
            return
        if rise != 0 and not _pass_edge(book, path, mobility, trip, rise, apart - run):
            trip.rise = rise
            return


@compiled
def _pass_edge(book: Book, path: MovePath, mobility: Mobility, trip: MoveResult, rise: float, ahead: float) -> bool:
    dx, dy = trip.heading_x, trip.heading_y
    if trip.jumped < mobility.jumps and _jump(book, mobility, trip, rise, ahead):
        trip.jumped += 1
        return True
    harmless = rise < 0 and -rise <= mobility.safe_drop and path.drops != Drops.NONE
    if not harmless:
        if trip.climbed < mobility.climbs and abs(rise) <= mobility.climb_feet:
            trip.climbed += 1
        elif 0 < -rise <= mobility.longest_fall and path.drops == Drops.ANY and trip.fallen == 0:
            trip.fallen = -rise
        else:
            return False
    cross(book, trip, dx, dy)
    return True


@compiled
def _jump(book: Book, mobility: Mobility, trip: MoveResult, rise: float, ahead: float) -> bool:
    """Tries to jump onto a ledge or over a gap. A gap too wide along the heading is tried straight across."""
    dx, dy = trip.heading_x, trip.heading_y
    if rise > mobility.jump_feet:
        return False
    if rise > 0:
        cross(book, trip, dx, dy)
        trip.walked += rise
        return True
    return (
        _clear_gap(book, mobility, trip, dx, dy, ahead)
        or (abs(dx) > SLACK and _clear_gap(book, mobility, trip, math.copysign(1.0, dx), 0.0, ahead * abs(dx)))
        or (abs(dy) > SLACK and _clear_gap(book, mobility, trip, 0.0, math.copysign(1.0, dy), ahead * abs(dy)))
    )


@compiled
def _clear_gap(book: Book, mobility: Mobility, trip: MoveResult, dx: float, dy: float, ahead: float) -> bool:
    """Tries to jump a gap in this direction. It fails if the path's next point, `ahead` feet on, lies in the gap."""
    width, below = next_edge(book, trip.x, trip.y, trip.z, dx, dy, 1.0)
    if width > HAIR or below >= trip.z:
        return False
    ahead = room_ahead(book, trip.x, trip.y, dx, dy, ahead)
    for _ in range(_MOST_STEPS):
        left = min(mobility.jump_feet, ahead) - width
        run, height = next_edge(book, trip.x + dx * width, trip.y + dy * width, below, dx, dy, left + 1)
        width += run
        if run > left + SLACK or height - trip.z > mobility.jump_feet:
            break
        if height > below and trip.z - height <= mobility.safe_drop:
            go(trip, dx, dy, width)
            trip.z = height
            return True
        below = height
    return False


@inlined
def _is_near_a_border(book: Book, fighter: Fighter, feet: float) -> bool:
    left = areas_near(book, fighter.x, fighter.y, fighter.x, fighter.y, feet) if book.area_count > 0 else 0
    while left != 0:
        area, left = book.areas[lowest_bit(left)], left & (left - 1)
        outside = max(area.left - fighter.x, fighter.x - area.right, area.bottom - fighter.y, fighter.y - area.top)
        if abs(outside) <= feet:
            return True
    return False


@inlined
def compass(way: int) -> tuple[float, float]:
    """One of the four directions along the axes, in which the nearest edge of a rectangle always lies."""
    return (way == 0) - 1.0 * (way == 1), (way == 2) - 1.0 * (way == 3)


@compiled
def find_ledge(book: Book, fighter: Fighter, feet: float, trip: MoveResult) -> bool:
    """Whether a ledge of up to `feet` is within melee range. If so, `trip` is the top of the nearest."""
    nearest = math.inf
    for way in range(4 if _is_near_a_border(book, fighter, book.rules.melee_range + 1) else 0):
        dx, dy = compass(way)
        reach = room_ahead(book, fighter.x, fighter.y, dx, dy, book.rules.melee_range + HAIR)
        run, height = next_edge(book, fighter.x, fighter.y, fighter.z, dx, dy, reach)
        if 0 < height - fighter.z <= feet and run < nearest:
            nearest = run
            begin_trip(trip, fighter.x, fighter.y, height)
            go(trip, dx, dy, run)
    return nearest < math.inf
