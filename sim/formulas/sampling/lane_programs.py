"""Turns a folded formula into a program for the compiled roller, if it is one that the roller can do.

The roller works out both branches of an `if` and checks nothing. So it is given only a formula whose dice are known in
advance, and of which no part could divide by zero or pass a limit.
"""

import math
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache, partial, reduce
from itertools import groupby

import numpy as np

from sim.formulas import limits
from sim.formulas.dice import (
    ANY_TOTAL,
    NO_FACES,
    Counting,
    Die,
    IntRange,
    check_advantage,
    check_count,
    counting_of,
    die_of,
    dropped,
    largest_first,
)
from sim.formulas.exact.distribution import Values
from sim.formulas.folding import OPERATORS, has_pool_dice
from sim.formulas.sampling.lane_records import KINDS, OPERATIONS, RAMPS, SIDES, LaneOp, Program
from sim.formulas.syntax.tree import Advantage, Binary, Dice, FormulaError, Group, If, Keep, Let, Node, Number, Variable
from sim.jit.records import Memory, allocate, as_array, view

DiceByKind = Sequence[tuple[Die, int]]
_KEYS = 0xFFFF
_NEVER = 1e-30  # the chance of a run of explosions that the histogram need not hold
_OPS = {
    "+": LaneOp.ADD,
    "-": LaneOp.SUBTRACT,
    "*": LaneOp.MULTIPLY,
    "/": LaneOp.DIVIDE,
    "min": LaneOp.MIN,
    "max": LaneOp.MAX,
    "<": LaneOp.LESS,
    "==": LaneOp.EQUAL,
}


@dataclass(frozen=True)
class LaneProgram:
    """A program for the roller, whose results lie from `low` to `high`. It never changes, so threads can share it."""

    memory: Memory
    low: int
    high: int


@dataclass(frozen=True)
class _Value:
    """A value in the program: the index of the operation that gives it, and bounds on it."""

    index: int
    low: int
    high: int


class _Unsupported(Exception):
    """The formula is not one that the compiled roller can roll."""


@lru_cache(256)
def formula_program(node: Node, pooled: bool) -> LaneProgram | None:
    return _program(pooled, lambda writer: writer.formula(node, {}))


@lru_cache(256)
def pool_program(dice: tuple[tuple[Die, int], ...], advantage: int, pooled: bool) -> LaneProgram | None:
    return _program(pooled, lambda writer: writer.with_advantage(dice, advantage))


def _program(pooled: bool, write: Callable[["_Writer"], _Value]) -> LaneProgram | None:
    writer = _Writer(pooled)
    try:
        result = write(writer)
    except (_Unsupported, FormulaError):  # a fault matters only if a roll reaches it, which the NumPy sampler finds out
        return None
    writer.program.result, writer.program.low = result.index, result.low
    return LaneProgram(writer.memory, result.low, result.high)


