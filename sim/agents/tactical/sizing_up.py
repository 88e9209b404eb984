"""What the tactical agent works out once, before the first fight: how hard each fighter hits each other
one, what its stamina is worth, and what each condition would do for it. It finds the last by trying it on."""

import math

from sim.agents.mind import Mind
from sim.agents.tactical.appraisal import appraise, appraise_list, begin_appraisal
from sim.agents.tactical.estimates import MEDIAN, average
from sim.agents.tactical.footing import starters_of, take_stance
from sim.agents.tactical.knacks import note_actions, turn_ticks
from sim.agents.tactical.options import add_options_on, charge_time
from sim.agents.tactical.planning import draft_option, plan_turn
from sim.engine.dice.evaluator import place_of
from sim.engine.effects.conditions import add_stacks, bear, drop_condition
from sim.engine.space.movement import feet_of
from sim.engine.state.book import Action, Book
from sim.engine.state.codes import (
    NOBODY,
    NOTHING,
    Aim,
    Decision,
    EffectKind,
    Fact,
    Hits,
    Moment,
    To,
    Travel,
    Trigger,
)
from sim.engine.state.fight import Fight
from sim.engine.state.standing import side_of
from sim.engine.turns.activations import is_against, is_listed, known_skill
from sim.engine.turns.legality import is_available, is_usable
from sim.engine.turns.starting import take_places
from sim.jit.decorators import compiled, inlined
from sim.jit.records import copy

_SAVED = 0.75  # stamina saved for later is worth less than stamina put to use now
_DEAREST = 2.5  # times what a point of stamina yields in a full turn
_TURNS = 2  # a steady turn spreads its starting reserve over about this many


@compiled
def size_up(book: Book, fight: Fight, mind: Mind) -> None:
    take_places(book, fight)
    fight.quantile, fight.round_number, fight.decision = MEDIAN, 1, Decision.TURN
    mind.surveying, mind.engaged, mind.provoker, mind.incoming = True, False, NOBODY, 0.0
    mind.caution, mind.paces_vary, fight.turn, fight.ticks_left = 1.0, False, NOBODY, 0
    for who in range(book.fighter_count):
        fight.order[who] = who
        _forget(book, fight, mind, who)
        note_actions(book, fight, mind, who)
    # Conditions' lists and fighters' outputs depend on each other, so each is worked out twice.
    for _ in range(2):
        for condition in range(book.condition_count):
            if book.conditions[condition].in_play:
                _weigh_lists(book, fight, mind, condition)
        for who in range(book.fighter_count):
            _weigh_fighter(book, fight, mind, who)
    for who in range(book.fighter_count):
        _weigh_opposition(book, fight, mind, who)
        for condition in range(book.condition_count):
            if book.conditions[condition].in_play:
                _try_on(book, fight, mind, who, condition)
        _weigh_skills(book, fight, mind, who)
    fight.quantile, mind.surveying, mind.sized_up = 0.0, False, True


@inlined
def _forget(book: Book, fight: Fight, mind: Mind, who: int) -> None:
    """The mind may have been used for another scenario."""
    fighter = fight.fighters[who]
    copy(mind.blank_style, mind.styles[who])
    for condition in range(book.condition_count):
        copy(mind.blank_boon, mind.boons[condition].of[who])
    for skill in range(fighter.first_skill, fighter.first_skill + book.builds[fighter.build].skills):
        mind.typical[skill] = mind.off_turn[skill] = 0.0


@compiled
def _turn_output(book: Book, fight: Fight, mind: Mind, who: int, target: int, stamina: int) -> float:
    """The damage of the fighter's best turn against the target, with both in reach."""
    build = book.builds[fight.fighters[who].build]
    ticks, mind.option_count, fight.chooser = turn_ticks(book, fight, who), 0, who
    for index in range(build.first_action, build.end_action):
        action = book.actions[index]
        strikes = action.is_action and mind.knacks[index].strikes and not action.throws
        if strikes and is_available(book, fight, who, action) and is_usable(book, fight, who, action, target):
            add_options_on(book, fight, mind, who, index, target)
    for place in range(mind.option_count):
        option = mind.options[place]
        action = book.actions[option.action]
        charge_time(action, option, ticks, 0, mind.styles[who].strike_ticks)
        if action.may_outlast and option.ticks > ticks > 0:
            option.worth, option.ticks = option.worth * ticks / option.ticks, ticks
        option.planned = 0
    return plan_turn(mind, ticks, stamina, 0.0, 0)[1]


