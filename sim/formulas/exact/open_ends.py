"""The lowest and the highest result of a folded formula, however unlikely they are.

Exact odds leave off the far tail of an exploding die, and a chance can be too small for a float. So the ends are worked
out here, apart from the chances. An end without limit is a whole number far past `limits.NUMBER`.
"""

from bisect import bisect_left
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import cache, partial
from itertools import pairwise

import numpy as np

from sim.formulas import limits
from sim.formulas.dice import ANY_TOTAL, Counting, Die, counting_of, die_of, dropped
from sim.formulas.exact.distribution import Budget, Distribution, OutOfReach
from sim.formulas.folding import OPERATORS, given_value
from sim.formulas.syntax.tree import (
    ZERO,
    Advantage,
    Binary,
    Dice,
    FormulaError,
    Group,
    If,
    Keep,
    Let,
    Node,
    Number,
    free_variables,
    walk,
)

Ends = tuple[int, int]
_FAR = 10**60  # stands for no limit
_LIKELY = 1e-12  # no result has been cut off between two results that are at least this likely
_STEP = 10_000  # handling one part of a formula in Python, in multiplications


def open_ends(node: Node) -> tuple[bool, bool]:
    """Whether a formula is unbounded below and above. Use this when its exact distribution is not available."""
    try:
        return Bounds(Budget()).open_ends(node)
    except (OutOfReach, FormulaError):
        return True, True


