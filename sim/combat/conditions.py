"""Applying, ending and consulting conditions."""

from sim.combat.activations import is_listed, lose_skills
from sim.combat.book import Action, Book
from sim.combat.codes import NOBODY, NOTHING, Channel, Fault, Gone, Log, Loss, Until
from sim.combat.events import fail, log
from sim.combat.formulas import place_of
from sim.combat.state import Fight, Fighter
from sim.compiled.decorators import compiled, inlined
from sim.game.limits import CONDITIONS_BORNE

ADVANTAGES = (1 << Channel.CHECK_ADVANTAGE) | (1 << Channel.DAMAGE_ADVANTAGE)


@compiled
def add_stacks(book: Book, fighter: Fighter, place: int, stacks: int) -> None:
    borne = fighter.conditions[place]
    borne.stacks += stacks
    for channel in range(book.channel_count):
        fighter.modifiers[channel] += stacks * book.conditions[borne.condition].modifiers[channel]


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
        fight.serial += 1
        new = fighter.conditions[place]
        new.condition, new.stacks, new.began, new.innate = condition, 0, fight.serial, 0
        new.until = Until.FIGHT_ENDS
    borne = fighter.conditions[place]
    borne.applier, borne.credit = applier, credit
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
        if until == Until.TURN_END:
            borne.ends = fighter.turns_ended + 1
        else:
            borne.ends = fighter.turns_started + (turns if until == Until.TURNS else 1)
    log(fight, Log.APPLY, applier, who, credit, borne.stacks, condition, borne.until + 8 * turns)
    if condition == book.rules.fall_condition and fighter.busy > 0:
        lose_skills(book, fight, who, Loss.FOCUS_BROKEN)


@compiled
def drop_condition(book: Book, fighter: Fighter, place: int) -> None:
    add_stacks(book, fighter, place, -fighter.conditions[place].stacks)
    fighter.condition_count -= 1
    freed, last = fighter.conditions[place], fighter.conditions[fighter.condition_count]
    freed.condition, freed.stacks, freed.applier, freed.credit = last.condition, last.stacks, last.applier, last.credit
    freed.began, freed.until, freed.ends = last.began, last.until, last.ends
    freed.innate, freed.innate_credit = last.innate, last.innate_credit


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
        borne.until, borne.applier, borne.credit = Until.FIGHT_ENDS, who, borne.innate_credit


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
def use_up(book: Book, fight: Fight, who: int, channels: int) -> None:
    """End the fighter's conditions that last until used and bear on one of these channels."""
    if fight.fighters[who].condition_count > 0:
        _use_up(book, fight, who, channels)


@compiled
def _use_up(book: Book, fight: Fight, who: int, channels: int) -> None:
    fighter = fight.fighters[who]
    for place in range(fighter.condition_count - 1, -1, -1):
        if fighter.conditions[place].until == Until.USED:
            condition = book.conditions[fighter.conditions[place].condition]
            kept = ADVANTAGES if condition.optional and fight.keeper == who else 0
            if condition.bears & channels & ~kept:
                end_condition(book, fight, who, place, Gone.USED)


@inlined
def advantage_on(book: Book, fight: Fight, who: int, channel: int) -> int:
    """The advantage from a fighter's conditions, less any that it is keeping for later."""
    fighter = fight.fighters[who]
    advantage = fighter.modifiers[channel]
    if fight.keeper == who:
        for place in range(fighter.condition_count):
            borne = fighter.conditions[place]
            if borne.until == Until.USED and book.conditions[borne.condition].optional:
                advantage -= borne.stacks * book.conditions[borne.condition].modifiers[channel]
    return advantage


@inlined
def is_forbidden(book: Book, fighter: Fighter, action: Action) -> bool:
    for place in range(fighter.condition_count):
        forbids = book.conditions[fighter.conditions[place].condition].forbids
        if forbids != NOTHING and is_listed(action, forbids):
            return True
    return False
