"""Finds the fighters in an area."""

import math

from sim.engine.dice.evaluator import value
from sim.engine.space.geometry import squared_to, within
from sim.engine.state.book import Book, SkillArea
from sim.engine.state.codes import NOBODY, SLACK, Around, Hits
from sim.engine.state.fight import Fight, TargetList
from sim.jit.decorators import compiled, inlined
from sim.jit.records import either, lowest_bit


@inlined
def eligible(fight: Fight, zone: SkillArea, user: int, aimed: int) -> int:
    """A bit for each fighter that the area would affect, if it were near enough."""
    if zone.hits == Hits.ALL:
        everyone = fight.fallen[0] | fight.fallen[1] if zone.fallen else fight.upright[0] | fight.upright[1]
        return everyone & ~(int(zone.around == Around.SELF or aimed == user) << user)
    side = fight.fighters[aimed].side
    if zone.hits != Hits.TARGETS_SIDE:
        side = fight.fighters[user].side ^ (zone.hits != Hits.ALLIES)
    return fight.fallen[side] if zone.fallen else fight.upright[side]


@compiled
def list_in_area(book: Book, fight: Fight, zone: SkillArea, user: int, aimed: int, in_area: TargetList) -> None:
    """Lists the fighters in the area: the target first, then by distance from the centre, then by initiative."""
    centre = user if zone.around == Around.SELF else aimed
    waiting, left = eligible(fight, zone, user, aimed), 0
    while waiting != 0:
        fighter, waiting = fight.fighters[lowest_bit(waiting)], waiting & (waiting - 1)
        left |= (
            int(zone.around == Around.PREVIOUS or within(fight.fighters[centre], fighter, zone.radius)) << fighter.rank
        )
    most = value(book, fight, zone.max_targets, user, aimed)
    in_area.count = 0
    while left != 0 and in_area.count < most:
        who = aimed if (left >> fight.fighters[aimed].rank) & 1 else _nearest(fight, centre, left)
        if not within(fight.fighters[centre], fight.fighters[who], zone.radius):
            return
        in_area.fighters[in_area.count] = who
        in_area.count += 1
        left &= ~(1 << fight.fighters[who].rank)
        if zone.around == Around.PREVIOUS:
            centre = who


@inlined
def _nearest(fight: Fight, centre: int, ranks: int) -> int:
    middle, nearest, least = fight.fighters[centre], NOBODY, math.inf
    while ranks != 0:
        who, ranks = fight.order[lowest_bit(ranks)], ranks & (ranks - 1)
        squared = squared_to(fight.fighters[who], middle.x, middle.y, middle.z)
        nearer = squared < least - SLACK
        nearest, least = either(nearer, who, nearest), either(nearer, squared, least)
    return nearest