@compiled
def _mean_output(book: Book, fight: Fight, mind: Mind, who: int, stamina: int) -> float:
    first, end = starters_of(book, 1 - fight.fighters[who].side)
    total = output = 0.0
    for enemy in range(first, end):
        if enemy == first or mind.styles[enemy].twin != mind.styles[enemy - 1].twin:
            output = _turn_output(book, fight, mind, who, enemy, stamina)
        total += output
    return total / (end - first)


@inlined
def _sharing(fight: Fight, side: int) -> float:
    """Among how many the enemy's strikes are spread, given that it tends to gang up."""
    return math.pow(fight.standing[side], 0.75)


@compiled
def _total_input(book: Book, fight: Fight, mind: Mind, who: int) -> float:
    """The damage that the fighter can expect in a round, with its allies drawing some of it."""
    side = fight.fighters[who].side
    first, end = starters_of(book, 1 - side)
    total = output = 0.0
    for enemy in range(first, end):
        if enemy == first or mind.styles[enemy].twin != mind.styles[enemy - 1].twin:
            output = _turn_output(book, fight, mind, enemy, who, mind.styles[enemy].budget)
        total += output
    return total / _sharing(fight, side)


@compiled
def _weigh_fighter(book: Book, fight: Fight, mind: Mind, who: int) -> None:
    fighter, style = fight.fighters[who], mind.styles[who]
    build = book.builds[fighter.build]
    most = build.facts[Fact.MAX_STAMINA]
    regain = max(0, min(most, int(average(book, fight, build.stamina_regain, who, who))))
    style.regain, style.budget = regain, regain + (most - regain) // _TURNS
    first, end = side_of(book, 1 - fighter.side)
    softest, total = first, 0.0
    for enemy in range(first, end):
        output = mind.outputs[style.twin].against[mind.styles[enemy].twin]
        if style.twin == who and mind.styles[enemy].twin == enemy:
            output = _turn_output(book, fight, mind, who, enemy, style.budget)
        mind.outputs[who].against[enemy] = output
        if not book.entrants[enemy].summoned:
            softest, total = enemy if output > mind.outputs[who].against[softest] else softest, total + output
    style.threat = total / book.starters[1 - fighter.side]

    lean = _turn_output(book, fight, mind, who, softest, regain)
    full = _turn_output(book, fight, mind, who, softest, most)
    spent = 0
    for place in range(mind.option_count):
        spent += mind.options[place].planned * mind.options[place].stamina
    style.worth_saving = max(0, spent - regain)
    # One point short of a strike, that point would seem worth the whole strike, and so would every other.
    style.price = _SAVED * min(max(0.0, full - lean) / max(1, style.worth_saving), _DEAREST * full / max(1, spent))
    _turn_output(book, fight, mind, who, softest, style.budget)
    _note_main_action(book, mind, who)


@inlined
def _note_main_action(book: Book, mind: Mind, who: int) -> None:
    style = mind.styles[who]
    style.main, style.spare, style.reach, style.hits = NOTHING, NOTHING, book.rules.melee_range, 0.0
    most = rate = spare_rate = 0.0
    for place in range(mind.option_count):
        option = mind.options[place]
        style.hits += option.planned * option.hits
        # What can be done every turn sets the distance to fight at.
        share = option.worth * (option.planned + 0.01) * (0.001 if book.actions[option.action].limited else 1.0)
        if share > most:
            most, style.main, rate = share, option.action, option.worth / max(1, option.ticks)
    for place in range(mind.option_count):
        option = mind.options[place]
        action, own_rate = book.actions[option.action], option.worth / max(1, option.ticks)
        if option.action != style.main and not (action.limited or action.may_outlast) and own_rate > spare_rate:
            style.spare, spare_rate = option.action, own_rate
    style.share = 1.0
    if style.main != NOTHING:
        style.spare_share = min(1.0, spare_rate / rate)
        take_stance(book, style, style.main, 1.0)


