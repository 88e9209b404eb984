"""Makes and ends zones, and gives their conditions to whoever is in them."""

import math

from sim.engine.dice.evaluator import place_of
from sim.engine.effects.conditions import bear_from_zone, is_immune, lose_from_zone
from sim.engine.effects.frames import has_headroom, make_room, open_list
from sim.engine.space.zone_shapes import affects, contains, entry_into, feet_outside
from sim.engine.state.book import UNLIMITED, Book, PackedEffect
from sim.engine.state.codes import NOBODY, NOTHING, SLACK, Fault, Gone, Hits, Log, Moment
from sim.engine.state.events import fail, log
from sim.engine.state.fight import Fight, Zone
from sim.engine.state.sustaining import note_less_sustained
from sim.game.limits import FIGHTERS, ZONES
from sim.jit.decorators import compiled, inlined, seldom
from sim.jit.records import copy, lowest_bit

_BOTH_SIDES = 3


@seldom
def place_fixed_zones(book: Book, fight: Fight) -> None:
    fight.zone_count = book.fixed_zone_count
    for index in range(book.fixed_zone_count):
        zone, fixed = fight.zones[index], book.fixed_zones[index]
        zone.serial, zone.condition, zone.maker, zone.credit = -1 - index, fixed.condition, NOBODY, NOTHING
        zone.sides, zone.follows, zone.ends, zone.holds = _BOTH_SIDES, NOBODY, UNLIMITED, 0
        zone.sustained, zone.harmful = False, fixed.harmful
        zone.x, zone.y, zone.z = (fixed.left + fixed.right) / 2, (fixed.bottom + fixed.top) / 2, 0.0
        zone.half_x, zone.half_y = (fixed.right - fixed.left) / 2, (fixed.top - fixed.bottom) / 2


@inlined
def clock_of(round_number: int, rank: int) -> int:
    """A place in the order of turns. It goes on counting a maker's turns after the maker has fallen."""
    return round_number * FIGHTERS + rank


@compiled
def make_zone(book: Book, fight: Fight, effect: PackedEffect, maker: int, at: int, credit: int, turns: int) -> None:
    """Makes a zone where `at` stands. With negative `turns` it lasts the fight. Call `update_zones` next."""
    rank, side, centre = fight.fighters[maker].rank, fight.fighters[maker].side, fight.fighters[at]
    ends = UNLIMITED if turns < 0 else clock_of(fight.round_number + turns - (rank > fight.turn_rank), rank)
    if turns == 0 and fight.fighters[maker].turns_started == fight.fighters[maker].turns_ended:
        return
    if fight.zone_count == ZONES:
        fail(fight, Fault.TOO_MANY_ZONES, maker)
        return
    zone, hits = fight.zones[fight.zone_count], effect.area.hits
    fight.serial += 1
    zone.serial, zone.condition, zone.maker, zone.credit = fight.serial, effect.condition, maker, credit
    zone.sides = _BOTH_SIDES if hits == Hits.ALL else 1 << (side ^ (hits == Hits.ENEMIES))
    zone.follows, zone.ends, zone.holds = at if effect.follows else NOBODY, ends, 0
    zone.sustained, zone.harmful = effect.sustain, effect.harmful
    zone.x, zone.y, zone.z, zone.half_x, zone.half_y = (
        centre.x,
        centre.y,
        centre.z,
        effect.zone_radius,
        effect.zone_radius,
    )
    fight.zone_count += 1
    details = effect.follows + 2 * hits + 8 * (turns + 1) + (zone.serial << 32)
    log(fight, Log.ZONE, maker, at, credit, int(effect.zone_radius * 10 + 0.5), zone.condition, details)
    _merge_with_a_twin(book, fight, zone)


@inlined
def _merge_with_a_twin(book: Book, fight: Fight, new: Zone) -> None:
    """Ends an older zone that adds nothing to the new one, so that a skill used on one spot does not pile them up."""
    for index in range(fight.zone_count - 1 if book.conditions[new.condition].stacks == 1 else 0):
        old = fight.zones[index]
        alike = old.maker == new.maker and old.condition == new.condition and old.sides == new.sides
        same_place = old.x == new.x and old.y == new.y and old.half_x == new.half_x and old.follows == new.follows
        if alike and same_place and old.ends <= new.ends and old.sustained == new.sustained:
            new.holds, old.holds = old.holds, 0
            end_zone(book, fight, index, Gone.REMOVED)
            return


@compiled
def end_zone(book: Book, fight: Fight, index: int, why: int) -> None:
    zone = fight.zones[index]
    maker, left = zone.maker, zone.holds
    log(fight, Log.ZONE_END, maker, NOBODY, zone.credit, zone.serial, zone.condition, why)
    while left != 0:
        _leave(book, fight, zone, lowest_bit(left))
        left &= left - 1
    fight.zone_count -= 1
    for later in range(index, fight.zone_count):
        copy(fight.zones[later + 1], fight.zones[later])
    note_less_sustained(book, fight, maker)


