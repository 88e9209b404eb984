"""Odds by following the rules of the dice to the letter, over every roll, in fractions."""

import operator
from collections import defaultdict
from fractions import Fraction
from itertools import product

from sim.formulas.syntax.tree import Advantage, Binary, Dice, Group, If, Keep, Let, Number, with_parts

EXPLOSIONS = 26
SIGNS = {"+": operator.add, "-": operator.sub, "*": operator.mul, "/": operator.floordiv, "min": min, "max": max}
SIGNS |= {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne}
SIGNS |= {"/up": lambda a, b: -(-a // b), "abs": lambda a, b: abs(a - b)}


def then(odds, step):
    """The odds after `step`, which gives odds of its own for each outcome."""
    after = defaultdict(Fraction)
    for outcome, chance in odds.items():
        for result, more in step(outcome).items():
            after[result] += chance * more
    return after


def mapped(odds, change):
    return then(odds, lambda outcome: {change(outcome): 1})


def together(each):
    return {
        tuple(outcome for outcome, _ in rolls): Fraction(1) * _product(chance for _, chance in rolls)
        for rolls in product(*(odds.items() for odds in each))
    }


def _product(numbers):
    total = 1
    for number in numbers:
        total *= number
    return total


def _number(node):
    (value,) = odds_of(node)
    return value


def _in(faces, face):
    return faces is not None and _number(faces.low) <= face <= _number(faces.high)


def _counted(node, face):
    return _in(node.successes, face) - _in(node.failures, face)


def _held(dice, value):
    value = max(value, _number(dice.floor)) if dice.floor else value
    return min(value, _number(dice.cap)) if dice.cap else value


def _even(faces):
    return {face: Fraction(faces.count(face), len(faces)) for face in faces}


def _bodies(node, pooled):
    """The odds of each body of a `let`, with the roll written in."""

    def written(part, value):
        return Number(value) if part == node.variable else with_parts(part, lambda inner: written(inner, value))

    return mapped(odds_of(node.value, pooled), lambda value: written(node.body, value))


def one_die(dice, sides):
    faces = [face.value for face in dice.listed] or (range(-1, 2) if dice.fate else range(1, sides + 1))
    throw = fresh = _even(faces)
    if dice.once:
        throw = then(fresh, lambda face: fresh if _in(dice.reroll, face) else {face: 1})
    elif dice.reroll:
        kept = [face for face in faces if not _in(dice.reroll, face)]
        throw = _even(kept)
    score = (lambda face: _counted(dice, _held(dice, face))) if dice.successes else (lambda face: face)
    total = mapped(throw, score)
    for _ in range(EXPLOSIONS if dice.explode else 0):
        total = then(
            throw,
            lambda face, rest=total: mapped(
                rest if _in(dice.explode, face) else {0: 1}, lambda more: score(face) + more
            ),
        )
    return total if dice.successes else mapped(total, lambda value: _held(dice, value))


def pools(node, pooled):
    """The odds of each (dice, rest): the added dice, unrolled, and the value of everything else."""
    match node:
        case Dice(count, sides) if not node.successes:
            return mapped(together([odds_of(count), odds_of(sides)]), lambda way: (((node, way[1]),) * way[0], 0))
        case Binary("+", left, right):
            return mapped(
                together([pools(left, pooled), pools(right, pooled)]),
                lambda two: (two[0][0] + two[1][0], two[0][1] + two[1][1]),
            )
        case Binary("-", left, right):
            return mapped(
                together([pools(left, pooled), odds_of(right, pooled)]), lambda two: (two[0][0], two[0][1] - two[1])
            )
        case If(condition, yes, no):
            return then(odds_of(condition, pooled), lambda test: pools(yes if test else no, pooled))
        case Let():
            return then(_bodies(node, pooled), lambda body: pools(body, pooled))
    return mapped(odds_of(node, pooled), lambda value: ((), value))


def _size(dice, sides):
    """More sides, then numbered sides, then higher faces from the top down, then a wider range."""
    faces = sorted((face.value for face in dice.listed), reverse=True)
    return sides, not faces, faces, not dice.fate, _held(dice, 10**9), -_held(dice, -(10**9))


def with_advantage(dice, amount, pooled):
    sign, rolls = (1 if amount > 0 else -1), [one_die(*die) for die in dice]
    open_to_it = [place for place, (die, _) in enumerate(dice) if not (die.reroll or die.explode)] or range(len(dice))
    open_to_it = sorted(open_to_it, key=lambda place: _size(*dice[place]), reverse=True)

    def again(faces, count):
        picked = sorted(open_to_it, key=lambda place: sign * faces[place])[:count]
        seconds = together([rolls[place] if place in picked else {face: 1} for place, face in enumerate(faces)])
        return mapped(
            seconds, lambda second: tuple(sign * max(sign * a, sign * b) for a, b in zip(faces, second, strict=True))
        )

    odds, left = together(rolls), abs(amount) if dice else 0
    while left:
        count = 1 if pooled else min(left, len(open_to_it))
        odds, left = then(odds, lambda faces, count=count: again(faces, count)), left - count
    return mapped(odds, sum)


def kept(node, faces):
    faces = sorted(faces)
    for step in node.steps:
        amount = min(_number(step.amount), len(faces))
        low, high = (
            (faces[: len(faces) - amount], faces[len(faces) - amount :])
            if step.highest
            else (faces[:amount], faces[amount:])
        )
        faces = high if step.keeps == step.highest else low
    return sum(_counted(node, face) for face in faces) if node.successes else sum(faces)


def odds_of(node, pooled=False):
    def each_die(dice):
        ways = together([odds_of(dice.count), odds_of(dice.sides)])
        return then(ways, lambda way: together([one_die(dice, way[1])] * way[0]))

    match node:
        case Number(value):
            return {value: Fraction(1)}
        case Binary(sign, left, right):
            return mapped(together([odds_of(left, pooled), odds_of(right, pooled)]), lambda two: int(SIGNS[sign](*two)))
        case If(condition, yes, no):
            return then(odds_of(condition, pooled), lambda test: odds_of(yes if test else no, pooled))
        case Let():
            return then(_bodies(node, pooled), lambda body: odds_of(body, pooled))
        case Dice():
            return mapped(each_die(node), sum)
        case Keep(pool):
            rolls = (
                together([odds_of(member, pooled) for member in pool.members])
                if isinstance(pool, Group)
                else each_die(pool)
            )
            return mapped(rolls, lambda faces: kept(node, faces))
        case Advantage(roll, amount):
            ways = together([pools(roll, pooled), odds_of(amount)])
            return then(
                ways, lambda way: mapped(with_advantage(way[0][0], way[1], pooled), lambda total: total + way[0][1])
            )
