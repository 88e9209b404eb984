"""Chooses the Move or Jump that takes a fighter toward another fighter or a place, or away from an enemy."""

import math
from enum import auto

from sim.engine.navigation.detours import Detour, go_round_zones
from sim.engine.navigation.route_cache import RouteCache
from sim.engine.navigation.routes import aim_straight, find_route
from sim.engine.navigation.vantage import place_to_see
from sim.engine.space.geometry import direction, reaches, within
from sim.engine.space.movement import AT_THE_EDGE, feet_of, set_mobility
from sim.engine.space.sight import has_line, is_clear, is_hidden_from, top_of
from sim.engine.space.terrain import areas_near, walk
from sim.engine.state.book import UNLIMITED, Book
from sim.engine.state.codes import NOBODY, NOTHING, SLACK, Drops, Refusal, Trigger
from sim.engine.state.fight import REQUEST_HELP, Fight, Mobility, MoveResult
from sim.engine.turns.choosing import choose
from sim.engine.turns.legality import is_available, may_request_help, try_choice
from sim.jit.decorators import compiled, inlined
from sim.jit.records import Code, Record, rarely

_MOVES_TO_SEE = 4  # how far a fighter looks for a place from which to see its target
_FALL_RISK = 0.6  # the largest share of its health that a fighter will lose, on average, by choosing to fall


class Avoiding(Code):
    NOTHING = 0
    HARMFUL_ZONES = auto()
    ALL_ZONES = auto()


class Navigator(Record):
    """One thread's working memory for finding routes."""

    routed: bool
    detoured: bool
    detour: Detour
    mobility: Mobility
    trip: MoveResult
    routes: RouteCache


@inlined
def approach(book: Book, fight: Fight, navigator: Navigator, goal: int, reach: float, move: int, jump: int) -> int:
    """Choose the next step toward having `goal` within reach and in sight, round any harmful zone.

    Returns the refusal, if there is no step to take.
    """
    fighter, target = fight.fighters[fight.chooser], fight.fighters[goal]
    if book.limits_sight and is_hidden_from(target, fighter):
        reach = min(reach, book.rules.melee_range)
    if within(fighter, target, reach):
        if not book.blocks_sight or has_line(book, fight, fight.chooser, goal):
            return Refusal.TARGET
        return _look_for(book, fight, navigator, goal, reach, move, jump)
    if book.blocks_sight and is_reached_unseen(book, fight, navigator, goal, reach, jump):
        reach = 0.0
    return head_for(book, fight, navigator, target.x, target.y, target.z, reach, move, jump, Avoiding.HARMFUL_ZONES)


@compiled
def is_reached_unseen(book: Book, fight: Fight, navigator: Navigator, goal: int, reach: float, jump: int) -> bool:
    """Whether the shortest way into reach of the goal may end out of its sight, though a way leads right up to it.

    That is so behind a long, thin wall. A mover that took the shortest way would then turn back for ever.
    """
    fighter, target, trip = fight.fighters[fight.chooser], fight.fighters[goal], navigator.trip
    is_in_the_open = areas_near(book, target.x, target.y, target.x, target.y, reach) == 0
    if is_in_the_open or (fighter.z == target.z and has_line(book, fight, fight.chooser, goal)):
        return False
    if route_cost(book, fight, navigator, target.x, target.y, target.z, reach, jump) == math.inf:
        return False
    navigator.mobility.feet, navigator.mobility.climbs = math.inf, UNLIMITED
    walk(book, fight.choice.path, navigator.mobility, trip)
    top = trip.z + book.builds[fighter.build].stature
    if reaches(target, trip.x, trip.y, trip.z, reach) and is_clear(
        book, trip.x, trip.y, top, target.x, target.y, top_of(book, target)
    ):
        return False
    return route_cost(book, fight, navigator, target.x, target.y, target.z, 0.0, jump) < math.inf


