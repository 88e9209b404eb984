"""The tactical agent's options for closing in and for keeping its distance."""

import math

from sim.agents.mind import Mind, Option, Stage
from sim.agents.tactical.appraisal import appraise
from sim.agents.tactical.footing import exposure, moves_for
from sim.agents.tactical.outlook import LATER, horizon
from sim.agents.tactical.planning import WALKS, WORTHWHILE, draft_option, keep_option
from sim.engine.effects.conditions import stamina_for, taunter
from sim.engine.navigation.steering import approach, nearest_enemy, retreat, route_cost
from sim.engine.space.geometry import within
from sim.engine.state.book import Book
from sim.engine.state.codes import NOBODY, SLACK, Aim, Refusal, Trigger
from sim.engine.state.fight import Fight
from sim.engine.state.standing import side_of
from sim.engine.turns.legality import is_available, is_usable
from sim.jit.decorators import compiled, inlined


@compiled
def add_approach(book: Book, fight: Fight, mind: Mind, who: int) -> None:
    """Options for closing on the mark: by itself, and with each skill that there is then time for."""
    fighter, style = fight.fighters[who], mind.styles[who]
    moves = max(1, moves_for(style, mind.to_mark + SLACK - style.reach))
    strikes = min(
        (fight.ticks_left - moves * style.move_ticks) // style.strike_ticks,
        (fighter.stamina - moves * style.move_stamina) // style.strike_stamina,
    )
    progress = _worth_of_a_move(book, fight, mind, who, moves, strikes)
    if progress <= 0:
        return
    build = book.builds[fighter.build]
    for index in range(build.first_action, build.end_action):
        action = book.actions[index]
        if action.is_action and mind.knacks[index].strikes and style.reach <= action.reach < mind.to_mark:
            _add_arrival(book, fight, mind, who, index, progress)
    has_acted = fighter.activations_turn == fight.turn_number and fighter.activations > 0
    if strikes > 0 or not (has_acted and _should_hold(book, fight, mind, who, moves)):
        option = draft_option(book, fight, mind, who, style.move, NOBODY)
        option.worth, option.count = progress, moves
        _send_to_mark(fight, mind, who, option, style.reach)
        keep_option(mind)


