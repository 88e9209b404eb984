"""The network's inputs and outputs for resources, zones and sight. A fight without those notes none of them."""

from sim.agents.learning import rows
from sim.agents.learning.records import Evaluation, RowPlaces
from sim.agents.learning.sums import note, note_gauge
from sim.engine.choices.choice_list import LegalChoice
from sim.engine.space.geometry import direction, ground_to_close, length
from sim.engine.space.movement import feet_of
from sim.engine.space.sight import has_cover, in_sight
from sim.engine.space.zone_shapes import affects, contains, feet_outside, is_crossed
from sim.engine.state.book import Book
from sim.engine.state.codes import SLACK
from sim.engine.state.fight import Fight, Fighter, MovePath, Zone
from sim.jit.decorators import compiled, inlined

_NEARBY, _BEHIND = 30.0, 10.0  # feet
_MOST_ZONES = 16  # that one sum has terms for


@compiled
def note_resources(book: Book, fighter: Fighter, places: RowPlaces, evaluation: Evaluation, role: int) -> None:
    for index in range(book.builds[fighter.build].first_pool, book.builds[fighter.build].end_pool):
        pool = book.pools[index]
        block, amount = places.resources[pool.resource] + role, fighter.resources[pool.resource]
        if amount < rows.POINTS:
            note(evaluation, block + rows.HOLDS_POINTS + 2 * amount, 1.0)
        if pool.most >= rows.POINTS:
            note_gauge(evaluation, block + rows.HOLDS, 2, rows.COARSE, amount / pool.most)


@compiled
def note_sight(book: Book, fight: Fight, evaluation: Evaluation, other: int) -> None:
    me, it = fight.fighters[fight.chooser], fight.fighters[other]
    if in_sight(book, fight, fight.chooser, 1 << other) == 0:
        note(evaluation, rows.IS_OUT_OF_SIGHT, 1.0)
    elif book.reads_cover:
        note(evaluation, rows.HAS_COVER, has_cover(book, it, me))
        note(evaluation, rows.HAVE_COVER, has_cover(book, me, it))


@compiled
def note_zones_nearby(fight: Fight, places: RowPlaces, evaluation: Evaluation) -> None:
    me, end = fight.fighters[fight.chooser], evaluation.term_count + _MOST_ZONES
    for index in range(fight.zone_count):
        zone = fight.zones[index]
        nearness = 1 - max(0.0, feet_outside(zone, me.x, me.y, me.z)) / _NEARBY
        if nearness > 0 and evaluation.term_count < end:
            row = places.conditions[zone.condition] + rows.ZONE_NEARBY
            note(evaluation, row, nearness * (zone.sides >> me.side & 1))
            note(evaluation, row + 1, nearness * (zone.sides >> (1 - me.side) & 1))


@compiled
def note_zone_behind(fight: Fight, places: RowPlaces, evaluation: Evaluation, other: int) -> None:
    """The zones that a push would send the other fighter into."""
    it, end = fight.fighters[other], evaluation.term_count + _MOST_ZONES
    dx, dy = direction(fight, fight.fighters[fight.chooser], it.x, it.y)
    for index in range(fight.zone_count):
        zone = fight.zones[index]
        is_new = zone.holds >> other & 1 == 0 and affects(fight, zone, other) and evaluation.term_count < end
        if is_new and is_crossed(zone, it.x, it.y, it.x + dx * _BEHIND, it.y + dy * _BEHIND, it.z):
            is_close = contains(zone, it.x + dx * _BEHIND / 2, it.y + dy * _BEHIND / 2, it.z)
            note(evaluation, places.conditions[zone.condition] + rows.ZONE_BEHIND, 1.0 if is_close else 0.5)


@compiled
def note_zones_on_the_way(
    book: Book, fight: Fight, places: RowPlaces, evaluation: Evaluation, move: LegalChoice
) -> None:
    """Which zones a Move would pass through, end in or leave, if terrain does not cut it short."""
    who, me, end = fight.chooser, fight.fighters[fight.chooser], evaluation.term_count + _MOST_ZONES // 4
    feet = float(feet_of(book, fight, who, book.actions[move.action]))
    for index in range(fight.zone_count):
        zone = fight.zones[index]
        if zone.follows == who or not affects(fight, zone, who) or evaluation.term_count >= end:
            continue
        block = places.conditions[zone.condition]
        crosses, ends_in = _follow(zone, me, move.path, feet)
        if zone.holds >> who & 1 == 1:
            note(evaluation, block + rows.LEAVING, not ends_in)
        else:
            note(evaluation, block + rows.CROSSING, crosses)
            note(evaluation, block + rows.ENTERING, ends_in)


@inlined
def _follow(zone: Zone, fighter: Fighter, path: MovePath, feet: float) -> tuple[bool, bool]:
    """Whether the first `feet` of the path touch the zone, and whether they end in it."""
    x, y, crosses = fighter.x, fighter.y, False
    for point in range(path.count):
        dx, dy = path.xs[point] - x, path.ys[point] - y
        apart = max(length(dx, dy), SLACK)
        far = min(feet, ground_to_close(apart, path.z - fighter.z, path.reach) if point == path.count - 1 else apart)
        crosses = crosses or is_crossed(zone, x, y, x + dx * far / apart, y + dy * far / apart, fighter.z)
        x, y, feet = x + dx * far / apart, y + dy * far / apart, feet - far
    return crosses, contains(zone, x, y, fighter.z)
