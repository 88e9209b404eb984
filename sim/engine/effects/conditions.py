"""Applying, ending and consulting conditions."""

import numpy as np

from sim.engine.dice.evaluator import place_of, roll, total_modifier, value, value_for
from sim.engine.dice.rng import mix
from sim.engine.state.book import (
    BEARS_ON_HIT,
    FORMULA_ZERO,
    GUARDING,
    UNLIMITED,
    Action,
    Book,
    Feature,
    PackedCondition,
)
from sim.engine.state.codes import NOBODY, NOTHING, Channel, Fault, Gone, Log, Loss, Purpose, Until
from sim.engine.state.events import fail, log
from sim.engine.state.fight import BorneCondition, Fight, Fighter
from sim.engine.turns.activations import is_acting, is_in_use, is_listed, lose_skills
from sim.game.limits import CONDITIONS_BORNE
from sim.jit.decorators import compiled, inlined, seldom
from sim.jit.records import copy, lowest_bit, rarely

ADVANTAGES = (1 << Channel.CHECK_ADVANTAGE) | (1 << Channel.DAMAGE_ADVANTAGE) | (1 << Channel.SAVE_ADVANTAGE)
_COST = 1 << Channel.STAMINA_COST


@compiled
def add_stacks(book: Book, fighter: Fighter, place: int, stacks: int) -> None:
    borne = fighter.conditions[place]
    borne.stacks += stacks
    fighter.digest += np.uint64(stacks) * borne.key
    channels = book.conditions[borne.condition].bears & (BEARS_ON_HIT - 1)
    while channels != 0:
        channel, channels = lowest_bit(channels), channels & (channels - 1)
        fighter.modifiers[channel] += stacks * book.conditions[borne.condition].modifiers[channel]


@inlined
def _set_applier(fight: Fight, fighter: Fighter, borne: BorneCondition, applier: int, credit: int) -> None:
    key = mix(np.uint64(1 + borne.condition + (fight.fighters[applier].build << 32)))
    fighter.digest += np.uint64(borne.stacks) * (key - borne.key)
    borne.applier, borne.credit, borne.key = applier, credit, key


@compiled
def bear(book: Book, fight: Fight, who: int, condition: int, applier: int, credit: int) -> int:
    """Add a stack if there is room for one. Returns the condition's place on the fighter, or NOTHING."""
    fighter = fight.fighters[who]
    place = place_of(fighter, condition)
    if place == NOTHING:
        if fighter.condition_count == CONDITIONS_BORNE:
            fail(fight, Fault.TOO_MANY_CONDITIONS, who)
            return NOTHING
        place = fighter.condition_count
        fighter.condition_count += 1
        fighter.condition_bits |= book.conditions[condition].bit
        fighter.features |= book.conditions[condition].features
        fighter.resists |= book.conditions[condition].resists
        fight.features |= fighter.features
        fight.serial += 1
        new = fighter.conditions[place]
        new.condition, new.stacks, new.began, new.innate = condition, 0, fight.serial, 0
        new.until, new.ward, new.lowest = Until.FIGHT_ENDS, 0, UNLIMITED
    borne = fighter.conditions[place]
    _set_applier(fight, fighter, borne, applier, credit)
    if borne.stacks < book.conditions[condition].stacks:
        add_stacks(book, fighter, place, 1)
    return place


@compiled
def apply_condition(
    book: Book, fight: Fight, who: int, condition: int, applier: int, credit: int, until: int, turns: int
) -> None:
    place = bear(book, fight, who, condition, applier, credit)
    if place == NOTHING:
        return
    fighter = fight.fighters[who]
    borne = fighter.conditions[place]
    if borne.stacks > borne.innate:
        borne.until = until
        fighter.features |= _feature_of(until)
        if until == Until.TURN_END:
            borne.ends = fighter.turns_ended + 1
        else:
            borne.ends = fighter.turns_started + (turns if until == Until.TURNS else 1)
    log(fight, Log.APPLY, applier, who, credit, borne.stacks, condition, borne.until + 8 * turns)
    if book.conditions[condition].absorb != FORMULA_ZERO:
        fill_ward(book, fight, who, place)
    if condition == book.rules.fall_condition and fighter.busy > 0:
        lose_skills(book, fight, who, Loss.FOCUS_BROKEN)


