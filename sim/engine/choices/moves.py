"""Lists the Moves that are worth telling apart: one for each `Manner` that the ground and the fighters allow."""

import math

from sim.engine.choices.choice_list import ChoiceList, Manner, add_choice
from sim.engine.choices.steps import SHORTEST_STEP, add_step, add_way
from sim.engine.choices.zone_moves import list_for_zones
from sim.engine.effects.conditions import taunter
from sim.engine.navigation.steering import Navigator, is_reached_unseen, jump_in_move
from sim.engine.navigation.vantage import place_of_cover, place_to_see
from sim.engine.space.edges import nearest_drop
from sim.engine.space.geometry import direction, distance, length, nearest_among, reaches, squared_to, within
from sim.engine.space.movement import feet_of
from sim.engine.space.sight import has_line
from sim.engine.space.terrain import ground
from sim.engine.state.book import Action, Book
from sim.engine.state.codes import NOBODY, NOTHING, SLACK, Fact
from sim.engine.state.fight import Fight
from sim.engine.turns.legality import is_usable
from sim.jit.decorators import compiled, inlined
from sim.jit.records import copy, lowest_bit, rarely

NEAR_AN_EDGE = 10.0  # feet
_ONTO_A_LEDGE = 2.0  # how far past its edge
_BEFORE_THE_FIRST = 2.0  # the least distance from which a cone or a line is lined up


@compiled
def list_jump(book: Book, fight: Fight, legal: ChoiceList, jump: int) -> None:
    """Lists the Jump that extends a Move under way. A Jump from a standstill is listed as a step on a route."""
    if jump_in_move(book, fight, jump):
        copy(fight.choice.path, add_choice(legal, jump, Manner.JUMP_ON, NOBODY).path)


@inlined
def list_moves(book: Book, fight: Fight, navigator: Navigator, legal: ChoiceList, move: Action) -> None:
    """The chooser must be free to use `move`, and have the time and stamina for it."""
    who, fighter = fight.chooser, fight.fighters[fight.chooser]
    if fighter.moving or not is_usable(book, fight, who, move, NOBODY):
        return
    feet, own = float(feet_of(book, fight, who, move)), legal.repertoires[who]
    if feet <= 0:
        return
    nearest, goals = _enemies_to_approach(book, fight)
    while goals != 0:
        goal, goals = lowest_bit(goals), goals & (goals - 1)
        _list_approaches(book, fight, navigator, legal, move.index, goal, feet)
    if nearest != NOBODY:
        _list_retreats(book, fight, legal, move.index, nearest, feet)
    if own.helps_allies or own.revives:
        _list_toward_ally(book, fight, navigator, legal, move.index)
    if own.radius > 0 and fight.standing[1 - fighter.side] > 1:
        _list_among_enemies(book, fight, navigator, legal, move.index, nearest, feet)
    if rarely(own.length > 0) and fight.standing[1 - fighter.side] > 1:
        _list_to_line_up(book, fight, legal, move.index, nearest, feet)
    if rarely(fight.zone_count > 0) and nearest != NOBODY:
        list_for_zones(book, fight, navigator, legal, move.index, nearest, feet)
    if (book.blocks_sight or book.reads_cover) and nearest != NOBODY:
        _list_for_sight(book, fight, navigator, legal, move.index, nearest, feet)
    if book.area_count > 0 and nearest != NOBODY:
        _list_for_edges(book, fight, navigator, legal, move.index, nearest, feet)
        _list_high_ground(book, fight, navigator, legal, move.index)
    if book.object_count > 0 and own.uses_objects:
        _list_to_object(book, fight, navigator, legal, move.index)


@inlined
def _enemies_to_approach(book: Book, fight: Fight) -> tuple[int, int]:
    """Returns the nearest enemy, and a bit for each that a Move may head for.

    Those are out of melee range: the nearest of each build, the one with the least health, and a taunter.
    """
    fighter = fight.fighters[fight.chooser]
    left, melee = fight.upright[1 - fighter.side], (book.rules.melee_range + SLACK) ** 2
    nearest = weakest = best = NOBODY
    least, least_of_build, goals = math.inf, math.inf, 0
    while left != 0:
        other, left = lowest_bit(left), left & (left - 1)
        enemy = fight.fighters[other]
        # Rank settles ties, so that the order in which fighters are named changes nothing.
        squared = squared_to(fighter, enemy.x, enemy.y, enemy.z)
        order = squared + SLACK * enemy.rank
        if order < least:
            nearest, least = other, order
        if squared <= melee:
            continue
        if weakest == NOBODY or (enemy.health << 6) + enemy.rank < _frailty(fight, weakest):
            weakest = other
        if best != NOBODY and fight.fighters[best].build != enemy.build:
            goals, least_of_build = goals | 1 << best, math.inf
        if order < least_of_build:
            best, least_of_build = other, order
    if best != NOBODY:
        goals |= 1 << best | 1 << weakest
        bound = taunter(book, fight, fight.chooser)
        if bound != NOBODY and not within(fighter, fight.fighters[bound], book.rules.melee_range):
            goals |= 1 << bound
    return nearest, goals


