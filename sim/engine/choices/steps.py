"""Adds one Move to the list of choices: straight to a place, or along a route toward one."""

from sim.engine.choices.choice_list import ChoiceList, add_choice
from sim.engine.navigation.routes import aim_straight
from sim.engine.navigation.steering import Avoiding, Navigator, head_for, step_to
from sim.engine.space.geometry import length
from sim.engine.state.book import Book
from sim.engine.state.codes import NOTHING, Decision, Drops, Refusal
from sim.engine.state.fight import Fight
from sim.jit.decorators import compiled, inlined
from sim.jit.records import copy, rarely

SHORTEST_STEP = 0.5


@inlined
def add_way(
    book: Book,
    fight: Fight,
    navigator: Navigator,
    legal: ChoiceList,
    move: int,
    manner: int,
    subject: int,
    x: float,
    y: float,
    z: float,
    reach: float,
) -> None:
    """Lists the next step toward having a place within reach. The place must be out of reach now.

    If a zone is in the way, it also lists the step that goes round.
    """
    if book.area_count == 0:  # nothing is in the way, so the Move is legal
        added = add_choice(legal, move, manner, subject)
        added.reach = reach
        aim_straight(added.path, x, y, z, reach, Drops.NONE)
    else:
        _add_route(book, fight, navigator, legal, move, manner, subject, x, y, z, reach, Avoiding.NOTHING)
    if rarely(fight.zone_count > 0):
        _add_route(book, fight, navigator, legal, move, manner, subject, x, y, z, reach, Avoiding.ALL_ZONES)


@compiled
def _add_route(
    book: Book,
    fight: Fight,
    navigator: Navigator,
    legal: ChoiceList,
    move: int,
    manner: int,
    subject: int,
    x: float,
    y: float,
    z: float,
    reach: float,
    avoiding: int,
) -> None:
    jump = legal.repertoires[fight.chooser].jump if fight.decision == Decision.TURN else NOTHING
    is_legal = head_for(book, fight, navigator, x, y, z, reach, move, jump, avoiding) == Refusal.NONE
    if is_legal and (avoiding == Avoiding.NOTHING or navigator.detoured):
        added = add_choice(legal, fight.choice.action, manner, subject)
        added.reach = reach
        copy(fight.choice.path, added.path)


@inlined
def add_step(
    book: Book, fight: Fight, legal: ChoiceList, move: int, manner: int, subject: int, x: float, y: float
) -> float:
    """Lists a straight Move to a place, or to the nearest that the arena has. Returns how far that goes."""
    fighter, bounds = fight.fighters[fight.chooser], book.bounds
    x, y = min(max(x, bounds.left), bounds.right), min(max(y, bounds.bottom), bounds.top)
    far = length(x - fighter.x, y - fighter.y)
    if book.area_count > 0:
        far = fighter.trip.walked if step_to(book, fight, x, y, move) == Refusal.NONE else 0.0
    if far >= SHORTEST_STEP:
        added = add_choice(legal, move, manner, subject)
        added.reach = 0.0
        aim_straight(added.path, x, y, fighter.z, 0.0, Drops.NONE)
    return far
