"""Works out once for each map what walking and finding routes need to know about it."""

from collections.abc import Sequence
from itertools import accumulate
from operator import or_

from sim.engine.space.terrain import ground, strip_of
from sim.engine.state.book import STRIPS, WAYPOINTS_PER_AREA, Book, Rectangle, Strips
from sim.game.arena import Arena
from sim.game.schema.definition import Terrain
from sim.jit.records import as_array

_CLEARANCE = 0.01  # feet between a corner and its waypoints


def area_row(area: Terrain, arena: Arena) -> dict[str, float]:
    """A side that reaches the end of the ground is moved beyond it, or a pit would leave a rim there to walk along."""
    left, right = (x + (x >= arena.right) - (x <= arena.left) for x in area.x)
    bottom, top = (y + (y >= arena.top) - (y <= arena.bottom) for y in area.y)
    return {"left": left, "right": right, "bottom": bottom, "top": top, "height": area.height}


def survey_terrain(book: Book) -> None:
    """Fills in the book's strips, height differences and waypoints from its areas."""
    areas = [book.areas[index] for index in range(book.area_count)]
    _cut_into_strips(book.columns, [(area.left, area.right) for area in areas])
    _cut_into_strips(book.rows, [(area.bottom, area.top) for area in areas])
    heights = {0.0, *(area.height for area in areas)}
    differences = sorted({high - low for high in heights for low in heights if high >= low})
    book.height_difference_count = len(differences)
    as_array(book.height_differences)[: len(differences)] = differences
    _place_waypoints(book, areas)


def _cut_into_strips(strips: Strips, spans: Sequence[tuple[float, float]]) -> None:
    # The strips cover where most edges are, so that one vast rectangle does not crowd all others into a single strip.
    edges = sorted(edge for span in spans for edge in span)
    low, high = edges[len(edges) // 8], edges[-1 - len(edges) // 8]
    width = max(1.0, high - low)
    strips.start, strips.per_foot = low - width / 2, STRIPS / (2 * width)
    first, last = [0] * STRIPS, [0] * STRIPS
    for index, (start, end) in enumerate(spans):
        first[strip_of(strips, start - _CLEARANCE)] |= 1 << index
        last[strip_of(strips, end + _CLEARANCE)] |= 1 << index
    as_array(strips.starting_by)[:] = list(accumulate(first, or_))
    as_array(strips.ending_from)[:] = list(accumulate(reversed(last), or_))[::-1]


def _place_waypoints(book: Book, areas: Sequence[Rectangle]) -> None:
    """Puts a waypoint just inside and just outside each corner, since a shortest route bends only there.

    One that would lie beyond the end of the ground is moved to that end.
    """
    bounds = book.bounds
    book.waypoint_count = WAYPOINTS_PER_AREA * len(areas)
    for index in range(book.waypoint_count):
        area, point = areas[index // WAYPOINTS_PER_AREA], book.waypoints[index]
        outward = _CLEARANCE if index & 4 else -_CLEARANCE
        point.x = area.right + outward if index & 1 else area.left - outward
        point.y = area.top + outward if index & 2 else area.bottom - outward
        point.x = min(max(point.x, bounds.left), bounds.right)
        point.y = min(max(point.y, bounds.bottom), bounds.top)
        point.z = ground(book, point.x, point.y)