@inlined
def _frailty(fight: Fight, who: int) -> int:
    return (fight.fighters[who].health << 6) + fight.fighters[who].rank


@inlined
def _list_approaches(
    book: Book, fight: Fight, navigator: Navigator, legal: ChoiceList, move: int, goal: int, feet: float
) -> None:
    """Lists a Move that stops as each of the chooser's ranges reaches the enemy, and one that goes all the way."""
    own, enemy = legal.repertoires[fight.chooser], fight.fighters[goal]
    apart, melee = distance(fight.fighters[fight.chooser], enemy), book.rules.melee_range
    for place in range(own.reach_count):
        reach = own.reaches[place]
        # Over terrain the way to a firing position may differ from the way to the enemy, however far it is.
        is_own_way = book.area_count > 0 and (place == 0 or own.reaches[place - 1] + SLACK >= apart)
        if reach + SLACK < apart and (apart - feet <= reach or is_own_way):
            manner = Manner.INTO_RANGE if apart - feet <= reach else Manner.TOWARD_ENEMY
            add_way(book, fight, navigator, legal, move, manner, goal, enemy.x, enemy.y, enemy.z, reach)
    manner = Manner.INTO_MELEE if apart - feet <= melee + SLACK else Manner.TOWARD_ENEMY
    add_way(book, fight, navigator, legal, move, manner, goal, enemy.x, enemy.y, enemy.z, melee)


@inlined
def _list_retreats(book: Book, fight: Fight, legal: ChoiceList, move: int, enemy: int, feet: float) -> None:
    fighter, bounds = fight.fighters[fight.chooser], book.bounds
    dx, dy = direction(fight, fighter, fight.fighters[enemy].x, fight.fighters[enemy].y)
    if add_step(book, fight, legal, move, Manner.AWAY, enemy, fighter.x - dx * feet, fighter.y - dy * feet) < feet / 2:
        # Of the two sides, it takes the one toward the middle of the arena.
        side = feet
        if bounds.right < math.inf:
            across, along = bounds.left + bounds.right - 2 * fighter.x, bounds.bottom + bounds.top - 2 * fighter.y
            side = -feet if dx * along - dy * across < 0 else feet
        add_step(book, fight, legal, move, Manner.SIDEWAYS, enemy, fighter.x - dy * side, fighter.y + dx * side)


@compiled
def _list_toward_ally(book: Book, fight: Fight, navigator: Navigator, legal: ChoiceList, move: int) -> None:
    """Toward the ally with the least share of its health. A fallen one counts if the chooser can revive."""
    who, fighter = fight.chooser, fight.fighters[fight.chooser]
    left = fight.upright[fighter.side] & ~(1 << who) | fight.fallen[fighter.side] * legal.repertoires[who].revives
    goal, least = NOBODY, math.inf
    while left != 0:
        other, left = lowest_bit(left), left & (left - 1)
        ally = fight.fighters[other]
        share = ally.health / book.builds[ally.build].facts[Fact.MAX_HEALTH] + SLACK * ally.rank
        if share < least:
            goal, least = other, share
    if goal != NOBODY and not within(fighter, fight.fighters[goal], book.rules.melee_range):
        ally, melee = fight.fighters[goal], book.rules.melee_range
        add_way(book, fight, navigator, legal, move, Manner.TOWARD_ALLY, goal, ally.x, ally.y, ally.z, melee)


@compiled
def _list_among_enemies(
    book: Book, fight: Fight, navigator: Navigator, legal: ChoiceList, move: int, nearest: int, feet: float
) -> None:
    """To halfway between the nearest enemy and its own nearest ally, if an area from there would hold both."""
    fighter, enemy, radius = (
        fight.fighters[fight.chooser],
        fight.fighters[nearest],
        legal.repertoires[fight.chooser].radius,
    )
    left, second, least = fight.upright[enemy.side] & ~(1 << nearest), NOBODY, 2 * radius
    while left != 0:
        other, left = lowest_bit(left), left & (left - 1)
        apart = distance(enemy, fight.fighters[other]) + SLACK * fight.fighters[other].rank
        if apart <= least and not within(fighter, fight.fighters[other], radius):
            second, least = other, apart
    if second != NOBODY and fight.fighters[second].z == enemy.z:
        x, y = (enemy.x + fight.fighters[second].x) / 2, (enemy.y + fight.fighters[second].y) / 2
        if reaches(fighter, x, y, enemy.z, feet) and not reaches(fighter, x, y, enemy.z, SHORTEST_STEP):
            add_way(book, fight, navigator, legal, move, Manner.AMONG_ENEMIES, nearest, x, y, enemy.z, 0.0)