class Bounds:
    """Finds the extremes of a formula's parts.

    `solve` gives a part's exact distribution. Without it, a part is assumed to take every value between its extremes.
    """

    def __init__(self, budget: Budget, solve: Callable[[Node], Distribution] | None = None) -> None:
        self.budget, self.solve = budget, solve
        self.ends, self.explodes = cache(self._ends), cache(self._explodes)
        self.body_for, self._size = cache(self._body_for), cache(lambda node: sum(1 for _ in walk(node)))

    def open_ends(self, node: Node) -> tuple[bool, bool]:
        low, high = self.ends(node) if self.explodes(node) else (0, 0)
        return low < -limits.NUMBER, high > limits.NUMBER

    def may_lose_an_end(self, node: Node) -> bool:
        """Whether the exact distribution may be missing the lowest or the highest result."""
        return self.explodes(node) or (isinstance(node, Keep | Advantage) and not _counts_a_group(node))

    def _explodes(self, node: Node) -> bool:
        if isinstance(node, Binary):
            return self.explodes(node.left) or self.explodes(node.right)
        return any(isinstance(part, Dice) and part.explode for part in walk(node))

    def _body_for(self, node: Let, value: int) -> Node:
        self.budget.spend(_STEP * (4 + self._size(node.body)))
        return given_value(node.body, node.variable, value)

    def _ends(self, node: Node) -> Ends:
        if (isinstance(node, Let) or _counts_a_group(node)) and not self.explodes(node) and (odds := self._odds(node)):
            return odds.low, odds.high
        match node:
            case Number(value):
                return value, value
            case Dice():
                return _extremes("*", self.ends(node.count), self._of_one(node, None))
            case Keep(Dice() as dice):
                kept = [count - sum(dropped(node, max(0, count))) for count in self.ends(dice.count)]
                return _extremes("*", (kept[0], kept[1]), self._of_one(dice, counting_of(node)))
            case Keep(Group(members)):
                return self._of_group(node, members)
            case Advantage(roll):
                return self.ends(roll)
            case If(condition, then, otherwise):
                ends = self.ends(then) if self.ends(condition) != (0, 0) else ()
                return _outermost(ends + (self.ends(otherwise) if self._nearest(condition, ZERO) == 0 else ()))
            case Let():
                return _outermost(tuple(end for value in self._values_to_try(node) for end in self._at(node, value)))
            case Binary():
                return self._of_binary(node)
        return -_FAR, _FAR  # a value that is not known yet

    def _of_binary(self, node: Binary) -> Ends:
        sign, left, right = node.operator, self.ends(node.left), self.ends(node.right)
        if sign in ("==", "!="):
            alike, unlike = self._nearest(node.left, node.right) == 0, len({*left, *right}) > 1
            return (int(not unlike), int(alike)) if sign == "==" else (int(not alike), int(unlike))
        if sign == "abs":
            return self._nearest(node.left, node.right), _extremes(sign, left, right)[1]
        if sign.startswith("/"):
            divisors = [end for low, high in self._runs(node.right) for end in (low, high, -1, 1) if low <= end <= high]
            return _extremes(sign, left, tuple(filter(None, divisors)) or (1,))
        return _extremes(sign, left, right)

    def _of_one(self, dice: Dice, counting: Counting | None) -> Ends:
        """The lowest and the highest that one of the dice can count as."""
        sides = self.ends(dice.sides)
        if dice.ordinary and not counting:
            return 1, sides[1]
        return _outermost(tuple(end for each in set(sides) for end in self._of_die(die_of(dice, each), counting)))

    def _of_die(self, die: Die, counting: Counting | None) -> Ends:
        self.budget.spend(30 * die.sides + 5 * _STEP)
        faces = die.final_faces()
        scores = counting.score(die.result(faces)) if counting else die.score(faces)
        goes_on = die.explode.holds(faces) if die.explode else np.zeros(len(faces), bool)
        low = -_FAR if (scores[goes_on] < 0).any() else int(scores[~goes_on].min())
        high = _FAR if (scores[goes_on] > 0).any() else int(scores[~goes_on].max())
        if counting or die.counting:
            return low, high
        floor = -_FAR if die.held.low == ANY_TOTAL.low else die.held.low
        cap = _FAR if die.held.high == ANY_TOTAL.high else die.held.high
        return min(max(low, floor), cap), min(max(high, floor), cap)

    def _of_group(self, node: Keep, members: tuple[Node, ...]) -> Ends:
        lowest, highest = dropped(node, len(members))
        kept, counting = slice(lowest, len(members) - highest), counting_of(node)
        if counting is None:
            lows, highs = zip(*map(self.ends, members), strict=True)
            return sum(sorted(lows)[kept]), sum(sorted(highs)[kept])
        # Between two edges all values score the same, so the lower edge stands for them.
        spans = counting.successes, counting.failures
        inner = (edge for span in spans for edge in (span.low, span.high + 1) if abs(edge) < limits.NUMBER)
        edges = sorted({-limits.NUMBER, *inner, limits.NUMBER + 1})
        rolls: set[tuple[int, ...]] = {()}
        for member in members:
            runs = self._runs(member)
            shown = [start for start, end in pairwise(edges) if any(low < end and high >= start for low, high in runs)]
            self.budget.spend(_STEP * len(rolls) * len(shown))
            rolls = {tuple(sorted((*roll, value))) for roll in rolls for value in shown or [limits.NUMBER]}
        return _outermost(tuple(sum(map(counting.score, roll[kept])) for roll in rolls))

    def _odds(self, node: Node) -> Distribution | None:
        if self.solve and not free_variables(node):
            with suppress(FormulaError):  # as for a value far past the limit
                return self.solve(node)
        return None

    def _runs(self, node: Node) -> list[Ends]:
        """The node's results, as ranges of consecutive numbers. Where the exact odds are cut off, no gap is assumed."""
        low, high = self.ends(node)
        odds = self._odds(node) if high - low > 1 else None
        if odds is None:
            return [(low, high)]
        gaps = np.diff(odds.values) > 1
        if self.explodes(node):
            gaps &= np.minimum(odds.chances[:-1], odds.chances[1:]) > _LIKELY
        self.budget.spend(_STEP / 10 * gaps.sum())
        return list(zip([low, *odds.values[1:][gaps].tolist()], [*odds.values[:-1][gaps].tolist(), high], strict=True))

    def _nearest(self, left: Node, right: Node) -> int:
        """The least distance between a result of one and a result of the other."""
        others, distances = self._runs(right), []
        for low, high in self._runs(left):
            place = bisect_left(others, low, key=lambda run: run[1])
            distances += [max(0, start - high, low - end) for start, end in others[max(0, place - 1) : place + 1]]
        return min(distances)

    def _at(self, node: Let, value: int) -> tuple[int, ...]:
        try:
            return self.ends(self.body_for(node, value))
        except FormulaError:  # such as a die of more sides than the limit
            return (_FAR,)

    def _values_to_try(self, node: Let) -> Iterator[int]:
        """The values of a `let` worth trying: the likely ones, its extremes, and those where a comparison flips."""
        odds = self._odds(node.value)
        yield from odds.values.tolist() if odds else ()
        if odds and not self.explodes(node.value):
            return
        low, high = self.ends(node.value)
        yield from (low, high)
        likely = odds.values[odds.chances > _LIKELY].tolist() if odds else []
        beyond = [(low, likely[0]), (likely[-1], high)] if likely else [(low, high)]
        for part in walk(node.body):
            if isinstance(part, Binary) and part.operator in ("<", "<=", "==", "!=", "abs"):
                lead = Let(node.variable, node.value, Binary("-", part.left, part.right))
                for first, last in beyond if not free_variables(lead) else ():
                    yield from _turning_points(partial(self._signs, lead), first, last)

    def _signs(self, lead: Let, value: int) -> list[int]:
        return [(end > 0) - (end < 0) for end in self._at(lead, value)]


def _turning_points(signs: Callable[[int], list[int]], first: int, last: int) -> Iterator[int]:
    """The numbers on both sides of each change in `signs`, found by bisection. None is sought past the limit."""
    first, last = max(first, -limits.NUMBER), min(last, limits.NUMBER)
    if first >= last or signs(first) == signs(last):
        return
    if last - first == 1:
        yield from (first, last)
        return
    middle = (first + last) // 2
    yield from _turning_points(signs, first, middle)
    yield from _turning_points(signs, middle, last)


def _counts_a_group(node: Node) -> bool:
    return isinstance(node, Keep) and isinstance(node.pool, Group) and node.successes is not None


def _extremes(sign: str, left: tuple[int, ...], right: tuple[int, ...]) -> Ends:
    return _outermost(tuple(int(OPERATORS[sign](one, other)) for one in left for other in right))


def _outermost(values: tuple[int, ...]) -> Ends:
    return min(values), max(values)
