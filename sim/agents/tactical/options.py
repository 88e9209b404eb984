"""Turns a fighter's skills into appraised options."""

from sim.agents.mind import ActionKind, Mind, Option, Stage
from sim.agents.tactical.appraisal import appraise
from sim.agents.tactical.footing import moves_for
from sim.agents.tactical.planning import SKILL_BITS, WALKS, draft_option, keep_option
from sim.engine.effects.conditions import stamina_for
from sim.engine.space.geometry import distance
from sim.engine.space.throwables import can_throw, count_of, has_missile, weight_of
from sim.engine.state.book import FORMULA_ONE, Action, Book
from sim.engine.state.codes import NOBODY, NOTHING, SLACK, Aim, Decision, Given, Thing
from sim.engine.state.fight import Fight
from sim.engine.state.standing import side_of
from sim.engine.turns.activations import is_against, known_skill
from sim.engine.turns.choosing import choose
from sim.engine.turns.legality import can_join, is_available, is_usable, suitable, targets_of
from sim.game.limits import TANDEMS
from sim.jit.decorators import compiled, inlined
from sim.jit.records import copy, either, lowest_bit

_FOILED = 0.45


@inlined
def add_options(book: Book, fight: Fight, mind: Mind, who: int, index: int) -> None:
    """The action on its best target: alone, and with the Tandems that add to it."""
    action, knack = book.actions[index], mind.knacks[index]
    if ((knack.plain and knack.tags & mind.resisted == 0) or knack.shoves) and action.aim == Aim.ENEMY:
        target = _most_urgent(book, fight, mind, who, action)
        if target != NOBODY:
            add_options_on(book, fight, mind, who, index, target)
    else:
        targets = _within_a_walk(book, fight, mind, who, action)
        if targets & (targets - 1) != 0:
            _add_options_on_best(book, fight, mind, who, index, targets)
        elif targets != 0:
            add_options_on(book, fight, mind, who, index, lowest_bit(targets))


@inlined
def _most_urgent(book: Book, fight: Fight, mind: Mind, who: int, action: Action) -> int:
    first, end = side_of(book, 1 - fight.fighters[who].side)
    chosen, most = NOBODY, -1.0
    reach = (action.reach + SLACK) * (action.reach + SLACK)
    checked = action.usable_if != FORMULA_ONE or fight.decision == Decision.REACTION
    legal = targets_of(book, fight, action) if checked else -1
    for target in range(first, end):
        urgency = either((mind.squared[target] <= reach) & (legal >> target & 1 == 1), mind.urgency[target], -1.0)
        chosen, most = either(urgency > most, target, chosen), either(urgency > most, urgency, most)
    return chosen


@inlined
def _within_a_walk(book: Book, fight: Fight, mind: Mind, who: int, action: Action) -> int:
    """A bit for each legal target. An ally is worth a walk, if there is time for it."""
    if action.aim == Aim.SELF:
        return int(is_usable(book, fight, who, action, who)) << who
    if action.aim == Aim.ENEMY or fight.decision != Decision.TURN or fight.fighters[who].busy > 0:
        return targets_of(book, fight, action)
    style, left, found = mind.styles[who], suitable(fight, who, action), 0
    while left != 0:
        target, left = lowest_bit(left), left & (left - 1)
        if is_usable(book, fight, who, action, target):
            moves = moves_for(style, distance(fight.fighters[who], fight.fighters[target]) - action.reach)
            in_time = mind.mobile and moves * style.move_ticks + action.ticks <= fight.ticks_left
            found |= int(moves == 0 or in_time) << target
    return found