@inlined
def _feature_of(until: int) -> int:
    return Feature.IS_USED_UP if until == Until.USED else 0 if until == Until.FIGHT_ENDS else Feature.EXPIRES


@seldom
def fill_ward(book: Book, fight: Fight, who: int, place: int) -> None:
    """Rolls a condition's `absorb`. Applying the condition again refills its ward, and never lowers it."""
    borne = fight.fighters[who].conditions[place]
    each = roll(
        book, fight, book.conditions[borne.condition].absorb, who, borne.applier, borne.applier, Purpose.OTHER, 0
    )
    borne.ward = max(borne.ward, min(borne.ward + each, borne.stacks * each), each * borne.innate)
    log(fight, Log.WARD, borne.applier, who, borne.credit, borne.ward, borne.condition, 0)


@compiled
def drop_condition(book: Book, fighter: Fighter, place: int) -> None:
    add_stacks(book, fighter, place, -fighter.conditions[place].stacks)
    fighter.condition_count -= 1
    copy(fighter.conditions[fighter.condition_count], fighter.conditions[place])
    fighter.condition_bits = fighter.features = fighter.resists = 0
    for other in range(fighter.condition_count):
        borne = fighter.conditions[other]
        fighter.condition_bits |= book.conditions[borne.condition].bit
        fighter.resists |= book.conditions[borne.condition].resists
        fighter.features |= book.conditions[borne.condition].features | _feature_of(borne.until)


@compiled
def end_condition(book: Book, fight: Fight, who: int, place: int, why: int) -> None:
    fighter = fight.fighters[who]
    if place == NOTHING or fighter.conditions[place].stacks == fighter.conditions[place].innate:
        return
    borne = fighter.conditions[place]
    log(fight, Log.REMOVE, who, NOBODY, NOTHING, borne.innate, borne.condition, why)
    if borne.innate == 0:
        drop_condition(book, fighter, place)
    else:
        add_stacks(book, fighter, place, borne.innate - borne.stacks)
        borne.until = Until.FIGHT_ENDS
        _set_applier(fight, fighter, borne, who, borne.innate_credit)


@compiled
def expire(book: Book, fight: Fight, who: int, at_turn_start: bool) -> None:
    fighter = fight.fighters[who]
    for place in range(fighter.condition_count - 1, -1, -1):
        borne = fighter.conditions[place]
        if at_turn_start:
            over = borne.until == Until.TURN_START and fighter.turns_started >= borne.ends
        else:
            over = (borne.until == Until.TURNS or borne.until == Until.TURN_END) and fighter.turns_ended >= borne.ends
        if over:
            end_condition(book, fight, who, place, Gone.EXPIRED)


@inlined
def lapse(book: Book, fight: Fight) -> None:
    """End the conditions whose `ends_if` holds."""
    if rarely(fight.features & Feature.LAPSES != 0):
        _lapse(book, fight)


@seldom
def _lapse(book: Book, fight: Fight) -> None:
    """Repeats until nothing ends, since the end of one condition may make another's `ends_if` true."""
    ended = True
    while ended:
        ended = False
        for rank in range(book.fighter_count):
            who = fight.order[rank]
            fighter = fight.fighters[who]
            for place in range(fighter.condition_count - 1 if fighter.features & Feature.LAPSES else -1, -1, -1):
                borne = fighter.conditions[place]
                test = book.conditions[borne.condition].ends_if
                if borne.stacks > borne.innate and value(book, fight, test, who, borne.applier) != 0:
                    end_condition(book, fight, who, place, Gone.LAPSED)
                    ended = True


@inlined
def in_force(book: Book, fight: Fight, who: int, condition: PackedCondition) -> int:
    """A mask of the channels in which a condition counts now. With `only`, that depends on the skill in use."""
    if condition.only == NOTHING:
        return -1
    if not is_in_use(book, fight, condition.only):
        return 0
    return ~GUARDING if is_acting(fight, who) else GUARDING