@inlined
def _worth_of_a_move(book: Book, fight: Fight, mind: Mind, who: int, moves: int, strikes: int) -> float:
    """Closing is worth what it adds to the damage that can be done from here."""
    style, here = mind.styles[who], 0.0
    for place in range(mind.option_count):
        option = mind.options[place]
        if option.hits > 0 and option.count > 1 and not book.actions[option.action].throws:
            uses = min(style.turn_ticks / max(1, option.ticks), style.budget / max(1, option.stamina))
            here = max(here, option.worth * uses)
    there = mind.outputs[who].against[mind.mark] * style.share
    worth = there - here
    if worth > 0 and here > 0 and not mind.engaged:
        worth -= _price_of_closing(book, fight, mind, who)
    if worth > 0:
        turns = max(1.0, min(horizon(book, fight, mind), 2.0))
        worth = min(worth * turns / moves, there * style.move_ticks / style.turn_ticks)
    if strikes > 0 and fight.fighters[mind.mark].health <= strikes * there / style.strikes:
        worth = max(worth, 2 * WORTHWHILE)
    worth -= _risk_of_leaving(book, fight, mind, who) / moves
    if not mind.engaged and here == 0:
        # With nothing to do from here it goes on, whatever it might save by waiting.
        steps = max(1, min(moves, fight.ticks_left // max(1, style.move_ticks)))
        spent_savings = style.worth_saving - (fight.fighters[who].stamina - steps * style.move_stamina)
        return max(worth, 4 * WORTHWHILE) + style.price * max(0, min(spent_savings, style.move_stamina))
    return worth


@compiled
def _price_of_closing(book: Book, fight: Fight, mind: Mind, who: int) -> float:
    """For a fighter that can do harm from where it is: the harm it would come into, and no long or falling way."""
    fighter, mark, style = fight.fighters[who], fight.fighters[mind.mark], mind.styles[who]
    far = mind.to_mark + 2 * style.feet
    if (
        book.area_count > 0
        and route_cost(
            book,
            fight,
            mind.navigator,
            fight.fighters[mind.mark].x,
            fight.fighters[mind.mark].y,
            fight.fighters[mind.mark].z,
            style.reach,
            style.jump,
        )
        > far
    ):
        return math.inf
    safer = exposure(book, fight, mind, who, fighter.x, fighter.y, fighter.z)[0]
    return mind.caution * max(0.0, exposure(book, fight, mind, who, mark.x, mark.y, mark.z)[0] - safer)


@inlined
def _send_to_mark(fight: Fight, mind: Mind, who: int, option: Option, reach: float) -> None:
    style = mind.styles[who]
    option.goal, option.reach, option.stage, option.exclusive = mind.mark, reach, Stage.APPROACH, WALKS
    level = fight.fighters[mind.mark].z == fight.fighters[who].z
    if level and reach == style.reach and mind.styles[mind.mark].reach >= reach + style.feet:
        # An enemy that outranges it will back off, so every foot of the last Move counts.
        option.reach = max(min(1.0, reach), reach - style.feet)


@compiled
def _add_arrival(book: Book, fight: Fight, mind: Mind, who: int, index: int, progress: float) -> None:
    """A walk into the action's range, and the action as often as it then fits."""
    fighter, mark, style, action = fight.fighters[who], fight.fighters[mind.mark], mind.styles[who], book.actions[index]
    moves = max(1, moves_for(style, mind.to_mark + SLACK - action.reach))
    ticks, stamina = fight.ticks_left - moves * style.move_ticks, fighter.stamina - moves * style.move_stamina
    cost = stamina_for(book, fight, who, action)
    if action.ticks > ticks or cost > stamina or action.throws or mind.knacks[index].shoves:
        return
    x, y, z = fighter.x, fighter.y, fighter.z
    # It is closing in anyway, so its last Move goes all the way.
    stop = max(style.reach, min(action.reach, mind.to_mark - moves * style.feet))
    share = 1 - stop / (mind.to_mark + SLACK)
    fighter.x, fighter.y, fighter.z = x + share * (mark.x - x), y + share * (mark.y - y), z + share * (mark.z - z)
    option = draft_option(book, fight, mind, who, index, mind.mark if action.aim == Aim.ENEMY else who)
    usable = is_available(book, fight, who, action) and is_usable(book, fight, who, action, option.target)
    worth = appraise(book, fight, mind, who, option) if usable else 0.0
    fighter.x, fighter.y, fighter.z = x, y, z
    uses = 1
    if not (action.limited or mind.appraisal.lasting or mind.appraisal.alive < 0.5):
        uses = min(ticks // max(1, action.ticks), stamina // max(1, cost), style.strikes)
    if worth > 0:
        option.worth, option.count = uses * worth + moves * progress, 1
        option.ticks = moves * style.move_ticks + uses * action.ticks
        option.stamina = moves * style.move_stamina + uses * cost
        _send_to_mark(fight, mind, who, option, stop)
        keep_option(mind)


@inlined
def _should_hold(book: Book, fight: Fight, mind: Mind, who: int, moves: int) -> bool:
    """Walking up with no time left to strike gives the enemy a whole turn of strikes.

    So once near enough to strike next turn it waits, unless it is being shot at or an ally is in the fray.
    """
    fighter, style = fight.fighters[who], mind.styles[who]
    if moves * style.move_ticks + style.strike_ticks > style.turn_ticks:
        return False
    straight = mind.to_mark - style.reach + 1
    if (
        book.area_count > 0
        and route_cost(
            book,
            fight,
            mind.navigator,
            fight.fighters[mind.mark].x,
            fight.fighters[mind.mark].y,
            fight.fighters[mind.mark].z,
            style.reach,
            style.jump,
        )
        > straight
    ):
        return False
    first, end = side_of(book, 1 - fighter.side)
    allies, allies_end = side_of(book, fighter.side)
    for other in range(first, end):
        enemy = fight.fighters[other]
        if enemy.health == 0:
            continue
        if mind.styles[other].reach > style.reach + style.feet:
            return False
        for ally in range(allies, allies_end):
            if fight.fighters[ally].health > 0 and within(enemy, fight.fighters[ally], mind.styles[other].reach):
                return False
    return True


@compiled
def _risk_of_leaving(book: Book, fight: Fight, mind: Mind, who: int) -> float:
    fighter, risk = fight.fighters[who], 0.0
    if book.triggers & Trigger.ENEMY_LEAVES:
        first, end = side_of(book, 1 - fighter.side)
        for other in range(first, end):
            enemy = fight.fighters[other]
            punishes = enemy.health > 0 and book.builds[enemy.build].triggers & Trigger.ENEMY_LEAVES
            if punishes and within(enemy, fighter, book.rules.melee_range):
                risk += mind.outputs[other].against[who] / mind.styles[other].strikes
    return risk


@compiled
def add_retreat(book: Book, fight: Fight, mind: Mind, who: int) -> None:
    """For a fighter that outranges its enemies, a step back is worth the strikes it costs them."""
    fighter, style = fight.fighters[who], mind.styles[who]
    now = exposure(book, fight, mind, who, fighter.x, fighter.y, fighter.z)[0]
    if now == 0 or retreat(book, fight, nearest_enemy(book, fight, who), style.move) != Refusal.NONE:
        return
    after = exposure(book, fight, mind, who, fighter.trip.x, fighter.trip.y, fighter.trip.z)[0]
    option = draft_option(book, fight, mind, who, style.move, NOBODY)
    option.worth = mind.caution * LATER * LATER * (now - after) - _risk_of_leaving(book, fight, mind, who)
    option.count, option.stage = 1, Stage.PARTING
    keep_option(mind)


@compiled
def set_off(book: Book, fight: Fight, mind: Mind, who: int, goal: int, reach: float) -> int:
    """Choose the step for an option that moves. If the mark is out of all reach, it tries the other enemies."""
    style = mind.styles[who]
    if goal == NOBODY:
        return retreat(book, fight, nearest_enemy(book, fight, who), style.move)
    refusal = approach(book, fight, mind.navigator, goal, reach, style.move, style.jump)
    first, end = side_of(book, 1 - fight.fighters[who].side)
    if book.area_count == 0 or not first <= goal < end or mind.navigator.routed or taunter(book, fight, who) != NOBODY:
        return refusal
    for other in range(first, end):
        if other != goal and fight.fighters[other].health > 0:
            if within(fight.fighters[who], fight.fighters[other], reach):
                return Refusal.TARGET
            refusal = approach(book, fight, mind.navigator, other, reach, style.move, style.jump)
            if mind.navigator.routed:
                return refusal
    return approach(book, fight, mind.navigator, nearest_enemy(book, fight, who), reach, style.move, style.jump)
