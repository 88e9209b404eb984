"""The default agent. It appraises each skill it could use, plans the rest of its turn, and takes the first step."""

import math

import numpy as np

from sim.agents.mind import ActionKind, Mind, Option, Stage
from sim.agents.tactical.estimates import MEDIAN, check_odds
from sim.agents.tactical.footing import exposure, take_stance
from sim.agents.tactical.options import add_options, adopt, can_pay, charge_time
from sim.agents.tactical.outlook import LATER
from sim.agents.tactical.planning import WORTHWHILE, plan_turn
from sim.agents.tactical.positioning import add_approach, add_retreat, set_off
from sim.agents.tactical.reacting import add_reserves, choose_off_turn, invites_an_interrupt
from sim.agents.tactical.survey import note_paces, survey
from sim.engine.effects.conditions import is_forbidden, stamina_for, taunter
from sim.engine.navigation.steering import jump_in_move
from sim.engine.space.geometry import within
from sim.engine.state.book import Book
from sim.engine.state.codes import NOBODY, NOTHING, Aim, Decision, Ending, Fact, Given, Refusal, Travel, Trigger
from sim.engine.state.fight import Fight
from sim.engine.turns.choosing import choose, decline
from sim.engine.turns.clock import busy_for
from sim.engine.turns.legality import fits_in_turn, is_available, is_free_for
from sim.jit.decorators import compiled, inlined


@compiled
def choose_tactically(book: Book, fight: Fight, mind: Mind) -> None:
    if mind.intent.uses > 0 and _sticks_to_plan(book, fight, mind):
        return
    fight.quantile, fight.guess, mind.intent.uses = MEDIAN, np.uint64(0), 0
    mind.option_count, mind.incoming, mind.provoker, mind.victim = 0, 0.0, NOBODY, NOBODY
    if fight.decision != Decision.TURN:
        choose_off_turn(book, fight, mind, fight.chooser)
    elif not (fight.fighters[fight.chooser].moving and jump_in_move(book, fight, mind.styles[fight.chooser].jump)):
        style = mind.styles[fight.chooser]
        falls_back = style.spare != NOTHING and not _main_is_viable(book, fight, mind, fight.chooser)
        while True:
            if falls_back:
                take_stance(book, style, style.spare, style.spare_share)
            if _choose_on_turn(book, fight, mind, fight.chooser, style.spare != NOTHING and not falls_back):
                break
            falls_back, mind.option_count = True, 0
        if falls_back:
            take_stance(book, style, style.main, 1.0)
    fight.quantile = 0.0


@inlined
def _intend(fight: Fight, mind: Mind, option: int, uses: int) -> None:
    intent, target = mind.intent, fight.fighters[mind.options[option].target]
    intent.option, intent.uses, intent.turn_key, intent.serial = option, uses, fight.turn_key, fight.serial
    intent.condition_bits, intent.x, intent.y = target.condition_bits, target.x, target.y
    intent.own_conditions = fight.fighters[fight.chooser].condition_bits


@inlined
def _sticks_to_plan(book: Book, fight: Fight, mind: Mind) -> bool:
    """Take the same option again, if nothing has happened but its last use and the target is far from falling."""
    intent = mind.intent
    option = mind.options[intent.option]
    target, chooser = fight.fighters[option.target], fight.fighters[fight.chooser]
    if intent.turn_key != fight.turn_key or intent.serial + 1 != fight.serial or fight.active_count > 0:
        return False
    same = (target.condition_bits == intent.condition_bits) & (target.x == intent.x) & (target.y == intent.y)
    fits = (option.stamina <= chooser.stamina) & (book.actions[option.action].ticks <= fight.ticks_left)
    if not (same & fits) or fight.decision != Decision.TURN or chooser.condition_bits != intent.own_conditions:
        return False
    if mind.styles[fight.chooser].watches_health or target.health <= mind.styles[fight.chooser].threat:
        return False
    action, bound = book.actions[option.action], taunter(book, fight, fight.chooser)
    if not within(chooser, target, action.reach) or (bound != NOBODY and bound != option.target):
        return False
    if stamina_for(book, fight, fight.chooser, action) != option.stamina:
        return False
    shove = mind.styles[fight.chooser].shove
    if (
        shove != NOTHING
        and shove != option.action
        and _is_worth_a_look(book, fight, mind, fight.chooser, shove, fight.ticks_left)
    ):
        return False
    choose(fight, option.action, option.target)
    intent.uses, intent.serial = intent.uses - 1, fight.serial
    return True