@inlined
def use_up(book: Book, fight: Fight, who: int, channels: int) -> None:
    """Ends the fighter's `until = "used"` conditions that affect one of these channels."""
    if rarely(fight.fighters[who].features & Feature.IS_USED_UP != 0):
        _use_up(book, fight, who, channels)


@compiled
def _use_up(book: Book, fight: Fight, who: int, channels: int) -> None:
    fighter = fight.fighters[who]
    for place in range(fighter.condition_count - 1, -1, -1):
        if fighter.conditions[place].until == Until.USED:
            condition = book.conditions[fighter.conditions[place].condition]
            kept = ADVANTAGES if condition.optional and fight.advantage_keeper == who else 0
            # A stamina discount that also does something else lasts until that other part is used.
            waits = channels == _COST and (condition.bears != _COST or condition.resists != 0)
            resisted = condition.resists & fight.damage_tags != 0 and who != fight.damage_source
            bears = condition.bears | resisted << Channel.DEFENSE
            if bears & channels & ~kept & in_force(book, fight, who, condition) and not waits:
                end_condition(book, fight, who, place, Gone.USED)


@inlined
def advantage_on(book: Book, fight: Fight, who: int, channel: int) -> int:
    """The advantage from a fighter's conditions, less any that it is keeping for later."""
    advantage = total_modifier(book, fight, who, channel, who)
    if fight.advantage_keeper == who and ADVANTAGES >> channel & 1:
        advantage -= _kept(book, fight, who, channel)
    return advantage


@seldom
def _kept(book: Book, fight: Fight, who: int, channel: int) -> int:
    fighter, kept = fight.fighters[who], 0
    for place in range(fighter.condition_count):
        borne = fighter.conditions[place]
        condition = book.conditions[borne.condition]
        if borne.until == Until.USED and condition.optional and in_force(book, fight, who, condition) >> channel & 1:
            kept += borne.stacks * condition.advantages[channel]
    return kept


@inlined
def stamina_for(book: Book, fight: Fight, who: int, action: Action) -> int:
    """The stamina that the skill costs the fighter now, with its conditions."""
    fighter = fight.fighters[who]
    change = fighter.modifiers[Channel.STAMINA_COST]
    if rarely(fighter.features & _COST != 0):
        formula = book.builds[fighter.build].variable[Channel.STAMINA_COST]
        change += value_for(book, fight, action.index, formula, who, who)
    return max(0, action.stamina + change)


@seldom
def use_up_discounts(book: Book, fight: Fight, who: int, action: int) -> None:
    fight.action, fight.actor = action, who
    use_up(book, fight, who, _COST)
    fight.action = NOTHING


@seldom
def granter(book: Book, fighter: Fighter, action: Action) -> int:
    """Whoever applied a condition that grants the fighter this skill, or NOBODY."""
    for place in range(fighter.condition_count):
        grants = book.conditions[fighter.conditions[place].condition].grants
        if grants != NOTHING and is_listed(action, grants):
            return fighter.conditions[place].applier
    return NOBODY


@inlined
def taunter(book: Book, fight: Fight, who: int) -> int:
    """The one enemy that the fighter may aim at, or NOBODY if it is free."""
    return _taunter(book, fight, who) if fight.fighters[who].features & Feature.TAUNTS else NOBODY


@seldom
def _taunter(book: Book, fight: Fight, who: int) -> int:
    fighter, found, latest = fight.fighters[who], NOBODY, -1
    for place in range(fighter.condition_count):
        borne = fighter.conditions[place]
        source = fight.fighters[borne.applier]
        binds = book.conditions[borne.condition].must_target and source.health > 0 and source.side != fighter.side
        if binds and borne.began > latest:
            found, latest = borne.applier, borne.began
    return found


@inlined
def is_forbidden(book: Book, fighter: Fighter, action: Action) -> bool:
    if not rarely(fighter.features & Feature.FORBIDS != 0):
        return False
    for place in range(fighter.condition_count):
        forbids = book.conditions[fighter.conditions[place].condition].forbids
        if forbids != NOTHING and is_listed(action, forbids):
            return True
    return False
