"""Gives names their meaning and works out whatever is known in advance."""

import operator
from collections.abc import Callable
from dataclasses import replace

from sim.formulas import limits
from sim.formulas.dice import check_advantage, check_count, die_of
from sim.formulas.tree import (
    ONE,
    ZERO,
    Advantage,
    Binary,
    Dice,
    Faces,
    FormulaError,
    Group,
    If,
    Keep,
    Live,
    Name,
    Node,
    Number,
    has_dice,
    walk,
)

_OPERATORS: dict[str, Callable[[int, int], int]] = {
    "+": operator.add,
    "-": operator.sub,
    "*": operator.mul,
    "/": operator.floordiv,
    "/up": lambda left, right: -(-left // right),
    "min": min,
    "max": max,
    "abs": lambda left, right: abs(left - right),
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
}


def fold(node: Node, meaning: Callable[[Name | Live], Node], prune: bool = True) -> Node:
    """Replace each name and live value by its (folded) meaning, and simplify.

    With `prune`, the branch that a constant `if` rules out is not looked at.
    """

    def visit(node: Node) -> Node:
        match node:
            case Name() | Live():
                return meaning(node)
            case Binary("or", left, right):
                return visit(If(left, ONE, Binary("!=", right, ZERO)))
            case Binary("and", left, right):
                return visit(If(left, Binary("!=", right, ZERO), ZERO))
            case Binary(">" | ">=" as sign, left, right):
                return combine(sign.replace(">", "<"), visit(right), visit(left))
            case Binary(sign, left, right):
                return combine(sign, visit(left), visit(right))
            case If(condition, then, otherwise):
                condition = visit(condition)
                if prune and isinstance(condition, Number):
                    return visit(then if condition.value else otherwise)
                return If(condition, visit(then), visit(otherwise))
            case Dice():
                rolled = dice(node)
                return ZERO if rolled.count == ZERO else rolled
            case Keep(pool, steps, successes):
                pool = dice(pool) if isinstance(pool, Dice) else Group(tuple(map(visit, pool.members)))
                return Keep(
                    pool, tuple(replace(step, amount=_count(visit(step.amount))) for step in steps), faces(successes)
                )
            case Advantage(roll, amount):
                return _advantage(visit(roll), visit(amount))
        return node

    def faces(span: Faces | None) -> Faces | None:
        return span and Faces(_without_dice(visit(span.low)), _without_dice(visit(span.high)))

    def dice(node: Dice) -> Dice:
        spans = faces(node.reroll), node.once, faces(node.explode), faces(node.successes)
        return _checked(Dice(visit(node.count), visit(node.sides), node.fate, *spans))

    return visit(node)


def combine(sign: str, left: Node, right: Node) -> Node:
    if sign.startswith("/") and right == ZERO:
        raise FormulaError("it divides by zero. Guard the divisor, as in max(1, …).")
    if isinstance(left, Number) and isinstance(right, Number):
        value = int(_OPERATORS[sign](left.value, right.value))
        if abs(value) > limits.NUMBER:
            raise FormulaError(f"it comes to {value:,}, past the limit of {limits.NUMBER:,}.")
        return Number(value)
    if sign in ("+", "-") and right == ZERO:
        return left
    if sign == "+" and left == ZERO:
        return right
    if sign == "*" and ZERO in (left, right) and not (has_dice(left) or has_dice(right)):
        return ZERO
    return Binary(sign, left, right)


def _without_dice(node: Node) -> Node:
    if has_dice(node):
        raise FormulaError("dice cannot choose the faces or the count of a modifier. Use a number or a name.")
    return node


def _count(node: Node) -> Node:
    if isinstance(node, Number) and node.value < 0:
        raise FormulaError(f"it keeps or drops {node.value} dice. Keep the count from going negative with max(0, …).")
    return _without_dice(node)


def _checked(dice: Dice) -> Dice:
    """Whatever is known to be wrong with the dice is refused now, and the rest when they are rolled."""
    spans = [span for span in (dice.reroll, dice.explode, dice.successes) if span]
    if isinstance(dice.count, Number):
        check_count(dice.count.value)
    if spans:
        _without_dice(dice.sides)
    if isinstance(dice.sides, Number):
        known = not any(isinstance(part, Live | Name) for span in spans for part in walk(span))
        die_of(dice if known else Dice(dice.count, dice.sides), dice.sides.value)
    return dice


def _advantage(roll: Node, amount: Node) -> Node:
    if not has_dice(roll):
        return roll
    roll, own = open_pool(roll)
    if not has_pool_dice(roll):
        raise FormulaError(
            "advantage rolls added dice again, and these are all kept, counted, subtracted or multiplied. "
            "Put it next to the dice, as in 2 * (1d6 adv), or roll twice with max(…, …)."
        )
    amount = combine("+", own, amount)
    if isinstance(amount, Number):
        check_advantage(amount.value)
    return roll if amount == ZERO else Advantage(roll, amount)


def has_pool_dice(node: Node) -> bool:
    """Whether any dice are simply added, and so open to advantage."""
    match node:
        case Binary("+", left, right) | If(_, left, right):
            return has_pool_dice(left) or has_pool_dice(right)
        case Binary("-", left, _):
            return has_pool_dice(left)
    return isinstance(node, Dice) and not node.successes


def open_pool(node: Node) -> tuple[Node, Node]:
    """Ready a roll for more advantage, and return it with the advantage that its pool has already.

    The pool is the added dice. Failing any, it is the dice that last got advantage, so that the amounts cancel.
    """
    if has_pool_dice(node):
        return node, ZERO
    match node:
        case Advantage(roll, amount):
            return roll, amount
        case Binary("+" | "-" as sign, left, right):
            opened, amount = open_pool(right)
            if sign == "+" and amount != ZERO:
                return Binary(sign, left, opened), amount
            opened, amount = open_pool(left)
            return Binary(sign, opened, right), amount
    return node, ZERO


def takes_advantage(node: Node) -> bool:
    return has_pool_dice(open_pool(node)[0])


def with_advantage(roll: Node, amount: int) -> Node:
    """For a folded roll. As in a fight, it does nothing to one that has no dice open to it."""
    return fold(Advantage(roll, Number(amount)), lambda name: name) if amount and takes_advantage(roll) else roll


def as_plain_roll(node: Node) -> tuple[int, int, int] | None:
    """(N, S, c) if the formula is just NdS + c."""
    match node:
        case Number(value):
            return 0, 0, value
        case Dice(Number(count), Number(sides), False, None, _, None, None):
            return count, sides, 0
        case Binary("+" | "-" as sign, left, right):
            first, second = as_plain_roll(left), as_plain_roll(right)
            if first is None or second is None:
                return None
            if not second[0]:
                return first[0], first[1], first[2] + (second[2] if sign == "+" else -second[2])
            if sign == "+" and (not first[0] or first[1] == second[1]):
                return first[0] + second[0], second[1], first[2] + second[2]
    return None
