"""Applying, ending and consulting conditions."""

import numpy as np

from sim.engine.dice.evaluator import place_of, roll, total_modifier, value, value_for
from sim.engine.dice.rng import mix
from sim.engine.state.book import (
    A_DISADVANTAGE,
    BEARS_ON_HIT,
    FORMULA_ZERO,
    GUARDING,
    UNLIMITED,
    Action,
    Book,
    Feature,
)
from sim.engine.state.codes import NOBODY, NOTHING, Channel, Fault, Gone, Log, Loss, Purpose, Until
from sim.engine.state.events import fail, log
from sim.engine.state.fight import BorneCondition, Fight, Fighter
from sim.engine.state.sustaining import note_less_sustained
from sim.engine.turns.activations import is_acting, is_in_use, is_listed, lose_skills
from sim.game.limits import CONDITIONS_BORNE
from sim.jit.decorators import compiled, inlined, seldom
from sim.jit.records import copy, lowest_bit, rarely

ADVANTAGES = (1 << Channel.CHECK_ADVANTAGE) | (1 << Channel.DAMAGE_ADVANTAGE) | (1 << Channel.SAVE_ADVANTAGE)
_COST = 1 << Channel.STAMINA_COST


@compiled
def count_stacks(book: Book, fighter: Fighter, borne: BorneCondition) -> None:
    """Call this after a change to the stacks that are innate, applied or from zones."""
    condition = book.conditions[borne.condition]
    change = min(borne.innate + borne.applied + borne.zoned, condition.stacks) - borne.stacks
    borne.stacks += change
    fighter.digest += np.uint64(change) * borne.key
    channels = condition.bears & (BEARS_ON_HIT - 1)
    while channels != 0:
        channel, channels = lowest_bit(channels), channels & (channels - 1)
        fighter.modifiers[channel] += change * condition.modifiers[channel]


@inlined
def _set_applier(fight: Fight, fighter: Fighter, borne: BorneCondition, applier: int, credit: int) -> None:
    key = mix(np.uint64(1 + borne.condition + (fight.fighters[applier].build << 32)))
    fighter.digest += np.uint64(borne.stacks) * (key - borne.key)
    borne.applier, borne.credit, borne.key = applier, credit, key


@compiled
def bear(book: Book, fight: Fight, who: int, condition: int, applier: int, credit: int) -> int:
    """Returns the condition's place on the fighter, or NOTHING. The caller adds a stack to it."""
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
        new.applied, new.zoned, new.sustainer = 0, 0, NOBODY
        new.until, new.ward, new.lowest = Until.FIGHT_ENDS, 0, UNLIMITED
    _set_applier(fight, fighter, fighter.conditions[place], applier, credit)
    return place


@inlined
def is_immune(book: Book, fighter: Fighter, condition: int) -> bool:
    return rarely(book.has_immunity) and _is_immune(book, fighter, condition)


@compiled
def _is_immune(book: Book, fighter: Fighter, condition: int) -> bool:
    immune = book.builds[fighter.build].immune[condition >> 5]
    for place in range(fighter.condition_count if fighter.features & Feature.IMMUNISES else 0):
        immune |= book.conditions[fighter.conditions[place].condition].immune[condition >> 5]
    return immune >> (condition & 31) & 1 == 1


@compiled
def apply_condition(
    book: Book, fight: Fight, who: int, condition: int, applier: int, credit: int, until: int, turns: int, sustain: bool
) -> None:
    fighter = fight.fighters[who]
    if is_immune(book, fighter, condition):
        log(fight, Log.IMMUNE, applier, who, credit, 0, condition, 0)
        return
    place = bear(book, fight, who, condition, applier, credit)
    if place == NOTHING:
        return
    borne = fighter.conditions[place]
    borne.applied = min(borne.applied + 1, book.conditions[condition].stacks - borne.innate)
    count_stacks(book, fighter, borne)
    if borne.applied > 0:
        earlier, borne.sustainer = borne.sustainer, applier if sustain else NOBODY
        note_less_sustained(book, fight, earlier)
        borne.until = until
        fighter.features |= _feature_of(until)
        if until == Until.TURN_END:
            borne.ends = fighter.turns_ended + 1
        else:
            borne.ends = fighter.turns_started + (turns if until == Until.TURNS else 1)
    log(fight, Log.APPLY, applier, who, credit, borne.stacks, condition, borne.until + 8 * turns + (int(sustain) << 40))
    if book.conditions[condition].absorb != FORMULA_ZERO:
        fill_ward(book, fight, who, place)
    if condition == book.rules.fall_condition:
        lose_skills(book, fight, who, Loss.FOCUS_BROKEN)


@compiled
def bear_from_zone(book: Book, fight: Fight, who: int, condition: int, applier: int, credit: int) -> bool:
    """Returns whether the zone gives a stack. It does not if other zones already give all that there is room for."""
    fighter, place = fight.fighters[who], place_of(fight.fighters[who], condition)
    if place != NOTHING and fighter.conditions[place].zoned >= book.conditions[condition].stacks:
        fighter.conditions[place].zoned += 1
        return False
    if place == NOTHING or fighter.conditions[place].applied == 0:  # whoever applied it stays its applier
        place = bear(book, fight, who, condition, applier, credit)
    if place == NOTHING:
        return False
    fighter.conditions[place].zoned += 1
    count_stacks(book, fighter, fighter.conditions[place])
    log(fight, Log.ENTER, applier, who, credit, fighter.conditions[place].stacks, condition, 0)
    if book.conditions[condition].absorb != FORMULA_ZERO:
        fill_ward(book, fight, who, place)
    if condition == book.rules.fall_condition:
        lose_skills(book, fight, who, Loss.FOCUS_BROKEN)
    return True


