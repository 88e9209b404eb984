"""Finds the fighters in an area."""

import math

from sim.engine.dice.evaluator import value
from sim.engine.space.geometry import direction, length, squared_to, within
from sim.engine.space.sight import has_line
from sim.engine.state.book import Book, SkillArea
from sim.engine.state.codes import NOBODY, SLACK, Around, Hits, Shape
from sim.engine.state.fight import Fight, TargetList
from sim.jit.decorators import compiled, inlined
from sim.jit.records import either, lowest_bit, rarely


@inlined
def eligible(fight: Fight, area: SkillArea, user: int, aimed: int) -> int:
    """A bit for each fighter that the area would affect, if it were near enough."""
    if area.hits == Hits.ALL:
        everyone = fight.fallen[0] | fight.fallen[1] if area.fallen else fight.upright[0] | fight.upright[1]
        return everyone & ~(int(area.around == Around.SELF or aimed == user) << user)
    side = fight.fighters[aimed].side
    if area.hits != Hits.TARGETS_SIDE:
        side = fight.fighters[user].side ^ (area.hits != Hits.ALLIES)
    return fight.fallen[side] if area.fallen else fight.upright[side]


@inlined
def caught_by(book: Book, fight: Fight, area: SkillArea, user: int, aimed: int) -> int:
    """A bit for each fighter in the area. For a chain, that is those within one leap of the target."""
    centre = user if area.around == Around.SELF else aimed
    waiting, caught = eligible(fight, area, user, aimed), 0
    while waiting != 0:
        who, waiting = lowest_bit(waiting), waiting & (waiting - 1)
        inside = _is_reached(book, fight, area, centre, who)
        if area.kind != Shape.SPHERE:
            inside = inside and _is_in_the_shape(fight, area, user, aimed, who)
        caught |= int(inside) << who
    return caught


@inlined
def _is_reached(book: Book, fight: Fight, area: SkillArea, centre: int, who: int) -> bool:
    near = within(fight.fighters[centre], fight.fighters[who], area.radius)
    return near and (not rarely(book.blocks_sight) or has_line(book, fight, centre, who))


@compiled
def _is_in_the_shape(fight: Fight, area: SkillArea, user: int, aimed: int, who: int) -> bool:
    """A cone or a line is judged as seen from above. It holds its target, and nobody else on its user's own spot."""
    if who == user or who == aimed:
        return who != user
    origin, fighter = fight.fighters[user], fight.fighters[who]
    dx, dy = direction(fight, origin, fight.fighters[aimed].x, fight.fighters[aimed].y)
    x, y = fighter.x - origin.x, fighter.y - origin.y
    ahead, apart = x * dx + y * dy, length(x, y)
    if area.kind == Shape.CONE:
        return apart > SLACK and ahead >= apart * area.spread - SLACK
    return ahead > SLACK and abs(x * dy - y * dx) <= area.spread + SLACK


@compiled
def list_in_area(book: Book, fight: Fight, area: SkillArea, user: int, aimed: int, in_area: TargetList) -> None:
    """Lists the fighters in the area: the target first, then by distance from the centre, then by initiative."""
    centre, is_chain, left = user if area.around == Around.SELF else aimed, area.around == Around.PREVIOUS, 0
    waiting = eligible(fight, area, user, aimed) if is_chain else caught_by(book, fight, area, user, aimed)
    while waiting != 0:
        left, waiting = left | 1 << fight.fighters[lowest_bit(waiting)].rank, waiting & (waiting - 1)
    most = value(book, fight, area.max_targets, user, aimed)
    in_area.count = 0
    while left != 0 and in_area.count < most:
        seen = _seen_from(book, fight, centre, left) if is_chain and book.blocks_sight else left
        who = aimed if (left >> fight.fighters[aimed].rank) & 1 else _nearest(fight, centre, seen)
        if who == NOBODY or not within(fight.fighters[centre], fight.fighters[who], area.radius):
            return
        in_area.fighters[in_area.count] = who
        in_area.count += 1
        left &= ~(1 << fight.fighters[who].rank)
        if is_chain:
            centre = who


@compiled
def _seen_from(book: Book, fight: Fight, centre: int, ranks: int) -> int:
    left = ranks
    while left != 0:
        rank, left = lowest_bit(left), left & (left - 1)
        ranks &= ~(int(not has_line(book, fight, centre, fight.order[rank])) << rank)
    return ranks


@inlined
def _nearest(fight: Fight, centre: int, ranks: int) -> int:
    middle, nearest, least = fight.fighters[centre], NOBODY, math.inf
    while ranks != 0:
        who, ranks = fight.order[lowest_bit(ranks)], ranks & (ranks - 1)
        squared = squared_to(fight.fighters[who], middle.x, middle.y, middle.z)
        nearer = squared < least - SLACK
        nearest, least = either(nearer, who, nearest), either(nearer, squared, least)
    return nearest