@inlined
def _main_is_viable(book: Book, fight: Fight, mind: Mind, who: int) -> bool:
    """Its main action may be forbidden, or a Focus that would be broken."""
    style = mind.styles[who]
    main = book.actions[style.main]
    if is_forbidden(book, fight.fighters[who], main):
        return False
    if not main.may_outlast or main.ticks <= style.turn_ticks:
        return True
    note_paces(book, fight, mind)
    return _focus_holds(book, fight, mind, who) > max(style.spare_share, 1 - style.turn_ticks / main.ticks)


@inlined
def _choose_on_turn(book: Book, fight: Fight, mind: Mind, who: int, may_fall_back: bool) -> bool:
    """Returns False, having chosen nothing, if it should rather fight with its spare action."""
    fighter, style = fight.fighters[who], mind.styles[who]
    build = book.builds[fighter.build]
    if fighter.busy > 0 and not _could_overlap(book, fight, mind, who):
        decline(fight, Ending.CHOICE)
        return True
    survey(book, fight, mind, who)
    busy = 0 if fighter.busy == 0 else busy_for(book, fight, who, True)
    free = max(0, fight.ticks_left - busy)
    mind.mobile = (
        fighter.busy == 0 and style.move != NOTHING and is_available(book, fight, who, book.actions[style.move])
    )
    later = style.first[ActionKind.ON_TURN]
    while later != NOTHING:
        index, later = later, mind.knacks[later].later[ActionKind.ON_TURN]
        action = book.actions[index]
        # What has to wait is looked at when its time comes. Until then its usual action keeps stamina for it.
        if busy > 0 and index != style.main and not (action.multitask or style.pauses):
            continue
        if not (_is_worth_a_look(book, fight, mind, who, index, free) and is_available(book, fight, who, action)):
            continue
        if can_pay(book, fight, who, action):
            add_options(book, fight, mind, who, index)
    if (
        may_fall_back
        and mind.engaged
        and not mind.knacks[style.main].plain
        and _main_is_useless(book, fight, mind, who)
    ):
        return False
    for place in range(mind.option_count):
        _fit(book, fight, mind, who, mind.options[place], busy)
    if mind.mobile and style.move_ticks <= free:
        if mind.to_mark > style.reach:
            add_approach(book, fight, mind, who)
        if (style.outranges or _has_a_step_to_spare(fight, mind, who, free)) and style.share == 1:
            add_retreat(book, fight, mind, who)
    if style.reacts:
        add_reserves(book, fight, mind, who)
    price = style.price
    if style.regain == 0 or fighter.stamina == build.facts[Fact.MAX_STAMINA]:
        price = _price(mind, price)
    while mind.option_count > 0:
        lead = plan_turn(mind, free, fighter.stamina, price, style.worth_saving)[0]
        if lead == NOTHING:
            break
        option = mind.options[lead]
        if option.goal == NOBODY and book.actions[option.action].travel == Travel.NONE:
            adopt(fight, mind, option)
            if option.planned > 1 and mind.knacks[option.action].steady and fighter.busy + option.tandem_count == 0:
                _intend(fight, mind, lead, option.planned - 1)
            return True
        if set_off(book, fight, mind, who, option.goal, option.reach) == Refusal.NONE:
            return True
        option.stamina = fighter.stamina + 1
    decline(fight, _why_it_stops(fight, mind, who))
    return True


@inlined
def _has_a_step_to_spare(fight: Fight, mind: Mind, who: int, free: int) -> bool:
    """It has been fighting, is out of reach now, and has no time to close in and strike."""
    fighter, style = fight.fighters[who], mind.styles[who]
    has_fought = fighter.activations_turn == fight.turn_number and fighter.facing != NOBODY
    return has_fought and not mind.engaged and free < style.move_ticks + style.strike_ticks


@inlined
def _main_is_useless(book: Book, fight: Fight, mind: Mind, who: int) -> bool:
    """It is in range and could be used, but would do no good, as when friends are in its area."""
    style = mind.styles[who]
    main, offered = book.actions[style.main], False
    for place in range(mind.option_count):
        offered = offered or mind.options[place].action == style.main
    usable = main.ticks <= fight.ticks_left and can_pay(book, fight, who, main) and is_available(book, fight, who, main)
    return usable and not offered