@compiled
def _look_for(book: Book, fight: Fight, navigator: Navigator, goal: int, reach: float, move: int, jump: int) -> int:
    """Steps to where it can see a goal that is within reach. If no such place is near, it heads for the goal itself."""
    fighter, target = fight.fighters[fight.chooser], fight.fighters[goal]
    feet = 0 if move == NOTHING else feet_of(book, fight, fight.chooser, book.actions[move])
    found, x, y = place_to_see(book, fight, target, reach, float(feet), _MOVES_TO_SEE, True)
    if found and feet > 0:
        return head_for(book, fight, navigator, x, y, fighter.z, 0.0, move, jump, Avoiding.HARMFUL_ZONES)
    return head_for(book, fight, navigator, target.x, target.y, target.z, 0.0, move, jump, Avoiding.HARMFUL_ZONES)


@compiled
def head_for(
    book: Book,
    fight: Fight,
    navigator: Navigator,
    x: float,
    y: float,
    z: float,
    reach: float,
    move: int,
    jump: int,
    avoiding: int,
) -> int:
    """Choose the next step toward having a place within reach."""
    choose(fight, move, NOBODY)
    if book.area_count == 0:
        aim_straight(fight.choice.path, x, y, z, reach, Drops.NONE)
    else:
        navigator.routed = route_cost(book, fight, navigator, x, y, z, reach, jump) < math.inf
    navigator.detoured = (
        rarely(fight.zone_count > 0)
        and avoiding != Avoiding.NOTHING
        and go_round_zones(book, fight, navigator.detour, x, y, z, reach, avoiding == Avoiding.HARMFUL_ZONES)
    )
    if book.area_count == 0:
        return try_choice(book, fight)
    return _across_terrain(book, fight, navigator, navigator.routed, move, jump)


@compiled
def route_cost(
    book: Book, fight: Fight, navigator: Navigator, x: float, y: float, z: float, reach: float, jump: int
) -> float:
    """Put the chooser's way to a place into its choice, and return what that costs in feet."""
    who, mobility = fight.chooser, navigator.mobility
    fighter = fight.fighters[who]
    set_mobility(book, fight, who, mobility, 0.0, 0)
    mobility.longest_fall = _FALL_RISK * fighter.health // book.builds[fighter.build].fall_damage_per_foot
    if jump != NOTHING and is_available(book, fight, who, book.actions[jump]):
        mobility.jumps, mobility.jump_feet = UNLIMITED, feet_of(book, fight, who, book.actions[jump])
    return find_route(book, navigator.routes, mobility, x, y, z, reach, fight.choice.path)


@inlined
def _across_terrain(book: Book, fight: Fight, navigator: Navigator, found: bool, move: int, jump: int) -> int:
    """Chooses the first step along the path in `fight.choice`, which is a straight line unless a route was `found`."""
    who, path, mobility, trip = fight.chooser, fight.choice.path, navigator.mobility, navigator.trip
    fighter = fight.fighters[who]
    jumps = jump != NOTHING and is_available(book, fight, who, book.actions[jump])

    feet = AT_THE_EDGE if move == NOTHING else float(feet_of(book, fight, who, book.actions[move]))
    set_mobility(book, fight, who, mobility, AT_THE_EDGE, 0)
    mobility.jumps = int(jumps and found)
    walk(book, path, mobility, trip)
    if trip.jumped > 0 and (move == NOTHING or _jump_suffices(book, fight, navigator, feet, move, jump)):
        choose(fight, jump, NOBODY)
        return try_choice(book, fight)
    mobility.feet, mobility.climbs = feet, int(found)
    walk(book, path, mobility, trip)
    if trip.jumped > 0:
        return _run_up(book, fight, navigator, move, jump)
    rising = trip.rise > 0 or (trip.climbed > 0 and trip.z > fighter.z)
    if rising and may_request_help(book, fight) and _helper_is_near(book, fight, who):
        fight.choice.action = REQUEST_HELP
        return Refusal.NONE
    path.climbs = trip.climbed > 0
    refusal = try_choice(book, fight)
    if refusal != Refusal.NONE and path.climbs:
        # It cannot afford the climb now, but can walk up to it.
        path.climbs, path.drops = False, min(path.drops, Drops.HARMLESS)
        return Refusal.NONE if try_choice(book, fight) == Refusal.NONE and _makes_progress(fight, who) else refusal
    return refusal if move == NOTHING or _makes_progress(fight, who) else Refusal.TARGET