@compiled
def _add_options_on_best(book: Book, fight: Fight, mind: Mind, who: int, index: int, targets: int) -> None:
    action, most = book.actions[index], 0.0
    if action.throws and not has_missile(book, fight, who, action):
        return
    while targets != 0:
        target, targets = lowest_bit(targets), targets & (targets - 1)
        option = draft_option(book, fight, mind, who, index, target)
        option.worth = worth = _appraise_with_missile(book, fight, mind, who, option)
        if action.aim == Aim.ENEMY:
            worth *= 1 + mind.urgency[target] / mind.urgency[mind.mark]
        if worth > most:
            most = worth
            copy(option, mind.alone)
            copy(mind.appraisal, mind.best_appraisal)
    if most > 0:
        copy(mind.alone, mind.options[mind.option_count])
        copy(mind.best_appraisal, mind.appraisal)
        _add_drafted(book, fight, mind, who)


@inlined
def _appraise_with_missile(book: Book, fight: Fight, mind: Mind, who: int, option: Option) -> float:
    if book.actions[option.action].throws:
        return _best_missile(book, fight, mind, who, option)
    return appraise(book, fight, mind, who, option)


@compiled
def _best_missile(book: Book, fight: Fight, mind: Mind, who: int, option: Option) -> float:
    best, best_thing, best_index = 0.0, 0, 0
    for thing in range(Thing.ITEM, Thing.CREATURE + 1):
        for index in range(count_of(book, fight, who, thing)):
            itself = thing == Thing.CREATURE and index == option.target
            if itself or not can_throw(book, fight, who, book.actions[option.action], thing, index):
                continue
            option.thing, option.thing_index = thing, index
            fight.given[Given.WEIGHT] = int(weight_of(book, fight, who, thing, index))
            worth = appraise(book, fight, mind, who, option)
            if worth > best:
                best, best_thing, best_index = worth, thing, index
    option.thing, option.thing_index = best_thing, best_index
    option.count = fight.fighters[who].items[best_index] if best_thing == Thing.ITEM else 1
    return best


@compiled
def add_options_on(book: Book, fight: Fight, mind: Mind, who: int, index: int, target: int) -> None:
    option = draft_option(book, fight, mind, who, index, target)
    option.worth = _appraise_with_missile(book, fight, mind, who, option)
    _add_drafted(book, fight, mind, who)


@compiled
def _add_drafted(book: Book, fight: Fight, mind: Mind, who: int) -> None:
    """The option that has just been appraised."""
    option = mind.options[mind.option_count]
    action, target = book.actions[option.action], option.target
    _describe(book, fight, mind, who, option, action)
    if action.aim != Aim.ENEMY and target != who and not mind.surveying:
        style = mind.styles[who]
        moves = moves_for(style, distance(fight.fighters[who], fight.fighters[target]) - action.reach)
        if moves > 0:
            option.goal, option.reach, option.count, option.stage = target, action.reach, 1, Stage.PARTING
            option.stamina += moves * style.move_stamina
            option.ticks += moves * style.move_ticks
    if mind.styles[who].first[ActionKind.TANDEM] != NOTHING and option.goal == NOBODY and not action.throws:
        _add_with_tandems(book, fight, mind, who, action)
    else:
        keep_option(mind)


@compiled
def _allow_for_a_foil(book: Book, fight: Fight, mind: Mind, who: int, option: Option) -> None:
    """A foil that can be used only now and then will be saved for the heaviest blow."""
    action, guard = book.actions[option.action], book.actions[mind.styles[option.target].guard]
    usual = mind.outputs[who].against[option.target] / max(1.0, mind.styles[who].hits)
    if action.aim == Aim.ENEMY and option.worth > usual and action.ticks >= guard.ticks:
        answered = is_against(guard, action)
        if answered and is_available(book, fight, option.target, guard):
            option.worth -= _FOILED * (option.worth - usual)


