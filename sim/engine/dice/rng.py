"""Random streams, and pools of dice with advantage.

A stream is keyed by the seed, the fight, the turn, the fighter and the purpose. So any fight can be
replayed alone, and two versions of a game roll the same dice wherever they do the same thing.
"""

import numpy as np

from sim.engine.dice.instructions import Trait
from sim.engine.state.book import Book
from sim.engine.state.codes import NOBODY, NOTHING, Fault, Log
from sim.engine.state.events import fail, log
from sim.engine.state.fight import Fight
from sim.formulas.limits import ADVANTAGE, DICE
from sim.jit.decorators import compiled, inlined, seldom
from sim.jit.records import Word, either, rarely

# SplitMix64
STEP = np.uint64(0x9E3779B97F4A7C15)
_FIRST, _SECOND = np.uint64(0xBF58476D1CE4E5B9), np.uint64(0x94D049BB133111EB)
_LOW_HALF = 0xFFFFFFFF
_MOST_THROWS = 100_000  # of one die


@inlined
def mix(word: Word) -> Word:
    word = (word ^ (word >> np.uint64(30))) * _FIRST
    word = (word ^ (word >> np.uint64(27))) * _SECOND
    return word ^ (word >> np.uint64(31))


@inlined
def draw(book: Book, fight: Fight, who: int, purpose: int) -> Word:
    stream = fight.fighters[who].streams[purpose]
    fresh, used = fight.turn_key + book.entrants[who].keys[purpose], stream.state
    stream.state = either(stream.turn == fight.turn_key, used, fresh) + STEP
    stream.turn = fight.turn_key
    return mix(stream.state)


@inlined
def below(book: Book, fight: Fight, who: int, purpose: int, count: int) -> int:
    """A uniform random number from 0 to count - 1, by Lemire's multiply-and-reject method."""
    while True:
        product = int(np.int64(draw(book, fight, who, purpose) >> np.uint64(32))) * count
        low = product & _LOW_HALF
        if not rarely(low < count) or low >= (_LOW_HALF + 1) % count:
            return product >> 32


@inlined
def add_dice(fight: Fight, count: int, sides: int) -> None:
    fight.last_added = fight.pool_size
    if fight.pool_size + count > DICE:
        fail(fight, Fault.TOO_MANY_DICE, fight.formula)
        return
    for place in range(fight.pool_size, fight.pool_size + count):
        fight.sides[place] = sides
    fight.pool_size += count


@compiled
def throw(book: Book, fight: Fight, who: int, purpose: int, place: int) -> int:
    """Rolls one die of the pool with its rerolls and explosions, and returns its total or its successes."""
    sides, traits = fight.sides[place], fight.styles[place].traits
    if sides > 0:
        return 1 + below(book, fight, who, purpose, sides)
    total, rerolled, listed = 0, False, traits[Trait.LISTED]
    if listed != 0:
        log(fight, Log.OWN_FACES, who, NOBODY, NOTHING, listed, -sides, 0)
    for _ in range(_MOST_THROWS):
        side = below(book, fight, who, purpose, -sides)
        face = traits[Trait.LOW] + side if listed == 0 else book.code[listed + side].operand
        rerolled = traits[Trait.REROLL] <= face <= traits[Trait.REROLL_TO] and not (rerolled and traits[Trait.ONCE])
        log(fight, Log.THROW, who, NOBODY, NOTHING, face, rerolled, traits[Trait.LOW])
        if rerolled:
            continue
        if traits[Trait.COUNTS]:
            shown = _clamped(fight, who, place, face)
            total += int(traits[Trait.COUNT] <= shown <= traits[Trait.COUNT_TO])
            total -= int(traits[Trait.FAIL] <= shown <= traits[Trait.FAIL_TO])
        else:
            total += face
        if not traits[Trait.EXPLODE] <= face <= traits[Trait.EXPLODE_TO]:
            return total if traits[Trait.COUNTS] else _clamped(fight, who, place, total)
    fail(fight, Fault.ENDLESS_DIE, fight.formula)
    return 0


