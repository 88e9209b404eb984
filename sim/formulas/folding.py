"""Folds a formula: replaces its names by their meanings, and does the arithmetic that is known in advance.

For example, `1d8 + bonus(strength)` folds to `1d8 + 2`. This module also decides which dice take advantage.
"""

import operator
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from sim.formulas import limits
from sim.formulas.dice import check_advantage, check_count, check_kept, die_of, number
from sim.formulas.syntax.tree import (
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
    Let,
    Live,
    Name,
    Node,
    Number,
    Variable,
    has_dice,
    walk,
    with_parts,
)

OPERATORS: dict[str, Callable[[int, int], int]] = {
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
            case Keep(pool, steps, successes, failures):
                pool = dice(pool) if isinstance(pool, Dice) else Group(tuple(map(visit, pool.members)))
                steps = tuple(replace(step, amount=_count(visit(step.amount))) for step in steps)
                return Keep(pool, steps, faces(successes), faces(failures))
            case Advantage(roll, amount):
                return give_advantage(visit(roll), visit(amount))
            case Let(variable, value, body):
                value = visit(value)
                if isinstance(value, Number):
                    return visit(_written_out(body, variable, value))
                return Let(variable, value, visit(body))
        return node

    def faces(span: Faces | None) -> Faces | None:
        return span and Faces(_without_dice(visit(span.low)), _without_dice(visit(span.high)))

    def dice(node: Dice) -> Dice:
        spans = faces(node.reroll), node.once, faces(node.explode), faces(node.successes), faces(node.failures)
        floor, cap = (limit and _without_dice(visit(limit)) for limit in (node.floor, node.cap))
        listed = tuple(sorted((_own_face(visit(face)) for face in node.listed), key=number))
        return _checked(Dice(visit(node.count), visit(node.sides), node.fate, *spans, floor, cap, listed))

    return visit(node)


def _written_out(node: Any, variable: Variable, value: Number) -> Any:
    if isinstance(node, Let) and node.variable == variable:  # a rule within itself, as in bonus(bonus(mind))
        return replace(node, value=_written_out(node.value, variable, value))
    return value if node == variable else with_parts(node, lambda part: _written_out(part, variable, value))


def given_value(node: Node, variable: Variable, value: int) -> Node:
    """Substitutes one value of a variable into a folded formula, and does the arithmetic.

    Unlike `fold` it raises no error, since the roll may never reach the fault, and advantage stays on the same dice.
    """

    def visit(node: Any) -> Any:
        match node:
            case Variable():
                return Number(value) if node == variable else node
            case Binary(sign, left, right):
                left, right = visit(left), visit(right)
                if isinstance(left, Number) and isinstance(right, Number) and not (sign[0] == "/" and right == ZERO):
                    return Number(int(OPERATORS[sign](left.value, right.value)))
                return Binary(sign, left, right)
            case If(condition, then, otherwise):
                condition = visit(condition)
                if isinstance(condition, Number):
                    return visit(then if condition.value else otherwise)
                return If(condition, visit(then), visit(otherwise))
            case Let(inner, rolled, body):
                rolled, body = visit(rolled), body if inner == variable else visit(body)
                return (
                    given_value(body, inner, rolled.value) if isinstance(rolled, Number) else Let(inner, rolled, body)
                )
        return with_parts(node, visit)

    found: Node = visit(node)
    return found


def combine(sign: str, left: Node, right: Node) -> Node:
    if sign.startswith("/") and right == ZERO:
        raise FormulaError("it divides by zero. Guard the divisor, as in max(1, …).")
    if isinstance(left, Number) and isinstance(right, Number):
        value = int(OPERATORS[sign](left.value, right.value))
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
        raise FormulaError(
            "dice cannot choose the faces or the count of a modifier. "
            "Use a number, or name the roll first, as in: let n = 1d4 in 6d6kh(n)"
        )
    return node


def _count(node: Node) -> Node:
    if isinstance(node, Number):
        check_kept(node.value)
    return _without_dice(node)


def _own_face(node: Node) -> Node:
    if not isinstance(node, Number):
        raise FormulaError(
            "a die's own faces must be numbers or constants, as in 3d{0,0,1,2}. "
            "For a face that changes, name the roll: let roll = 1d6 in if(roll == 6, level, roll)"
        )
    if abs(node.value) > limits.SIDES:
        raise FormulaError(f"a face of {node.value:,} is past the limit of {limits.SIDES:,} either side of 0.")
    return node


def _checked(dice: Dice) -> Dice:
    """Raises FormulaError for faults that are already certain. Others are found when the dice are rolled."""
    spans = [span for span in (dice.reroll, dice.explode, dice.successes, dice.failures, dice.floor, dice.cap) if span]
    if isinstance(dice.count, Number):
        check_count(dice.count.value)
    if spans:
        _without_dice(dice.sides)
    if isinstance(dice.sides, Number):
        known = not any(isinstance(part, Live | Name | Variable) for span in spans for part in walk(span))
        die_of(dice if known else Dice(dice.count, dice.sides), dice.sides.value)
    return dice


def give_advantage(roll: Node, amount: Node) -> Node:
    if not has_dice(roll):
        return roll
    if goes_into_let(roll):
        return into_let(roll, lambda part: give_advantage(part, amount))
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
        case Binary("-", left, _) | Let(_, _, left):
            return has_pool_dice(left)
    return isinstance(node, Dice) and not node.successes


def open_pool(node: Node) -> tuple[Node, Node]:
    """Takes a roll's advantage off so that more can be added. Returns the roll, and the advantage that it had.

    The pool is the dice that are simply added. If there are none, it is the dice that last got advantage, so `2d6 adv
    dis` cancels out.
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
    return _has_pool(node) or goes_into_let(node)


def _has_pool(node: Node) -> bool:
    return has_pool_dice(open_pool(node)[0])


def goes_into_let(node: Node) -> bool:
    """Whether advantage on the formula belongs inside a `let`, and not to one pool of all its added dice.

    It belongs to the named roll if that is added to the result, as in `let r = 1d20 in if(r == 1, 0, r + 5)`, and no
    dice are added outside the `let`. It also goes inside to cancel against advantage that the body has already.
    """
    match node:
        case Let(_, _, body):
            return _adds_its_roll(node) or goes_into_let(body) or open_pool(body)[1] != ZERO
        case If(_, then, otherwise):
            return goes_into_let(then) or goes_into_let(otherwise)
        case Binary("+" | "-" as sign, _, right):
            return _goes_left(node) or (sign == "+" and goes_into_let(right) and not _has_pool(node.left))
    return False


def into_let(node: Node, give: Callable[[Node], Node]) -> Node:
    """For a formula that `goes_into_let`: applies `give` to the part under it that takes the advantage."""
    match node:
        case Let(_, value, body):
            return replace(node, value=give(value)) if _adds_its_roll(node) else replace(node, body=give(body))
        case If(condition, then, otherwise):
            return If(condition, *(give(part) if takes_advantage(part) else part for part in (then, otherwise)))
        case Binary(sign, left, right):
            return Binary(sign, give(left), right) if _goes_left(node) else Binary(sign, left, give(right))
    return node


def _goes_left(node: Binary) -> bool:
    return goes_into_let(node.left) and (node.operator == "-" or not _has_pool(node.right))


def _adds_its_roll(node: Let) -> bool:
    return node.variable in _added_variables(node.body) and takes_advantage(node.value)


def _added_variables(node: Node) -> set[Variable]:
    match node:
        case Variable():
            return {node}
        case Binary("+", left, right) | If(_, left, right):
            return _added_variables(left) | _added_variables(right)
        case Binary("-", left, _) | Advantage(left, _):
            return _added_variables(left)
        case Let(variable, value, body):
            added = _added_variables(body)
            return added | _added_variables(value) if variable in added else added
    return set()


def with_advantage(roll: Node, amount: int) -> Node:
    """Gives a folded roll advantage. As in a fight, this does nothing if none of its dice can take it."""
    return fold(Advantage(roll, Number(amount)), lambda name: name) if amount and takes_advantage(roll) else roll


def as_plain_roll(node: Node) -> tuple[int, int, int] | None:
    """(N, S, c) if the formula is just NdS + c."""
    match node:
        case Number(value):
            return 0, 0, value
        case Dice(Number(count), Number(sides)) if node.ordinary:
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