@compiled
def _could_overlap(book: Book, fight: Fight, mind: Mind, who: int) -> bool:
    later = mind.styles[who].first[ActionKind.OVERLAPPING]
    while later != NOTHING:
        action, later = book.actions[later], mind.knacks[later].later[ActionKind.OVERLAPPING]
        usable = is_available(book, fight, who, action) and is_free_for(book, fight, who, action)
        if usable and can_pay(book, fight, who, action):
            return True
    return False


@inlined
def _is_worth_a_look(book: Book, fight: Fight, mind: Mind, who: int, index: int, free: int) -> bool:
    action, style = book.actions[index], mind.styles[who]
    if action.ticks > fight.ticks_left and not action.may_outlast:
        return False
    if mind.knacks[index].needs_conditions:
        needs = book.formulas[action.usable_if]
        around = mind.enemies_conditions if action.aim == Aim.ENEMY else mind.allies_conditions
        if (fight.fighters[who].condition_bits & needs.user_conditions) | (around & needs.target_conditions) == 0:
            return False
    if not mind.knacks[index].shoves or fight.active_count > 0 or style.main == NOTHING:
        return True
    # A shove comes last in a turn, so it can wait until one more strike would rule it out.
    stamina = fight.fighters[who].stamina - style.strike_stamina - style.worth_saving
    return free - style.strike_ticks < action.ticks or stamina < action.stamina or not mind.engaged


@inlined
def _fit(book: Book, fight: Fight, mind: Mind, who: int, option: Option, busy: int) -> None:
    """Whether the option can start now, and what it takes of this turn."""
    action, style = book.actions[option.action], mind.styles[who]
    option.ready = is_free_for(book, fight, who, action) and fits_in_turn(book, fight, who, action, option.ticks)
    if busy > 0 and book.triggers & Trigger.ENEMY_ACTIVATES and invites_an_interrupt(book, fight, mind, who, action):
        option.ready = False
    if option.ticks > fight.ticks_left - busy and action.may_outlast:
        # The rest comes out of its next turn, and it can be broken before then.
        left = max(1, fight.ticks_left - busy)
        option.worth = (
            _focus_holds(book, fight, mind, who) * option.worth
            - (option.ticks - left) * style.threat * style.share / style.turn_ticks
        )
        option.ticks, option.count, option.stage = left, 1, Stage.PARTING
    elif option.ticks <= fight.ticks_left:
        charge_time(action, option, fight.ticks_left, busy, style.strike_ticks)
        if action.anytime and not action.limited and option.stage == Stage.STRIKE:
            option.stage = Stage.ALONGSIDE


@compiled
def _focus_holds(book: Book, fight: Fight, mind: Mind, who: int) -> float:
    """The chance of keeping focus through the hits to be expected before the fighter's next turn."""
    fighter = fight.fighters[who]
    build = book.builds[fighter.build]
    damage, hits = exposure(book, fight, mind, who, fighter.x, fighter.y, fighter.z)
    fight.given[Given.DAMAGE] = int(damage / max(1.0, hits))
    holds, _, _ = check_odds(book, fight, who, who, build.focus_check, build.focus_dc, 0.0, False)
    return LATER * math.pow(holds, hits * (damage > 0))


@inlined
def _price(mind: Mind, usual: float) -> float:
    """When waiting brings no more stamina, saving must not outbid every use of it, or it would wait for ever."""
    best = 0.0
    for place in range(mind.option_count if usual > 0 else 0):
        if mind.options[place].stage != Stage.RESERVE:
            best = max(best, mind.options[place].worth / max(1, mind.options[place].stamina))
    return min(usual, 0.9 * best)


@compiled
def _why_it_stops(fight: Fight, mind: Mind, who: int) -> int:
    """With time for another strike or step but stamina short or set aside, it is stamina that ends the turn."""
    fighter, style = fight.fighters[who], mind.styles[who]
    ticks = style.strike_ticks if mind.engaged else style.move_ticks
    stamina = style.strike_stamina if mind.engaged else style.move_stamina
    if fight.ticks_left < max(1, ticks):
        return Ending.TIME
    for place in range(mind.option_count if mind.engaged else 0):
        option = mind.options[place]
        if (
            option.stage != Stage.RESERVE
            and option.ticks <= fight.ticks_left
            and option.worth > WORTHWHILE
            and option.goal == NOBODY
        ):
            return Ending.STAMINA
    return Ending.STAMINA if stamina > fighter.stamina else Ending.CHOICE