@inlined
def _clamped(fight: Fight, who: int, place: int, rolled: int) -> int:
    traits = fight.styles[place].traits
    counted = min(max(rolled, traits[Trait.FLOOR]), traits[Trait.CAP])
    if counted != rolled:
        log(fight, Log.CLAMP, who, NOBODY, NOTHING, counted, rolled, 0)
    return counted


@inlined
def roll_pool(book: Book, fight: Fight, who: int, purpose: int, start: int, advantage: int, nested: bool) -> int:
    """Roll the dice added since the pool had `start` of them, and take them out of it."""
    end = fight.pool_size
    fight.pool_size = start
    total = 0
    for place in range(start, end):
        sides = fight.sides[place]
        if rarely(sides < 0):
            face = throw(book, fight, who, purpose, place)
        else:
            face = 1 + below(book, fight, who, purpose, sides)
        fight.faces[place] = face
        total += face
        log(fight, Log.DIE, who, NOBODY, NOTHING, face, abs(sides), nested)
    if rarely(advantage != 0) and end > start:
        total += _reroll(book, fight, who, purpose, start, end, advantage)
    fight.natural += total
    return total


@compiled
def _reroll(book: Book, fight: Fight, who: int, purpose: int, start: int, end: int, advantage: int) -> int:
    """Apply advantage to rolled dice, and return what it adds."""
    if abs(advantage) > ADVANTAGE:
        fail(fight, Fault.TOO_MUCH_ADVANTAGE, fight.formula)
        return 0
    sign = 1 if advantage > 0 else -1
    plain = 0
    for place in range(start, end):
        plain += _is_plain(fight, place)
    # Dice that reroll or explode take advantage only when there are no plain ones.
    dice_in_a_pass = 1 if book.rules.pooled_advantage else plain if plain > 0 else end - start
    gain = 0
    for done in range(abs(advantage)):
        if done % dice_in_a_pass == 0:
            for place in range(start, end):
                fight.rerolled[place] = plain > 0 and not _is_plain(fight, place)
        worst = _worst_die(book, fight, start, end, sign)
        fight.rerolled[worst] = True
        face = throw(book, fight, who, purpose, worst)
        if sign * face > sign * fight.faces[worst]:
            gain += face - fight.faces[worst]
            fight.faces[worst] = face
        log(fight, Log.REROLL, who, NOBODY, NOTHING, face, end - worst, fight.faces[worst])
    return gain


@inlined
def _is_plain(fight: Fight, place: int) -> bool:
    return fight.sides[place] > 0 or fight.styles[place].traits[Trait.PLAIN] == 1


@inlined
def _is_larger(book: Book, fight: Fight, one: int, other: int) -> bool:
    sides, other_sides = fight.sides[one], fight.sides[other]
    if abs(sides) != abs(other_sides) or sides > 0 or other_sides > 0:
        return abs(sides) + (sides > 0) / 2 > abs(other_sides) + (other_sides > 0) / 2
    return _has_larger_style(book, fight, one, other)


@seldom
def _has_larger_style(book: Book, fight: Fight, one: int, other: int) -> bool:
    """Orders two dice with the same number of sides, as `largest_first` in `formulas/dice.py` does."""
    traits, others = fight.styles[one].traits, fight.styles[other].traits
    listed, other_listed = traits[Trait.LISTED], others[Trait.LISTED]
    if (listed == 0) != (other_listed == 0):
        return listed == 0
    for side in range(-fight.sides[one] - 1 if listed != other_listed else -1, -1, -1):
        if book.code[listed + side].operand != book.code[other_listed + side].operand:
            return book.code[listed + side].operand > book.code[other_listed + side].operand
    for trait in range(Trait.FLOOR):
        if traits[trait] != others[trait]:
            return traits[trait] > others[trait]
    return traits[Trait.FLOOR] < others[Trait.FLOOR]


@inlined
def _worst_die(book: Book, fight: Fight, start: int, end: int, sign: int) -> int:
    """The lowest die not yet rerolled in this pass, or for disadvantage the highest. The larger die breaks a tie."""
    worst = NOTHING
    for place in range(start, end):
        if fight.rerolled[place]:
            continue
        lead = 1 if worst == NOTHING else sign * (fight.faces[worst] - fight.faces[place])
        if lead > 0 or (lead == 0 and _is_larger(book, fight, place, worst)):
            worst = place
    return worst