@inlined
def _describe(book: Book, fight: Fight, mind: Mind, who: int, option: Option, newest: Action) -> None:
    """Note what the latest appraisal found, and the limits of the skill just added to the option."""
    appraisal = mind.appraisal
    if mind.styles[option.target].guard != NOTHING and not mind.surveying and fight.decision == Decision.TURN:
        _allow_for_a_foil(book, fight, mind, who, option)
    option.spread, option.hits = appraisal.spread, appraisal.hits
    option.stage = Stage.PARTING if appraisal.parts else Stage.PREPARE if appraisal.prepares else Stage.STRIKE
    if newest.limited:
        left = newest.uses - fight.skills[known_skill(fight, who, newest)].used
        option.count = min(option.count, 1 if newest.cooldown > 0 else left)
        if mind.surveying:
            option.worth *= min(1.0, 1.5 / (newest.cooldown + 1), left / 3)
    if appraisal.lasting and option.worth > 0:
        # A second use brings its damage again, and the rest only if the first did not take.
        option.count = min(option.count, 2)
        option.decay = max(0.0, 1 - appraisal.once * appraisal.takes / option.worth)
    if appraisal.stands_off and appraisal.pushed == NOBODY:
        option.exclusive |= WALKS
    if newest.limited or appraisal.lasting or newest.multitask:
        option.exclusive |= 1 << (newest.skill % SKILL_BITS)


@compiled
def _add_with_tandems(book: Book, fight: Fight, mind: Mind, who: int, host: Action) -> None:
    """Keep the drafted option, each version with one Tandem that adds to it, and the version with all of those."""
    alone, together = mind.alone, mind.together
    copy(mind.options[mind.option_count], alone)
    copy(alone, together)
    keep_option(mind)
    later = mind.styles[who].first[ActionKind.TANDEM]
    while later != NOTHING:
        index, later = later, mind.knacks[later].later[ActionKind.TANDEM]
        if not can_join(book, fight, who, host, book.actions[index], alone.target):
            continue
        option = mind.options[mind.option_count]
        copy(alone, option)
        _join(book, fight, mind, who, option, index)
        if option.worth > alone.worth:
            if together.tandem_count == 0:
                copy(option, together)
            elif together.tandem_count < TANDEMS:
                _join(book, fight, mind, who, together, index)
            keep_option(mind)
    if together.tandem_count > 1:
        copy(together, mind.options[mind.option_count])
        keep_option(mind)


@compiled
def _join(book: Book, fight: Fight, mind: Mind, who: int, option: Option, index: int) -> None:
    tandem = book.actions[index]
    option.tandems[option.tandem_count] = index
    option.tandem_count += 1
    option.stamina += stamina_for(book, fight, who, tandem)
    option.ticks += tandem.ticks
    option.worth = appraise(book, fight, mind, who, option)
    _describe(book, fight, mind, who, option, tandem)


@inlined
def charge_time(action: Action, option: Option, ticks_left: int, busy: int, usual: int) -> None:
    """Make `option.ticks` the time that it takes from the rest of the turn.

    `busy` is how long the fighter's skills have to go, and `usual` how long a host would last.
    """
    if action.multitask and not (action.pause or action.halt):
        each = max(1, option.ticks + action.multitask_after)
        option.count = min(option.count, max(1, ticks_left // each))
        option.ticks = max(0, option.ticks - busy if busy > 0 and option.ready else each - usual)
        if option.stage != Stage.PARTING and option.ticks == 0:
            option.stage = Stage.ALONGSIDE


@inlined
def can_pay(book: Book, fight: Fight, who: int, action: Action) -> bool:
    return stamina_for(book, fight, who, action) <= fight.fighters[who].stamina


@inlined
def adopt(fight: Fight, mind: Mind, option: Option) -> None:
    choose(fight, option.action, option.target)
    choice = fight.choice
    choice.thing, choice.thing_index, choice.tandem_count = option.thing, option.thing_index, option.tandem_count
    for tandem in range(option.tandem_count):
        choice.tandems[tandem] = option.tandems[tandem]
    for place in range(mind.option_count if fight.fighters[fight.chooser].condition_count > 0 else 0):
        # Optional advantage is kept for the widest roll.
        choice.keep = choice.keep or 0.8 * mind.options[place].spread > option.spread
