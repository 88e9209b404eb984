"""Quick estimates of rolls. A roll is taken as even between its mean less and plus a half-width."""

import math

import numpy as np

from sim.engine.dice.evaluator import gather, roll, simplest, total_modifier, value
from sim.engine.dice.formula_cache import look_up
from sim.engine.effects.checks import advantage_against, on_saves
from sim.engine.state.book import FORMULA_ONE, UNLIMITED, Book
from sim.engine.state.codes import Channel, ClashTie, Given, Purpose
from sim.engine.state.fight import Fight
from sim.jit.decorators import compiled, inlined, seldom

MEDIAN = 0.5
_TRIALS = 32


@inlined
def estimate(book: Book, fight: Fight, formula: int, user: int, target: int) -> tuple[float, float]:
    if not book.formulas[formula].measured:
        formula = simplest(book, fight, formula, user, target)
    if book.formulas[formula].measured:
        return book.formulas[formula].centre, book.formulas[formula].half_width
    return _recall(book, fight, formula, user, target)


@compiled
def _recall(book: Book, fight: Fight, formula: int, user: int, target: int) -> tuple[float, float]:
    if not book.formulas[formula].cacheable:
        return _probe(book, fight, formula, user, target)
    if not book.formulas[formula].rolls:
        return float(value(book, fight, formula, user, target)), 0.0
    cached, found = look_up(book, fight, formula, user, target)
    if not found:
        cached.centre, cached.half_width = _probe(book, fight, formula, user, target)
    return cached.centre, cached.half_width


@compiled
def _probe(book: Book, fight: Fight, formula: int, user: int, target: int) -> tuple[float, float]:
    if book.formulas[formula].complex_dice:
        return _try_out(book, fight, formula, user, target)
    start, fight.pool_advantage, squares = fight.pool_size, 0, 0
    mean = float(gather(book, fight, formula, user, target, user, Purpose.OTHER))
    for place in range(start, fight.pool_size):
        mean, squares = mean + (fight.sides[place] + 1) / 2, squares + fight.sides[place] * fight.sides[place]
    fight.pool_size, half = start, math.sqrt(squares) / 2
    return with_advantage(mean, half, fight.pool_advantage), half


@compiled
def _try_out(book: Book, fight: Fight, formula: int, user: int, target: int) -> tuple[float, float]:
    total = squares = 0.0
    guess, fight.guess = fight.guess, np.uint64(0)
    for trial in range(_TRIALS):
        fight.quantile = (trial + 0.5) / _TRIALS
        result = roll(book, fight, formula, user, target, user, Purpose.OTHER, 0)
        total, squares = total + result / _TRIALS, squares + result * result / _TRIALS
    # Later estimates must not depend on whether this one was remembered.
    fight.quantile, fight.guess = MEDIAN, guess
    return total, math.sqrt(3 * max(0.0, squares - total * total))


@inlined
def average(book: Book, fight: Fight, formula: int, user: int, target: int) -> float:
    if book.formulas[formula].fixed:
        return book.formulas[formula].plus
    return _average(book, fight, formula, user, target)


@compiled
def _average(book: Book, fight: Fight, formula: int, user: int, target: int) -> float:
    return estimate(book, fight, formula, user, target)[0]


@inlined
def with_advantage(mean: float, half: float, advantage: float) -> float:
    return mean if advantage == 0 else mean + half * advantage / (abs(advantage) + 2)


@inlined
def chance_to_reach(mean: float, half: float, needed: float) -> float:
    if half == 0:
        return 1.0 if mean >= needed else 0.0
    return max(0.0, min(1.0, (mean + half - needed + 0.5) / (2 * half)))


@inlined
def at_least(mean: float, half: float, floor: float) -> float:
    """The mean of a roll that never counts for less than `floor`."""
    if mean - half >= floor:
        return mean
    top = mean + half - floor
    return floor if top <= 0 else floor + top * top / (4 * half)


@compiled
def check_odds(
    book: Book, fight: Fight, user: int, target: int, formula: int, against: int, advantage: float, clash: bool
) -> tuple[float, float, float]:
    """The chance of success, and the best and worst margins."""
    mean, half = estimate(book, fight, formula, user, target)
    needed, other_half = estimate(book, fight, against, user, target)
    advantage += advantage_against(book, fight, user, target)
    mean += total_modifier(book, fight, user, Channel.CHECK, user)
    if clash:
        needed = with_advantage(
            needed, other_half, total_modifier(book, fight, target, Channel.CHECK_ADVANTAGE, target)
        )
        needed += total_modifier(book, fight, target, Channel.CHECK, target)
        needed += 1.0 if book.rules.clash_tie == ClashTie.FAILS else 0.5 * (book.rules.clash_tie == ClashTie.REROLL)
    return _odds(mean, half, needed, other_half, advantage)


@seldom
def save_odds(
    book: Book, fight: Fight, user: int, who: int, formula: int, against: int, advantage: float
) -> tuple[float, float, float]:
    mean, half = estimate(book, fight, formula, user, who)
    needed, other_half = estimate(book, fight, against, user, who)
    more, bonus = on_saves(book, fight, who)
    return _odds(mean + bonus, half, needed, other_half, advantage + more)


@inlined
def _odds(mean: float, half: float, needed: float, other_half: float, advantage: float) -> tuple[float, float, float]:
    if other_half > 0:
        half = 0.85 * math.sqrt(half * half + other_half * other_half)
    chance = chance_to_reach(mean, half, needed)
    once = 1 - chance if advantage > 0 else chance
    always = once
    for _ in range(min(8, int(abs(advantage)))):
        always *= once
    return 1 - always if advantage > 0 else always, mean + half - needed, mean - half - needed


@inlined
def chance_that(book: Book, fight: Fight, formula: int, user: int, target: int, margin: float) -> float:
    """How likely an effect's `if` is to hold, given the widest margin that its list can have."""
    return 1.0 if formula == FORMULA_ONE else _chance_that(book, fight, formula, user, target, margin)


@compiled
def _chance_that(book: Book, fight: Fight, formula: int, user: int, target: int, margin: float) -> float:
    formula = simplest(book, fight, formula, user, target)
    if book.formulas[formula].fixed:
        return 1.0 * (book.formulas[formula].plus != 0)
    least = book.formulas[formula].least_margin
    if least != UNLIMITED and margin > 0:
        return max(0.0, min(1.0, (margin + 0.5 - least) / (margin + 0.5)))
    samples = 20 if book.formulas[formula].rolls else 4 if book.formulas[formula].reads_margin else 1
    held = 0
    for sample in range(samples):
        fight.quantile = (sample + 0.5) / samples
        fight.given[Given.MARGIN] = math.floor(margin * fight.quantile)
        held += roll(book, fight, formula, user, target, user, Purpose.OTHER, 0) != 0
    fight.quantile = MEDIAN
    return held / samples
