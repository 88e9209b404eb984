"""How conditions reduce the damage that their bearer takes: first by `incoming`, and then by `absorb`."""

from sim.engine.dice.evaluator import value
from sim.engine.effects.conditions import end_condition, in_force
from sim.engine.state.book import FORMULA_ZERO, UNLIMITED, Book, Feature
from sim.engine.state.codes import NOBODY, NOTHING, Channel, Given, Gone, Log
from sim.engine.state.events import log
from sim.engine.state.fight import Fight
from sim.jit.decorators import compiled, seldom

ANY_DAMAGE = 1  # the tag bit of "*"
WARDING = Feature.RESISTS | Feature.ABSORBS


@compiled
def _next_guard(book: Book, fight: Fight, source: int, who: int, after: int, absorbs: bool) -> int:
    """The place of the oldest condition in force that began after `after` and resists or absorbs, or else NOTHING."""
    fighter, found, oldest = fight.fighters[who], NOTHING, UNLIMITED
    for place in range(fighter.condition_count):
        borne = fighter.conditions[place]
        condition = book.conditions[borne.condition]
        guards = borne.ward > 0 if absorbs else condition.first_resistance < condition.end_resistance
        if guards and after < borne.began < oldest and in_force(book, fight, who, borne, source) >> Channel.DEFENSE & 1:
            found, oldest = place, borne.began
    return found


@compiled
def resisted(book: Book, fight: Fight, source: int, who: int, amount: int, tags: int) -> int:
    place = _next_guard(book, fight, source, who, -1, False) if fight.fighters[who].resists & tags else NOTHING
    while place != NOTHING:
        borne = fight.fighters[who].conditions[place]
        condition = book.conditions[borne.condition]
        for index in range(condition.first_resistance, condition.end_resistance):
            resistance = book.resistances[index]
            for _ in range(borne.stacks if resistance.tag & tags else 0):
                if amount > 0:
                    before = fight.given[Given.AMOUNT] = amount
                    amount = max(0, value(book, fight, resistance.formula, who, source))
                    log(fight, Log.RESIST, who, NOBODY, NOTHING, amount, borne.condition, before)
        place = _next_guard(book, fight, source, who, borne.began, False)
    return amount


@seldom
def absorbed(book: Book, fight: Fight, source: int, who: int, amount: int) -> int:
    """Returns the damage that is left after the fighter's wards have absorbed what they can."""
    while amount > 0:
        place = _next_guard(book, fight, source, who, -1, True)
        if place == NOTHING:
            break
        borne = fight.fighters[who].conditions[place]
        taken = min(amount, borne.ward)
        amount, borne.ward = amount - taken, borne.ward - taken
        log(fight, Log.ABSORB, who, NOBODY, NOTHING, taken, borne.condition, borne.ward)
    return amount


@seldom
def end_spent_wards(book: Book, fight: Fight, who: int) -> None:
    fighter = fight.fighters[who]
    for place in range(fighter.condition_count - 1, -1, -1):
        borne = fighter.conditions[place]
        if borne.ward == 0 and book.conditions[borne.condition].absorb != FORMULA_ZERO:
            end_condition(book, fight, who, place, Gone.SPENT)
