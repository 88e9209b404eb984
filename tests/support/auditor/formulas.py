"""Works out the formulas of the core rules and the generated games. Dice are left unrolled, for the log to fill in."""

import ast
import math
import operator
import re
from dataclasses import dataclass
from functools import cache

from auditor import sight

_OPERAND = r"(\d+|\([^()]*\))"
_DICE = re.compile(
    rf"{_OPERAND}d(\d+|\([^()]*\)|{{[^{{}}]*}})(?:min(\d+))?(?:max(\d+))?(?:cs>=(\d+)cf<=(\d+))?(?: adv (\d+))?"
)
_LET = re.compile(r"let (\w+) = (\S+) in (.+)")
_OPERATORS = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.floordiv,
    ast.USub: operator.neg,
    ast.Not: operator.not_,
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
}


@dataclass(frozen=True)
class Kind:
    """A kind of die, with its faces in rising order."""

    faces: tuple
    listed: bool
    floor: float = -math.inf
    cap: float = math.inf

    def counts_as(self, face):
        return min(max(face, self.floor), self.cap)

    @property
    def size(self):
        """Which of two dice is the larger."""
        return len(self.faces), not self.listed, self.faces[::-1], self.cap, -self.floor


@dataclass(frozen=True)
class Pool:
    flat: int = 0
    dice: tuple = ()
    advantage: int = 0
    first: tuple = ()  # lots of dice rolled before the others, each with a function from its faces to what it adds

    def __add__(self, other):
        other = other if isinstance(other, Pool) else Pool(other)
        return Pool(
            self.flat + other.flat, self.dice + other.dice, self.advantage + other.advantage, self.first + other.first
        )

    __radd__ = __add__


@cache
def _parse(text):
    text = _DICE.sub(lambda dice: f"dice({', '.join(part or 'None' for part in dice.groups())})", text)
    return ast.parse(text.replace("if(", "choose("), mode="eval").body


def _pool(count, sides, floor, cap, success, failure, advantage):
    listed = isinstance(sides, tuple)
    kind = Kind(sides if listed else tuple(range(1, sides + 1)), listed, floor or -math.inf, cap or math.inf)
    if success is None:
        return Pool(0, (kind,) * count, advantage or 0)
    return Pool(first=(((kind,) * count, lambda faces: sum((face >= success) - (face <= failure) for face in faces)),))


def names(text, word):
    return bool(re.search(rf"\b{word}\b", str(text)))


def evaluate(text, user, target=None, plain=False, source=None, **words):
    """A whole number, or a Pool. With `plain`, conditions modify nothing."""

    def value(node, who):
        match node:
            case ast.Constant(number):
                return number
            case ast.Set(faces):
                return tuple(sorted(value(face, who) for face in faces))
            case ast.Name(name):
                return words[name] if name in words else fact(name, who)
            case ast.Attribute(ast.Name(owner), name):
                return fact(name, source if owner == "source" else target)
            case ast.UnaryOp(op, operand):
                return int(_OPERATORS[type(op)](value(operand, who)))
            case ast.BinOp(left, op, right) | ast.Compare(left, [op], [right]):
                return _OPERATORS[type(op)](value(left, who), value(right, who)) + 0
            case ast.BoolOp(op, parts):
                return int((any if isinstance(op, ast.Or) else all)(value(part, who) for part in parts))
            case ast.Call(ast.Attribute(ast.Name(owner), name), arguments):
                return call(name, arguments, source if owner == "source" else target)
            case ast.Call(ast.Name(name), arguments):
                return call(name, arguments, who)
        raise NotImplementedError(text)

    def call(name, arguments, who):
        if name == "has":
            return who.stacks(arguments[0].id)
        if name == "choose":
            return value(arguments[1 if value(arguments[0], who) else 2], who)
        if name == "ceil":
            return -(-value(arguments[0].left, who) // value(arguments[0].right, who))
        values = [value(argument, who) for argument in arguments]
        if name == "dice":
            return _pool(*values)
        if name in ("allies_within", "enemies_within"):
            return who.count_near(values[0], allies=name == "allies_within")
        if name in ("bonus", "rating"):
            return who.rule(name, plain, stat=values[0])
        return {"min": min, "max": max, "abs": abs}[name](*values)

    def fact(name, who):
        if name == "distance":
            return math.ceil(math.dist(user.spot, target.spot) - 1e-6)
        if name == "cover":
            return sight.cover(target, user)
        return who.fact(name, plain, target if who is user else user)

    if let := _LET.fullmatch(str(text)):

        def body(faces):
            return evaluate(let[3], user, target, plain, source, **words | {let[1]: sum(faces)})

        return Pool(first=((value(_parse(let[2]), user).dice, body),))
    return value(_parse(str(text)), user)
