"""Finds a place from which a fighter could see another, or where it would have cover from one."""

import math

from sim.engine.effects.zones import could_enter
from sim.engine.space.geometry import length, squared_to
from sim.engine.space.sight import is_clear, top_of
from sim.engine.space.terrain import areas_near, ground, is_level, span_between
from sim.engine.space.zone_shapes import is_crossed
from sim.engine.state.book import Book
from sim.engine.state.codes import SLACK
from sim.engine.state.fight import Fight, Fighter
from sim.jit.decorators import compiled
from sim.jit.records import lowest_bit

_DIRECTIONS, _COSINE, _SINE = 12, math.sqrt(3) / 2, 0.5  # of the turn from one direction to the next
_RINGS_IN_A_MOVE = 3
_BEHIND = 1.0  # feet


@compiled
def place_to_see(
    book: Book, fight: Fight, goal: Fighter, reach: float, feet: float, moves: int, safely: bool
) -> tuple[bool, float, float]:
    """Whether the chooser's straight, level walk of up to `moves` Moves has the goal in reach and sight; and to where.

    With `safely`, the walk enters no harmful zone.
    """
    fighter = fight.fighters[fight.chooser]
    top, bounds, rise = top_of(book, fighter), book.bounds, goal.z - fighter.z
    for ring in range(1, _RINGS_IN_A_MOVE + moves):
        radius = feet * min(ring / _RINGS_IN_A_MOVE, 1.0) + feet * max(0, ring - _RINGS_IN_A_MOVE)
        dx, dy, least, best_x, best_y = 1.0, 0.0, reach + SLACK, math.nan, math.nan
        for _ in range(_DIRECTIONS):
            x = min(max(fighter.x + dx * radius, bounds.left), bounds.right)
            y = min(max(fighter.y + dy * radius, bounds.bottom), bounds.top)
            dx, dy = dx * _COSINE - dy * _SINE, dx * _SINE + dy * _COSINE
            apart = length(length(goal.x - x, goal.y - y), rise)
            if (
                apart < least
                and is_clear(book, x, y, top, goal.x, goal.y, top_of(book, goal))
                and is_level(book, fighter.x, fighter.y, fighter.z, x, y)
                and not (safely and _enters_a_harmful_zone(book, fight, x, y))
            ):
                least, best_x, best_y = apart - SLACK, x, y
        if not math.isnan(best_x):
            return True, best_x, best_y
    return False, 0.0, 0.0


@compiled
def _enters_a_harmful_zone(book: Book, fight: Fight, x: float, y: float) -> bool:
    who, it = fight.chooser, fight.fighters[fight.chooser]
    for index in range(fight.zone_count):
        zone = fight.zones[index]
        if zone.harmful and could_enter(book, fight, zone, who) and is_crossed(zone, it.x, it.y, x, y, it.z):
            return True
    return False


@compiled
def place_of_cover(book: Book, fighter: Fighter, enemy: Fighter, feet: float) -> tuple[bool, float, float]:
    """Whether there is cover from the enemy within `feet`, just behind a rectangle of terrain; and where."""
    middle, bounds = fighter.z + book.builds[fighter.build].stature / 2, book.bounds
    left, least, best_x, best_y = (
        areas_near(book, fighter.x, fighter.y, fighter.x, fighter.y, feet),
        feet * feet,
        math.nan,
        math.nan,
    )
    while left != 0:
        area, left = book.areas[lowest_bit(left)], left & (left - 1)
        if area.height <= middle:
            continue
        inset = min(_BEHIND, (area.right - area.left) / 2, (area.top - area.bottom) / 2)
        x = min(max(fighter.x, area.left + inset), area.right - inset)
        y = min(max(fighter.y, area.bottom + inset), area.top - inset)
        apart = max(length(x - enemy.x, y - enemy.y), SLACK)
        dx, dy = (x - enemy.x) / apart, (y - enemy.y) / apart
        through = min(
            span_between(area.left, area.right, x, dx)[1], span_between(area.bottom, area.top, y, dy)[1], feet
        )
        x, y = x + dx * (through + _BEHIND), y + dy * (through + _BEHIND)
        squared = squared_to(fighter, x, y, fighter.z)
        if (
            squared < least
            and bounds.left <= x <= bounds.right
            and bounds.bottom <= y <= bounds.top
            and ground(book, x, y) == fighter.z
            and not is_clear(book, enemy.x, enemy.y, top_of(book, enemy), x, y, middle)
        ):
            least, best_x, best_y = squared, x, y
    return not math.isnan(best_x), best_x, best_y