@compiled
def lose_from_zone(book: Book, fight: Fight, who: int, place: int, applier: int, credit: int) -> None:
    """`applier` and `credit` are those of another zone that gives the condition, if there is one."""
    if place == NOTHING:
        return
    fighter, borne = fight.fighters[who], fight.fighters[who].conditions[place]
    before = borne.stacks
    borne.zoned -= 1
    count_stacks(book, fighter, borne)
    if borne.stacks < before:
        log(fight, Log.REMOVE, who, NOBODY, NOTHING, borne.stacks, borne.condition, Gone.LEFT_ZONE)
    if borne.applied == 0:
        _fall_back(book, fight, who, place, applier, credit)


@inlined
def _fall_back(book: Book, fight: Fight, who: int, place: int, applier: int, credit: int) -> None:
    """Drops a condition that has no stacks left. Otherwise its applier is now a zone's maker, or its bearer."""
    fighter, borne = fight.fighters[who], fight.fighters[who].conditions[place]
    if borne.stacks == 0:
        _drop_condition(book, fighter, place)
    elif applier != NOBODY:
        _set_applier(fight, fighter, borne, applier, credit)
    else:
        _set_applier(fight, fighter, borne, who, borne.innate_credit)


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
def _drop_condition(book: Book, fighter: Fighter, place: int) -> None:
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
    """Ends the stacks that effects applied. Those of a passive or a zone stay."""
    fighter = fight.fighters[who]
    if place == NOTHING or fighter.conditions[place].applied == 0:
        return
    borne, applier, credit = fighter.conditions[place], NOBODY, NOTHING
    sustainer, borne.sustainer, borne.applied, borne.until = borne.sustainer, NOBODY, 0, Until.FIGHT_ENDS
    count_stacks(book, fighter, borne)
    log(fight, Log.REMOVE, who, NOBODY, NOTHING, borne.stacks, borne.condition, why)
    for index in range(fight.zone_count if borne.zoned > 0 else 0):
        zone = fight.zones[index]
        if zone.condition == borne.condition and zone.holds >> who & 1 == 1:
            applier, credit = who if zone.maker == NOBODY else zone.maker, zone.credit
    _fall_back(book, fight, who, place, applier, credit)
    note_less_sustained(book, fight, sustainer)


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
                if borne.applied > 0 and value(book, fight, test, who, borne.applier) != 0:
                    end_condition(book, fight, who, place, Gone.LAPSED)
                    ended = True


@inlined
def in_force(book: Book, fight: Fight, who: int, borne: BorneCondition, other: int) -> int:
    """A mask of the channels in which a condition counts now, in its bearer's dealing with `other`.

    With `only`, that depends on the skill in use.
    """
    condition = book.conditions[borne.condition]
    if condition.versus and (borne.applier != other or other == who):
        return 0
    if condition.only == NOTHING:
        return -1
    if not is_in_use(book, fight, condition.only):
        return 0
    return ~GUARDING if is_acting(fight, who) else GUARDING


@inlined
def use_up(book: Book, fight: Fight, who: int, channels: int, other: int) -> None:
    """Ends the fighter's `until = "used"` conditions that affect one of these channels."""
    if rarely(fight.fighters[who].features & Feature.IS_USED_UP != 0):
        _use_up(book, fight, who, channels, other)


@compiled
def _use_up(book: Book, fight: Fight, who: int, channels: int, other: int) -> None:
    fighter = fight.fighters[who]
    for place in range(fighter.condition_count - 1, -1, -1):
        if fighter.conditions[place].until == Until.USED:
            condition = book.conditions[fighter.conditions[place].condition]
            kept = ADVANTAGES if condition.optional and fight.advantage_keeper == who else 0
            # A stamina discount that also does something else lasts until that other part is used.
            waits = channels == _COST and (condition.bears != _COST or condition.resists != 0)
            resisted = condition.resists & fight.damage_tags != 0 and who != fight.damage_source
            bears = condition.bears | resisted << Channel.DEFENSE
            if bears & channels & ~kept & in_force(book, fight, who, fighter.conditions[place], other) and not waits:
                end_condition(book, fight, who, place, Gone.USED)


@inlined
def advantage_on(book: Book, fight: Fight, who: int, channel: int, other: int) -> int:
    """The advantage from a fighter's conditions, less any that it is keeping for later."""
    advantage = total_modifier(book, fight, who, channel, other)
    if fight.advantage_keeper == who and ADVANTAGES >> channel & 1:
        advantage -= _kept(book, fight, who, channel, other)
    return advantage


@inlined
def net_advantage(book: Book, advantage: int) -> int:
    """The advantage on a roll, given the sum from all its sources."""
    if book.rules.flat_advantage:
        return int(advantage % A_DISADVANTAGE > 0) - int(advantage >= A_DISADVANTAGE)
    return advantage


@seldom
def _kept(book: Book, fight: Fight, who: int, channel: int, other: int) -> int:
    fighter, kept = fight.fighters[who], 0
    for place in range(fighter.condition_count):
        borne = fighter.conditions[place]
        condition = book.conditions[borne.condition]
        if borne.until == Until.USED and condition.optional and in_force(book, fight, who, borne, other) >> channel & 1:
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
    use_up(book, fight, who, _COST, who)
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