@inlined
def _makes_progress(fight: Fight, who: int) -> bool:
    fighter = fight.fighters[who]
    return fighter.trip.z != fighter.z or fighter.trip.walked > (SLACK / 4 if fighter.trip.rise == 0 else AT_THE_EDGE)


@inlined
def _jump_suffices(book: Book, fight: Fight, navigator: Navigator, feet: float, move: int, jump: int) -> bool:
    """At the very edge, a Move around the Jump costs more and may add little."""
    both = book.actions[move].stamina + book.actions[jump].stamina
    return navigator.trip.arrived or feet - navigator.trip.walked < 2 or both > fight.fighters[fight.chooser].stamina


@inlined
def _run_up(book: Book, fight: Fight, navigator: Navigator, move: int, jump: int) -> int:
    """Chooses a Move that a Jump will extend. The Move stops at the edge if the Jump then cannot be afforded."""
    path, fighter = fight.choice.path, fight.fighters[fight.chooser]
    path.drops = Drops.NONE
    walk(book, path, navigator.mobility, navigator.trip)
    if navigator.trip.jumped == 0:
        path.drops = Drops.HARMLESS
    refusal = try_choice(book, fight)
    both = book.actions[move].stamina + book.actions[jump].stamina
    if refusal == Refusal.NONE and both > fighter.stamina and not _makes_progress(fight, fight.chooser):
        return Refusal.STAMINA
    return refusal


@compiled
def _helper_is_near(book: Book, fight: Fight, who: int) -> bool:
    fighter = fight.fighters[who]
    for other in range(book.fighter_count):
        ally = fight.fighters[other]
        helps = other != who and ally.side == fighter.side and book.builds[ally.build].triggers & Trigger.HELP_REQUESTED
        if helps and ally.health > 0 and within(fighter, ally, book.rules.melee_range):
            return True
    return False


@compiled
def jump_in_move(book: Book, fight: Fight, jump: int) -> bool:
    """Choose the Jump that carries a Move under way past an edge, if there is one."""
    fighter = fight.fighters[fight.chooser]
    if jump == NOTHING or not fighter.moving or fighter.trip.climbed > 0:
        return False
    choose(fight, jump, NOBODY)
    fight.choice.path.count = 1
    return try_choice(book, fight) == Refusal.NONE


@compiled
def retreat(book: Book, fight: Fight, enemy: int, move: int) -> int:
    """Choose a Move of the full distance straight away from `enemy`, short of any edge."""
    who = fight.chooser
    fighter, feet = fight.fighters[who], feet_of(book, fight, who, book.actions[move])
    dx, dy = direction(fight, fighter, fight.fighters[enemy].x, fight.fighters[enemy].y)
    return step_to(book, fight, fighter.x - dx * feet, fighter.y - dy * feet, move)


@compiled
def step_to(book: Book, fight: Fight, x: float, y: float, move: int) -> int:
    """Choose a Move straight to a place, on the level. It stops short of any edge."""
    choose(fight, move, NOBODY)
    aim_straight(fight.choice.path, x, y, fight.fighters[fight.chooser].z, 0.0, Drops.NONE)
    refusal = try_choice(book, fight)
    return Refusal.TARGET if refusal == Refusal.NONE and not _makes_progress(fight, fight.chooser) else refusal