class _Writer:
    def __init__(self, pooled: bool) -> None:
        self.pooled, self.memory, self.kinds = pooled, allocate(Program), 0
        self.program = view(Program, self.memory)
        self.constants: dict[int, _Value] = {}

    def add(self, op: LaneOp, ends: Sequence[int], **fields: int) -> _Value:
        index = int(self.program.length)
        if index == OPERATIONS or max(map(abs, ends)) > limits.NUMBER:
            raise _Unsupported
        self.program.length += 1
        for name, value in {"op": op, **fields}.items():
            setattr(self.program.operations[index], name, value)
        return _Value(index, min(ends), max(ends))

    def constant(self, value: int) -> _Value:
        if value not in self.constants:
            self.constants[value] = self.add(LaneOp.CONSTANT, [value], offset=value)
        return self.constants[value]

    def formula(self, node: Node, named: dict[Variable, _Value]) -> _Value:
        match node:
            case Number(value):
                return self.constant(value)
            case Variable() if node in named:
                return named[node]
            case Let(variable, value, body):
                return self.formula(body, named | {variable: self.formula(value, named)})
            case Binary("+" | "-" as sign, Dice() | Keep(Dice()) as dice, Number(value)):
                return self.shifted(self.formula(dice, named), value if sign == "+" else -value)
            case Binary(sign, left, right):
                return self.binary(sign, self.formula(left, named), self.formula(right, named))
            case If():
                tested, span, holds = _as_span(node.condition)
                branches = [self.formula(part, named) for part in (node.then, node.otherwise)]
                return self.choose(self.formula(tested, named), span, *(branches if holds else branches[::-1]))
            case Dice(Number(count), Number(sides)):
                return self.with_advantage([(die_of(node, sides), count)], 0)
            case Keep(Dice(Number(count), Number(sides)) as dice):
                check_count(count)
                return self.pool([(die_of(dice, sides), count)], 0, *dropped(node, count), counting_of(node))
            case Keep(Group(members)):
                return self.group(node, [self.formula(member, named) for member in members])
            case Advantage(roll, Number(amount)):
                added: Counter[Die] = Counter()
                rest = self.set_dice_aside(roll, added, named)
                return self.total([self.with_advantage(list(added.items()), amount), rest])
        raise _Unsupported

    def choose(self, tested: _Value, span: IntRange, within: _Value, otherwise: _Value) -> _Value:
        span, ends = (
            span.within(IntRange(tested.low, tested.high)),
            (within.low, within.high, otherwise.low, otherwise.high),
        )
        run = {"left_from": span.low if len(span) else 0, "left_values": len(span)}
        return self.add(LaneOp.CHOOSE, ends, tested=tested.index, left=within.index, right=otherwise.index, **run)

    def shifted(self, dice: _Value, by: int) -> _Value:
        """Adds a number to dice that nothing else reads. Their pool starts from that number, which saves a pass."""
        operation, low, high = self.program.operations[dice.index], dice.low + by, dice.high + by
        if operation.op != LaneOp.POOL or max(-low, high) > limits.NUMBER:
            return self.binary("+", dice, self.constant(by))
        operation.offset += by
        return _Value(dice.index, low, high)

    def binary(self, sign: str, left: _Value, right: _Value) -> _Value:
        minus = partial(self.binary, "-")
        if sign == "<=" and left.low == left.high:
            return self.binary("<", self.constant(left.low - 1), right)
        if sign == "<=":
            return minus(self.constant(1), self.binary("<", right, left))
        if sign == "!=":
            return minus(self.constant(1), self.binary("==", left, right))
        if sign == "/up":
            return minus(self.constant(0), self.binary("/", minus(self.constant(0), left), right))
        if sign == "abs":
            return self.binary("max", minus(left, right), minus(right, left))
        if sign == "/" and right.low <= 0 <= right.high:
            raise _Unsupported
        ends = [int(OPERATORS[sign](one, other)) for one in (left.low, left.high) for other in (right.low, right.high)]
        return self.add(_OPS[sign], (0, 1) if sign == "==" else ends, left=left.index, right=right.index)

    def total(self, terms: list[_Value]) -> _Value:
        terms = [term for term in terms if term.low or term.high]
        return reduce(partial(self.binary, "+"), terms) if terms else self.constant(0)

    def group(self, node: Keep, members: list[_Value]) -> _Value:
        """Keeps or drops members of a group. One pass of min and max over the members removes each dropped one."""
        lowest, highest = dropped(node, len(members))
        for goes, stays in [("min", "max")] * lowest + [("max", "min")] * highest:
            going = members.pop()
            for place, member in enumerate(members):
                going, members[place] = self.binary(goes, going, member), self.binary(stays, going, member)
        if counting := counting_of(node):
            spans = counting.successes, counting.failures
            one, zero = self.constant(1), self.constant(0)
            counts = (self.total([self.choose(each, span, one, zero) for each in members]) for span in spans)
            return self.binary("-", *counts)
        return self.total(members)

    def set_dice_aside(self, node: Node, dice: Counter[Die], named: dict[Variable, _Value]) -> _Value:
        """Puts the dice that are open to advantage in `dice`, and returns the rest of the formula."""
        if not has_pool_dice(node):
            return self.formula(node, named)
        match node:
            case Dice(Number(count), Number(sides)):
                check_count(count)
                dice[die_of(node, sides)] += count
                return self.constant(0)
            case Binary("+", left, right):
                return self.total([self.set_dice_aside(part, dice, named) for part in (left, right)])
            case Binary("-", left, right):
                return self.binary("-", self.set_dice_aside(left, dice, named), self.formula(right, named))
            case Let(variable, value, body):
                return self.set_dice_aside(body, dice, named | {variable: self.formula(value, named)})
        raise _Unsupported

    def with_advantage(self, dice: DiceByKind, amount: int) -> _Value:
        check_advantage(amount)
        check_count(sum(count for _, count in dice))
        dice = sorted(((die, count) for die, count in dice if count), key=lambda pair: largest_first(pair[0]))
        plain = any(die.plain for die, _ in dice)
        taking = [(die, count) for die, count in dice if amount and die.plain == plain]
        apart = [(die, count) for die, count in dice if not amount or die.plain != plain]
        terms = [self.exploding(*pair) if pair[0].explode else self.pool([pair], 0) for pair in apart]
        if self.pooled and len(taking) == 1:
            (die, count), more = taking[0], abs(amount)
            return self.total([*terms, self.pool([(die, count + more)], 0, max(0, amount), max(0, -amount))])
        return self.total([*terms, self.pool(taking, amount)])

    def pool(
        self, dice: DiceByKind, advantage: int, lowest: int = 0, highest: int = 0, counting: Counting | None = None
    ) -> _Value:
        """Adds the operation for a pool. The roller selects low keys, so to select high dice the keys are reversed."""
        count = sum(number for _, number in dice)
        if (kept := count - lowest - highest) == 0:
            return self.constant(0)
        if any(die.explode or die.sides > SIDES for die, _ in dice):
            raise _Unsupported
        sign = -1 if advantage < 0 or highest > lowest else 1
        lowest, highest = (lowest, highest)[::sign]
        if highest == 0 and kept < lowest:  # then the kept dice are the fewer to hold
            sign, lowest, highest = -sign, 0, lowest
        results = [die.result(die.score(die.final_faces())) for die, _ in dice]
        low, high = int(min(map(min, results))), int(max(map(max, results)))
        origin, bits = low if sign > 0 else high, (len(dice) - 1).bit_length()
        fields = {"first_kind": self.kinds, "dice": count, "kind_bits": bits, "lowest": lowest, "highest": highest}
        for place, ((die, number), each) in enumerate(zip(dice, results, strict=True)):
            self.kind(die, number, (sign * (each - origin) << bits) + place)
        fields |= {"end_kind": self.kinds, "advantage": abs(advantage), "one_at_a_time": self.pooled}
        if counting is None:
            return self.add(LaneOp.POOL, (kept * low, kept * high), offset=kept * origin, sign=sign, **fields)
        for name, span in (("success", counting.successes), ("failure", counting.failures)):
            span = span.within(IntRange(low, high))
            first = sign * ((span.low if sign > 0 else span.high) - origin)
            fields |= {f"{name}_from": first if len(span) else 0, f"{name}_keys": len(span)}
        return self.add(LaneOp.POOL, (-kept, kept), counts=True, sign=1, **fields)

    def exploding(self, die: Die, count: int) -> _Value:
        if die.sides > SIDES or die.held != ANY_TOTAL:
            raise _Unsupported
        chance = die.chance_of(die.explode or NO_FACES)
        if chance == 0:
            return self.pool([(replace(die, explode=None), count)], 0)
        scores, throws = die.score(die.final_faces()), count * math.ceil(math.log(_NEVER) / math.log(chance))
        low, high = min(0, throws * int(scores.min())), max(0, throws * int(scores.max()))
        self.kind(die, count, scores - scores.min())
        self.program.kinds[self.kinds - 1].lowest_score = int(scores.min())
        total = self.add(LaneOp.EXPLODING, (low, high), first_kind=self.kinds - 1)
        return self.binary("max", self.binary("min", total, self.constant(high)), self.constant(low))

    def kind(self, die: Die, count: int, keys: Values) -> None:
        """Adds a kind of die to the program. `keys` has a key for each of the die's final faces."""
        if self.kinds == KINDS or keys.max() >= _KEYS:
            raise _Unsupported
        kind, faces = self.program.kinds[self.kinds], die.final_faces()
        self.kinds += 1
        kind.dice, kind.sides = count, len(faces)
        kind.reroll_from, kind.reroll_sides = _run_of(faces, die.reroll if die.once else None)
        kind.explode_from, kind.explode_sides = _run_of(faces, die.explode)
        if not (die.once or die.explode):  # then one side is as good as another, and in order they need fewer ramps
            keys = np.sort(keys)
        kind.keyed = bool(die.explode) or not np.array_equal(keys, np.arange(len(keys)))
        as_array(kind.keys)[: len(keys)] = keys
        rises = groupby(enumerate(np.diff(keys).tolist()), lambda rise: rise[1])
        ramps = [(slope, [side for side, _ in sides]) for slope, sides in rises if slope]
        kind.ramp_count = len(ramps) if len(ramps) <= RAMPS else 0
        for index, (slope, sides) in enumerate(ramps[: kind.ramp_count]):
            ramp = kind.ramps[index]
            ramp.start, ramp.length, ramp.slope = sides[0], len(sides), slope


def _as_span(condition: Node) -> tuple[Node, IntRange, bool]:
    """A value to test against a span, and whether the condition holds within that span or outside it."""
    match condition:
        case Binary("==" | "!=" as sign, tested, Number(value)):
            return tested, IntRange(value, value), sign == "=="
        case Binary("<" | "<=" as sign, tested, Number(value)):
            return tested, IntRange(ANY_TOTAL.low, value - (sign == "<")), True
        case Binary("<" | "<=" as sign, Number(value), tested):
            return tested, IntRange(value + (sign == "<"), ANY_TOTAL.high), True
    return condition, IntRange(0, 0), False


def _run_of(faces: Values, span: IntRange | None) -> tuple[int, int]:
    """The first side whose face is in the span, and how many are."""
    holds = (span or NO_FACES).holds(faces)
    return int(holds.argmax()), int(holds.sum())