@compiled
def _list_to_line_up(book: Book, fight: Fight, legal: ChoiceList, move: int, nearest: int, feet: float) -> None:
    """To the nearest place in line with the nearest enemy and its own nearest ally, with both in the area's length."""
    fighter, front = fight.fighters[fight.chooser], fight.fighters[nearest]
    back = fight.fighters[nearest_among(fight, front, fight.upright[front.side] & ~(1 << nearest))]
    apart = length(front.x - back.x, front.y - back.y)
    room = legal.repertoires[fight.chooser].length - apart
    if apart > SLACK and room > 0:
        dx, dy = (front.x - back.x) / apart, (front.y - back.y) / apart
        along = min(max((fighter.x - front.x) * dx + (fighter.y - front.y) * dy, _BEFORE_THE_FIRST), room)
        x, y = front.x + dx * along, front.y + dy * along
        if reaches(fighter, x, y, fighter.z, 2 * feet):
            add_step(book, fight, legal, move, Manner.LINE_UP_AREA, nearest, x, y)


@compiled
def _list_for_sight(
    book: Book, fight: Fight, navigator: Navigator, legal: ChoiceList, move: int, nearest: int, feet: float
) -> None:
    """To where it can see the nearest enemy, or to where it has cover from that enemy."""
    own, fighter, enemy = legal.repertoires[fight.chooser], fight.fighters[fight.chooser], fight.fighters[nearest]
    if not has_line(book, fight, fight.chooser, nearest):
        melee = book.rules.melee_range
        reach = own.reaches[0] if own.reach_count > 0 else melee
        found, x, y = False, 0.0, 0.0
        if within(fighter, enemy, reach + feet):
            found, x, y = place_to_see(book, fight, enemy, reach, feet, 1, False)
        if found:
            add_step(book, fight, legal, move, Manner.INTO_SIGHT, nearest, x, y)
        elif within(fighter, enemy, melee) or is_reached_unseen(book, fight, navigator, nearest, melee, own.jump):
            add_way(book, fight, navigator, legal, move, Manner.INTO_SIGHT, nearest, enemy.x, enemy.y, enemy.z, 0.0)
    elif not within(fighter, enemy, book.rules.melee_range):
        found, x, y = place_of_cover(book, fighter, enemy, feet)
        if found and not reaches(fighter, x, y, fighter.z, SHORTEST_STEP):
            add_way(book, fight, navigator, legal, move, Manner.TAKE_COVER, nearest, x, y, fighter.z, 0.0)


@compiled
def _list_for_edges(
    book: Book, fight: Fight, navigator: Navigator, legal: ChoiceList, move: int, nearest: int, feet: float
) -> None:
    """Away from a drop, and to where a push would send the nearest enemy over one."""
    fighter, enemy, melee = fight.fighters[fight.chooser], fight.fighters[nearest], book.rules.melee_range
    far, dx, dy = nearest_drop(book, fighter, NEAR_AN_EDGE)
    if far < NEAR_AN_EDGE:
        back = min(feet, NEAR_AN_EDGE - far)
        add_step(book, fight, legal, move, Manner.LEAVE_EDGE, NOBODY, fighter.x - dx * back, fighter.y - dy * back)
    if enemy.z == fighter.z and within(fighter, enemy, feet + melee):
        far, dx, dy = nearest_drop(book, enemy, NEAR_AN_EDGE)
        x, y = enemy.x - dx * melee / 2, enemy.y - dy * melee / 2
        if far < NEAR_AN_EDGE and reaches(fighter, x, y, enemy.z, feet) and ground(book, x, y) == enemy.z:
            add_step(book, fight, legal, move, Manner.LINE_UP_PUSH, nearest, x, y)


@compiled
def _list_high_ground(book: Book, fight: Fight, navigator: Navigator, legal: ChoiceList, move: int) -> None:
    """Toward the nearest ground that is higher than where the chooser stands, and that it could climb."""
    fighter = fight.fighters[fight.chooser]
    least, goal_x, goal_y, goal_z = math.inf, 0.0, 0.0, 0.0
    for index in range(book.area_count):
        area = book.areas[index]
        inset = min(_ONTO_A_LEDGE, (area.right - area.left) / 2, (area.top - area.bottom) / 2)
        x = min(max(fighter.x, area.left + inset), area.right - inset)
        y = min(max(fighter.y, area.bottom + inset), area.top - inset)
        squared = squared_to(fighter, x, y, area.height)
        if area.height > fighter.z and squared < least and ground(book, x, y) == area.height:
            least, goal_x, goal_y, goal_z = squared, x, y, area.height
    if least < math.inf:
        before = legal.count
        add_way(book, fight, navigator, legal, move, Manner.HIGH_GROUND, NOBODY, goal_x, goal_y, goal_z, 0.0)
        legal.count = legal.count if navigator.routed else before


@compiled
def _list_to_object(book: Book, fight: Fight, navigator: Navigator, legal: ChoiceList, move: int) -> None:
    fighter, goal, least = fight.fighters[fight.chooser], NOTHING, math.inf
    for index in range(book.object_count):
        thing = fight.objects[index]
        if not thing.gone and squared_to(fighter, thing.x, thing.y, thing.z) < least:
            goal, least = index, squared_to(fighter, thing.x, thing.y, thing.z)
    if goal != NOTHING:
        thing, melee = fight.objects[goal], book.rules.melee_range
        if not reaches(fighter, thing.x, thing.y, thing.z, melee):
            add_way(book, fight, navigator, legal, move, Manner.TO_OBJECT, NOBODY, thing.x, thing.y, thing.z, melee)
