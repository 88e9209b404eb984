"""Lists the Moves that lead out of a zone, into one, or behind one. None asks whether the zone is good or bad."""

import math

from sim.engine.choices.choice_list import ChoiceList, Manner
from sim.engine.choices.steps import SHORTEST_STEP, add_step, add_way
from sim.engine.navigation.steering import Navigator
from sim.engine.space.geometry import direction, length, reaches
from sim.engine.space.terrain import ground, span_between
from sim.engine.space.zone_shapes import affects, feet_outside, is_sphere
from sim.engine.state.book import Book
from sim.engine.state.codes import NOBODY, NOTHING, SLACK
from sim.engine.state.fight import Fight, Fighter, Zone
from sim.jit.decorators import compiled, inlined

_ZONES = 3  # the nearest few have Moves of their own
_MOVES_AWAY = 3  # as long as they are this near
_CLEARANCE = 0.5  # feet past a zone's edge


@compiled
def list_for_zones(
    book: Book, fight: Fight, navigator: Navigator, legal: ChoiceList, move: int, enemy: int, feet: float
) -> None:
    who, fighter, after = fight.chooser, fight.fighters[fight.chooser], -math.inf
    for _ in range(_ZONES):
        nearest, least = NOTHING, _MOVES_AWAY * feet
        for index in range(fight.zone_count):
            order = feet_outside(fight.zones[index], fighter.x, fighter.y, fighter.z) + SLACK * index
            if after < order < least and fight.zones[index].follows != who:
                nearest, least = index, order
        if nearest == NOTHING:
            return
        zone, after = fight.zones[nearest], least
        if zone.holds >> who & 1 == 1:
            _list_ways_out(book, fight, legal, move, zone, enemy)
        elif affects(fight, zone, who):
            x, y = _nearest_inside(zone, fighter)
            _add_place(book, fight, navigator, legal, move, Manner.INTO_ZONE, NOBODY, x, y)
        if zone.follows != enemy and affects(fight, zone, enemy) and zone.holds >> enemy & 1 == 0:
            dx, dy = direction(fight, fight.fighters[enemy], zone.x, zone.y)
            x, y = _way_out(zone, zone.x, zone.y, dx, dy)
            _add_place(book, fight, navigator, legal, move, Manner.BEHIND_ZONE, enemy, x, y)


@compiled
def _add_place(
    book: Book,
    fight: Fight,
    navigator: Navigator,
    legal: ChoiceList,
    move: int,
    manner: int,
    subject: int,
    x: float,
    y: float,
) -> None:
    bounds = book.bounds
    x, y = min(max(x, bounds.left), bounds.right), min(max(y, bounds.bottom), bounds.top)
    z = ground(book, x, y) if book.area_count > 0 else 0.0
    if not reaches(fight.fighters[fight.chooser], x, y, z, SHORTEST_STEP):
        add_way(book, fight, navigator, legal, move, manner, subject, x, y, z, 0.0)


@inlined
def _nearest_inside(zone: Zone, fighter: Fighter) -> tuple[float, float]:
    dx, dy = fighter.x - zone.x, fighter.y - zone.y
    half_x, half_y = max(0.0, zone.half_x - _CLEARANCE), max(0.0, zone.half_y - _CLEARANCE)
    if is_sphere(zone):
        share = min(1.0, half_x / max(length(dx, dy), SLACK))
        return zone.x + dx * share, zone.y + dy * share
    return zone.x + min(max(dx, -half_x), half_x), zone.y + min(max(dy, -half_y), half_y)


@compiled
def _way_out(zone: Zone, x: float, y: float, dx: float, dy: float) -> tuple[float, float]:
    """The place just outside the zone, in this direction from a place inside it."""
    if is_sphere(zone):
        ahead = (zone.x - x) * dx + (zone.y - y) * dy
        aside = (zone.x - x) * dy - (zone.y - y) * dx
        feet = ahead + math.sqrt(max(0.0, zone.half_x * zone.half_x - aside * aside))
    else:
        along_x = span_between(zone.x - zone.half_x, zone.x + zone.half_x, x, dx)[1]
        feet = max(0.0, min(along_x, span_between(zone.y - zone.half_y, zone.y + zone.half_y, y, dy)[1]))
    return x + dx * (feet + _CLEARANCE), y + dy * (feet + _CLEARANCE)


@inlined
def _list_ways_out(book: Book, fight: Fight, legal: ChoiceList, move: int, zone: Zone, enemy: int) -> None:
    """The shortest way, and the way toward the enemy. From the very centre, the first is away from the enemy."""
    fighter = fight.fighters[fight.chooser]
    toward_x, toward_y = direction(fight, fighter, fight.fighters[enemy].x, fight.fighters[enemy].y)
    dx, dy = fighter.x - zone.x - SLACK * toward_x, fighter.y - zone.y - SLACK * toward_y
    if is_sphere(zone):
        dx, dy = dx / max(length(dx, dy), SLACK / 2), dy / max(length(dx, dy), SLACK / 2)
    elif zone.half_x - abs(dx) <= zone.half_y - abs(dy):
        dx, dy = math.copysign(1.0, dx), 0.0
    else:
        dx, dy = 0.0, math.copysign(1.0, dy)
    x, y = _way_out(zone, fighter.x, fighter.y, dx, dy)
    add_step(book, fight, legal, move, Manner.OUT_OF_ZONE, NOBODY, x, y)
    x, y = _way_out(zone, fighter.x, fighter.y, toward_x, toward_y)
    add_step(book, fight, legal, move, Manner.OUT_TOWARD_ENEMY, enemy, x, y)
