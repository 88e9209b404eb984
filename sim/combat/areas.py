"""Who is in an area."""

import math

from sim.combat.book import Book, Zone
from sim.combat.codes import NOBODY, SLACK, Around, Hits
from sim.combat.formulas import value
from sim.combat.space import squared_to, within
from sim.combat.state import Crowd, Fight
from sim.compiled.decorators import compiled, inlined


@inlined
def _qualifies(fight: Fight, zone: Zone, user: int, aimed: int, who: int) -> bool:
    fighter = fight.fighters[who]
    if (fighter.health == 0) != zone.fallen or not fighter.present:
        return False
    if zone.hits == Hits.ALL:
        return who != user or not (zone.around == Around.SELF or aimed == user)
    if zone.hits == Hits.TARGETS_SIDE:
        return fighter.side == fight.fighters[aimed].side
    return (fighter.side == fight.fighters[user].side) == (zone.hits == Hits.ALLIES)


@compiled
def take_in(book: Book, fight: Fight, zone: Zone, user: int, aimed: int, crowd: Crowd) -> None:
    """The target comes first, and then the nearest to the centre. Initiative breaks ties."""
    centre = user if zone.around == Around.SELF else aimed
    left = 0
    for who in range(book.fighter_count):
        in_reach = zone.around == Around.PREVIOUS or within(fight.fighters[centre], fight.fighters[who], zone.radius)
        left |= int(in_reach and _qualifies(fight, zone, user, aimed, who)) << who
    most = value(book, fight, zone.max_targets, user, aimed)
    crowd.count = 0
    while left != 0 and crowd.count < most:
        who = aimed if (left >> aimed) & 1 else _nearest(book, fight, centre, left)
        if not within(fight.fighters[centre], fight.fighters[who], zone.radius):
            return
        crowd.fighters[crowd.count] = who
        crowd.count += 1
        left &= ~(1 << who)
        if zone.around == Around.PREVIOUS:
            centre = who


@inlined
def _nearest(book: Book, fight: Fight, centre: int, among: int) -> int:
    middle, nearest, least = fight.fighters[centre], NOBODY, math.inf
    for rank in range(book.fighter_count):
        who = fight.order[rank]
        if (among >> who) & 1:
            squared = squared_to(fight.fighters[who], middle.x, middle.y, middle.z)
            if squared < least - SLACK:
                nearest, least = who, squared
    return nearest
