"""Gives names their meaning and works out whatever is known in advance."""

import operator
from collections.abc import Callable

from sim.formulas import limits
from sim.formulas.tree import ZERO, Advantage, Binary, Dice, FormulaError, If, Live, Name, Node, Number, has_dice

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
            case Binary(sign, left, right):
                return combine(sign, visit(left), visit(right))
            case If(condition, then, otherwise):
                condition = visit(condition)
                if prune and isinstance(condition, Number):
                    return visit(then if condition.value else otherwise)
                return If(condition, visit(then), visit(otherwise))
            case Dice(count, sides):
                return _dice(visit(count), visit(sides))
            case Advantage(roll, amount):
                return _advantage(visit(roll), visit(amount))
        return node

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
    if sign == "*" and ZERO in (left, right):
        return ZERO
    return Binary(sign, left, right)


def _dice(count: Node, sides: Node) -> Node:
    if isinstance(count, Number) and count.value < 0:
        raise FormulaError(f"it rolls {count.value} dice. Keep the count from going negative with max(0, …).")
    if isinstance(count, Number) and count.value > limits.DICE:
        raise FormulaError(f"it rolls {count.value:,} dice, past the limit of {limits.DICE:,}.")
    if isinstance(sides, Number) and not 1 <= sides.value <= limits.SIDES:
        raise FormulaError(f"a die cannot have {sides.value:,} sides. Use 1 to {limits.SIDES:,}.")
    return ZERO if count == ZERO else Dice(count, sides)


def _advantage(roll: Node, amount: Node) -> Node:
    if isinstance(amount, Number) and abs(amount.value) > limits.ADVANTAGE:
        raise FormulaError(f"advantage of {amount.value:,} is past the limit of {limits.ADVANTAGE}.")
    if not has_dice(roll):
        return roll
    roll, own = open_pool(roll)
    amount = combine("+", own, amount)
    return roll if amount == ZERO else Advantage(roll, amount)


def has_plain_dice(node: Node) -> bool:
    """Whether any dice are simply added, and so open to advantage."""
    match node:
        case Binary("+", left, right) | If(_, left, right):
            return has_plain_dice(left) or has_plain_dice(right)
        case Binary("-", left, _):
            return has_plain_dice(left)
    return isinstance(node, Dice)


def open_pool(node: Node) -> tuple[Node, Node]:
    """Ready a roll for more advantage, and return it with the advantage that its pool has already.

    The pool is the plain dice. Failing any, it is the dice that last got advantage, so that the amounts cancel.
    """
    if has_plain_dice(node):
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


def as_plain_roll(node: Node) -> tuple[int, int, int] | None:
    """(N, S, c) if the formula is just NdS + c."""
    match node:
        case Number(value):
            return 0, 0, value
        case Dice(Number(count), Number(sides)):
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