@inlined
def _can_kite(book: Book, mind: Mind, who: int, action: Action, first: int, end: int) -> bool:
    """Whether it could use this weaker action each turn from further off, and never be caught."""
    style = mind.styles[who]
    if style.move == NOTHING or action.reach <= style.reach or book.area_count > 0:
        return False
    moves = min(
        (style.turn_ticks - action.ticks) // max(1, style.move_ticks),
        (style.regain - action.stamina) // max(1, style.move_stamina),
    )
    free = True
    for enemy in range(first, end):
        other = mind.styles[enemy]
        chase = other.feet * ((other.turn_ticks - other.strike_ticks) // max(1, other.move_ticks))
        free = free and moves * style.feet > chase and action.reach > other.reach + other.feet
    return free


@compiled
def _weigh_opposition(book: Book, fight: Fight, mind: Mind, who: int) -> None:
    fighter, style = fight.fighters[who], mind.styles[who]
    first, end = starters_of(book, 1 - fighter.side)
    ours = theirs = 0.01
    for other in range(book.fighter_count):
        ours += mind.styles[other].threat * (
            fight.fighters[other].side == fighter.side and not book.entrants[other].summoned
        )
        theirs += mind.styles[other].threat * (first <= other < end)
    style.odds = max(0.35, min(ours / theirs, 1.25))
    if style.spare != NOTHING and _can_kite(book, mind, who, book.actions[style.spare], first, end):
        style.main, style.spare, style.spare_share = style.spare, style.main, 1.0
        take_stance(book, style, style.main, 1.0)
    for enemy in range(first, end):
        style.hits_taken += mind.styles[enemy].hits / _sharing(fight, fighter.side)
        style.outranges = style.outranges or style.reach >= mind.styles[enemy].reach + style.feet
    style.morale = mind.styles[style.twin].morale
    if style.twin == who:
        fighter.morale += 1
        style.morale = _mean_output(book, fight, mind, who, style.budget) - 0.995 * style.threat
        fighter.morale -= 1


@compiled
def _applier_of(book: Book, fight: Fight, condition: int, who: int) -> int:
    """Someone who might put the condition on the fighter."""
    for other in range(book.fighter_count):
        build = book.builds[fight.fighters[other].build]
        friendly = fight.fighters[other].side == fight.fighters[who].side
        for index in range(build.first_action, build.end_action):
            action = book.actions[index]
            for place in range(action.effects.first, action.effects.end):
                effect = book.effects[place]
                if effect.kind == EffectKind.APPLY and effect.condition == condition:
                    on_self = effect.to == To.SELF or action.aim == Aim.SELF
                    if other == who if on_self else friendly != (action.aim == Aim.ENEMY):
                        return other
    return who


@compiled
def _weigh_lists(book: Book, fight: Fight, mind: Mind, condition: int) -> None:
    for who in range(book.fighter_count):
        boon, side = mind.boons[condition].of[who], fight.fighters[who].side
        applier, enemy = _applier_of(book, fight, condition, who), side_of(book, 1 - side)[0]
        boon.turn_start = _weigh_list(book, fight, mind, condition, Moment.TURN_START, side, applier, who)
        boon.turn_end = _weigh_list(book, fight, mind, condition, Moment.TURN_END, side, applier, who)
        boon.aura = max(_aura_of(book, condition, Moment.TURN_START), _aura_of(book, condition, Moment.TURN_END))
        # A list that applies a condition pays once, however many hits set it off.
        boon.on_hit = _weigh_list(book, fight, mind, condition, Moment.ON_HIT, side, who, enemy)
        boon.on_hit /= max(1.0, mind.appraisal.lasting * 2 * mind.styles[who].hits)
        boon.on_damaged = _weigh_list(book, fight, mind, condition, Moment.ON_DAMAGED, side, who, enemy)


@compiled
def _aura_of(book: Book, condition: int, moment: int) -> float:
    effects, radius = book.conditions[condition].lists[moment], 0.0
    for index in range(effects.first, effects.end):
        zone = book.effects[index].zone
        if zone.hits == Hits.ENEMIES or zone.hits == Hits.ALL:
            radius = max(radius, zone.radius)
    return radius


@inlined
def _usual_hit(mind: Mind, attacker: int, moment: int) -> float:
    """What `dealt` will be as such a list begins."""
    style = mind.styles[attacker]
    return style.threat / max(1.0, style.hits) * (moment == Moment.ON_HIT or moment == Moment.ON_DAMAGED)


@compiled
def _weigh_list(
    book: Book, fight: Fight, mind: Mind, condition: int, moment: int, side: int, user: int, target: int
) -> float:
    begin_appraisal(mind, side, 0)
    fight.actor, mind.appraisal.dealt = user, _usual_hit(mind, user if moment == Moment.ON_HIT else target, moment)
    return appraise_list(book, fight, mind, book.conditions[condition].lists[moment], user, target, 1.0)


@compiled
def _try_on(book: Book, fight: Fight, mind: Mind, who: int, condition: int) -> None:
    fighter, style, boon = fight.fighters[who], mind.styles[who], mind.boons[condition].of[who]
    forbids = book.conditions[condition].forbids
    if forbids != NOTHING and style.move != NOTHING and is_listed(book.actions[style.move], forbids):
        cure = _cure_ticks(book, fight, who, condition)
        boon.delay = cure if cure > 0 else style.turn_ticks
    if style.twin != who:
        twin = mind.boons[condition].of[style.twin]
        boon.offence, boon.guard, boon.feet = twin.offence, twin.guard, twin.feet
        return
    suffered = _total_input(book, fight, mind, who)
    had = place_of(fighter, condition)
    stacks = 0 if had == NOTHING else fighter.conditions[had].stacks
    place = bear(book, fight, who, condition, _applier_of(book, fight, condition, who), NOTHING)
    if place == NOTHING:
        return
    boon.offence = _mean_output(book, fight, mind, who, style.budget) - style.threat
    if style.move != NOTHING:
        boon.feet = feet_of(book, fight, who, book.actions[style.move]) - style.feet
    boon.guard = suffered - _total_input(book, fight, mind, who)
    if had == NOTHING:
        drop_condition(book, fighter, place)
    else:
        add_stacks(book, fighter, place, stacks - fighter.conditions[place].stacks)


@inlined
def _cure_ticks(book: Book, fight: Fight, who: int, condition: int) -> int:
    build = book.builds[fight.fighters[who].build]
    quickest = 0
    for index in range(build.first_action, build.end_action):
        action = book.actions[index]
        for place in range(action.effects.first, action.effects.end):
            effect = book.effects[place]
            on_self = effect.to == To.SELF or action.aim == Aim.SELF or action.aim == Aim.ALLY
            if effect.kind == EffectKind.REMOVE and effect.condition == condition and on_self:
                quickest = max(1, action.ticks if quickest == 0 else min(quickest, action.ticks))
    return quickest


@compiled
def _typical_use(book: Book, fight: Fight, mind: Mind, who: int, index: int, enemy: int) -> float:
    action = book.actions[index]
    mind.option_count = 0
    option = draft_option(book, fight, mind, who, index, enemy if mind.knacks[index].strikes else who)
    return 0.0 if action.travel != Travel.NONE or action.throws else appraise(book, fight, mind, who, option)


@compiled
def _weigh_skills(book: Book, fight: Fight, mind: Mind, who: int) -> None:
    """Each skill's usual worth, and for a reaction its worth against the enemies' main actions."""
    fighter = fight.fighters[who]
    build = book.builds[fighter.build]
    first, end = starters_of(book, 1 - fighter.side)
    for index in range(build.first_action, build.end_action):
        action = book.actions[index]
        usual = off_turn = 0.0
        for enemy in range(first, end):
            mind.incoming = 0.0
            worth = max(0.0, _typical_use(book, fight, mind, who, index, enemy)) / (end - first)
            usual += worth
            off_turn += worth if action.anytime else _as_reaction(book, fight, mind, who, index, enemy) / (end - first)
        skill = known_skill(fight, who, action)
        mind.typical[skill], mind.off_turn[skill] = (
            max(mind.typical[skill], usual, 1.0),
            max(mind.off_turn[skill], off_turn),
        )
        mind.styles[who].reacts = mind.styles[who].reacts or off_turn > 0
    mind.incoming, mind.provoker = 0.0, NOBODY


@inlined
def _as_reaction(book: Book, fight: Fight, mind: Mind, who: int, index: int, enemy: int) -> float:
    action, main = book.actions[index], mind.styles[enemy].main
    if main == NOTHING or not _answers_a_strike(action, book.actions[main], mind.styles[enemy].reach):
        return 0.0
    mind.incoming = max(0.0, _typical_use(book, fight, mind, enemy, main, who))
    mind.provoker, mind.provoking_ticks, mind.wins_ties = enemy, book.actions[main].ticks, 0.5
    worth = max(0.0, _typical_use(book, fight, mind, who, index, enemy))
    mind.provoker = NOBODY
    return worth


@inlined
def _answers_a_strike(action: Action, strike: Action, reach: float) -> bool:
    if action.trigger & (Trigger.TARGETED | Trigger.ALLY_TARGETED | Trigger.ENEMY_ACTIVATES | Trigger.DAMAGED) == 0:
        return False
    in_range = action.aim != Aim.ENEMY or action.reach >= min(reach, 30.0)
    return in_range and is_against(action, strike)