@seldom
def expire_zones(book: Book, fight: Fight, turn_is_over: bool) -> None:
    now = clock_of(fight.round_number, fight.turn_rank) + turn_is_over
    for index in range(fight.zone_count - 1, -1, -1):
        if fight.zones[index].ends < now:
            end_zone(book, fight, index, Gone.EXPIRED)


@inlined
def could_enter(book: Book, fight: Fight, zone: Zone, who: int) -> bool:
    """Whether the fighter is not yet in the zone, and would get its condition there."""
    is_outside = zone.holds >> who & 1 == 0
    return is_outside and affects(fight, zone, who) and not is_immune(book, fight.fighters[who], zone.condition)


@compiled
def update_zones(book: Book, fight: Fight, base: int) -> None:
    """Brings up to date who is in each zone. The fallen keep what they had.

    All enter before any leave, so that a step from one zone into a like one gives nothing anew. Their `on_enter` lists
    are queued to run after any frames from `base` up.
    """
    for index in range(fight.zone_count):
        zone = fight.zones[index]
        if zone.follows != NOBODY:
            centre = fight.fighters[zone.follows]
            zone.x, zone.y, zone.z = centre.x, centre.y, centre.z
        for rank in range(book.fighter_count):
            who = fight.order[rank]
            it = fight.fighters[who]
            if it.health > 0 and could_enter(book, fight, zone, who) and contains(zone, it.x, it.y, it.z):
                _enter(book, fight, zone, who, base)
    for index in range(fight.zone_count):
        zone = fight.zones[index]
        left = zone.holds & (fight.upright[0] | fight.upright[1])
        while left != 0:
            who, left = lowest_bit(left), left & (left - 1)
            it = fight.fighters[who]
            if not (affects(fight, zone, who) and contains(zone, it.x, it.y, it.z)):
                _leave(book, fight, zone, who)


@compiled
def cross_zones(
    book: Book, fight: Fight, who: int, x: float, y: float, far_x: float, far_y: float, z: float, base: int
) -> None:
    """Enters the zones on one straight leg of a fighter's way, in the order in which it comes to them.

    Before each it leaves those that it has passed, so two traps in a row both go off. Call `update_zones` next.
    """
    done, latest = -1.0, NOTHING
    while True:
        following, least = NOTHING, math.inf
        for index in range(fight.zone_count):
            zone = fight.zones[index]
            if zone.follows != who and could_enter(book, fight, zone, who):
                share = entry_into(zone, x, y, far_x, far_y, z)
                if share < least and (share > done or (share == done and index > latest)):
                    following, least = index, share
        if following == NOTHING:
            return
        done, latest = least, following
        _leave_those_passed(book, fight, who, x + done * (far_x - x), y + done * (far_y - y), z)
        _enter(book, fight, fight.zones[following], who, base)


@inlined
def _leave_those_passed(book: Book, fight: Fight, who: int, x: float, y: float, z: float) -> None:
    for index in range(fight.zone_count):
        zone = fight.zones[index]
        if zone.holds >> who & 1 == 1 and zone.follows != who and feet_outside(zone, x, y, z) > 10 * SLACK:
            _leave(book, fight, zone, who)


@inlined
def _applier_of(zone: Zone, who: int) -> int:
    return who if zone.maker == NOBODY else zone.maker


@compiled
def _enter(book: Book, fight: Fight, zone: Zone, who: int, base: int) -> None:
    zone.holds |= 1 << who
    applier = _applier_of(zone, who)
    effects = book.conditions[zone.condition].lists[Moment.ON_ENTER]
    gives = bear_from_zone(book, fight, who, zone.condition, applier, zone.credit)
    if gives and effects.first < effects.end and has_headroom(fight, who):
        top = fight.depth
        make_room(fight, UNLIMITED, base)
        frame = open_list(fight, effects, applier, who, zone.credit)
        frame.condition, frame.order, fight.depth = zone.condition, 0, top + 1


@compiled
def _leave(book: Book, fight: Fight, zone: Zone, who: int) -> None:
    """If the fighter is still in another zone of this condition, that one's maker becomes the applier."""
    zone.holds &= ~(1 << who)
    applier, credit = NOBODY, NOTHING
    for index in range(fight.zone_count):
        other = fight.zones[index]
        if other.condition == zone.condition and other.holds >> who & 1 == 1:
            applier, credit = _applier_of(other, who), other.credit
    lose_from_zone(book, fight, who, place_of(fight.fighters[who], zone.condition), applier, credit)


@seldom
def forget_in_zones(book: Book, fight: Fight, who: int) -> None:
    """For a place that a summons takes over. The auras of whoever had it end."""
    for index in range(fight.zone_count - 1, -1, -1):
        fight.zones[index].holds &= ~(1 << who)
        if fight.zones[index].follows == who:
            end_zone(book, fight, index, Gone.REMOVED)
