"""Samples a folded formula by rolling it many times.

It shares no probability code with `exact/`, so each checks the other.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from sim.formulas import limits
from sim.formulas.dice import Die, check_advantage, check_count, counting_of, die_of, dropped, largest_first
from sim.formulas.exact.distribution import Distribution, Values, elementwise, within_limits
from sim.formulas.folding import given_value, has_pool_dice
from sim.formulas.sampling import lanes
from sim.formulas.sampling.lane_programs import LaneProgram, formula_program, pool_program
from sim.formulas.sampling.lane_records import COUNTERS, GENERATORS, RESULTS, ROLLS, Workspace
from sim.formulas.syntax.tree import (
    Advantage,
    Binary,
    Dice,
    Group,
    If,
    Keep,
    Let,
    Node,
    Number,
    Variable,
    free_variables,
    walk,
)
from sim.jit.records import allocate, as_array, view

_CELLS = 1 << 21  # dice in memory at once, outside the compiled roller


@dataclass(frozen=True)
class _DiceBatch:
    """Dice of one kind in a pool. Their count and their sides may differ from roll to roll."""

    die: Die
    counts: Values
    sides: Values


@dataclass(frozen=True)
class _Rolls:
    """A batch of rolls of a formula, with the values that each `let` has so far rolled in them."""

    size: int
    named: dict[Variable, Values] = field(default_factory=dict)

    def only(self, chosen: Values) -> "_Rolls":
        return _Rolls(len(chosen), {variable: values[chosen] for variable, values in self.named.items()})

    def zeros(self) -> Values:
        return np.zeros(self.size, np.int64)


def effort(node: Node) -> float:
    """Roughly how many dice one roll of the formula throws."""
    total = 1.0
    for part in walk(node):
        if isinstance(part, Dice):
            count = part.count.value if isinstance(part.count, Number) else limits.DICE / 10
            sides = None if _modifier_variables(part) else part.sides
            total += count * (die_of(part, sides.value).throws if isinstance(sides, Number) else 1)
        elif isinstance(part, Advantage):
            total += abs(part.amount.value) if isinstance(part.amount, Number) else 10
    return total


def _modifier_variables(node: Node) -> list[Variable]:
    """The `let` variables that the node's modifiers depend on, such as n in 6d6kh(n)."""
    if isinstance(node, Keep):
        own = free_variables(replace(node, pool=Group(())))
        return own + _modifier_variables(node.pool) if isinstance(node.pool, Dice) else own
    return free_variables(replace(node, count=Number(1))) if isinstance(node, Dice) and not node.ordinary else []


class Sampler:
    """One thread's sampler. The compiled roller takes each part of the formula that it can, and NumPy does the rest."""

    def __init__(self, node: Node, pooled: bool) -> None:
        self.node, self.pooled = node, pooled
        self.memory = allocate(Workspace)
        self.work = view(Workspace, self.memory)
        self.random = np.random.default_rng(0)

    def count(self, seed: int, batch: int, rolls: int) -> Distribution:
        """How often each result comes up. The same seed and batch give the same counts."""
        self.random = np.random.default_rng([seed, batch])
        for state in (self.work.a, self.work.b, self.work.c):
            as_array(state)[:] = self.random.integers(0, 1 << 32, GENERATORS, np.uint32)
        self.work.counter = 1
        program = formula_program(self.node, self.pooled)
        if program and program.high - program.low < RESULTS:
            return self._count_program(program, rolls)
        parts = [np.unique(self.roll(self.node, _Rolls(size)), return_counts=True) for size in _sizes(rolls, ROLLS)]
        values, counts = (np.concatenate(part) for part in zip(*parts, strict=True))
        return Distribution.gathered(values, counts.astype(np.float64))

    def _count_program(self, program: LaneProgram, rolls: int) -> Distribution:
        self.work.counting = True
        lanes.roller()(self.memory, program.memory, rolls)
        histogram = as_array(self.work.histogram)[: (program.high - program.low + 1) * COUNTERS]
        counts = sum(histogram[counter::COUNTERS] for counter in range(COUNTERS))
        seen = np.flatnonzero(counts)
        histogram[:] = 0
        return Distribution(program.low + seen, np.asarray(counts, np.float64)[seen])

    def _roll_program(self, program: LaneProgram, rolls: int) -> Values:
        self.work.counting = False
        lanes.roller()(self.memory, program.memory, rolls)
        return as_array(self.work.totals)[:rolls].view(np.int32).astype(np.int64)

    def roll(self, node: Node, rolls: _Rolls) -> Values:
        if isinstance(node, Number):
            return within_limits(np.full(rolls.size, node.value))
        if isinstance(node, Variable):
            return rolls.named[node]
        if program := formula_program(node, self.pooled):
            return self._roll_program(program, rolls.size)
        match node:
            case Binary(sign, left, right):
                return elementwise(sign, self.roll(left, rolls), self.roll(right, rolls))
            case Let(_, _, body):
                return self.roll(body, self._naming(node, rolls))
            case _ if isinstance(node, If) or _modifier_variables(node):
                totals = rolls.zeros()
                for branch, chosen in self._branches(node, rolls):
                    totals[chosen] = self.roll(branch, rolls.only(chosen))
                return totals
            case Dice():
                return self._pool([self._batch(node, rolls)], rolls.zeros())
            case Advantage(roll, amount):
                lots, rest = self._batches(roll, rolls)
                return rest + self._pool(lots, self.roll(amount, rolls))
            case Keep():
                return self._keep(node, rolls)
        raise TypeError(f"{node} cannot be rolled")

    def _naming(self, node: Let, rolls: _Rolls) -> _Rolls:
        return _Rolls(rolls.size, rolls.named | {node.variable: self.roll(node.value, rolls)})

    def _branches(self, node: Node, rolls: _Rolls) -> list[tuple[Node, Values]]:
        """Splits the rolls by the branch of an `if`, or by the value of a variable in a modifier, with each one's
        formula.
        """
        if isinstance(node, If):
            holds = self.roll(node.condition, rolls) != 0
            sides = (node.then, holds), (node.otherwise, ~holds)
            return [(branch, np.flatnonzero(chosen)) for branch, chosen in sides if chosen.any()]
        variable = _modifier_variables(node)[0]
        return [(given_value(node, variable, value), chosen) for (value,), chosen in _alike([rolls.named[variable]])]

    def _batch(self, dice: Dice, rolls: _Rolls) -> _DiceBatch:
        counts, sides = self.roll(dice.count, rolls), self.roll(dice.sides, rolls)
        for extreme in (np.min, np.max):
            check_count(int(extreme(counts)))
            die = die_of(dice, int(extreme(sides)))
        return _DiceBatch(die, counts, sides)

    def _batches(self, node: Node, rolls: _Rolls) -> tuple[list[_DiceBatch], Values]:
        """The dice open to advantage, and the rest of the formula."""
        if not has_pool_dice(node):
            return [], self.roll(node, rolls)
        match node:
            case Dice() if not _modifier_variables(node):
                return [self._batch(node, rolls)], rolls.zeros()
            case Binary(sign, left, right):
                lots, rest = self._batches(left, rolls)
                more, other = self._batches(right, rolls) if sign == "+" else ([], self.roll(right, rolls))
                return lots + more, elementwise(sign, rest, other)
            case Let(_, _, body):
                return self._batches(body, self._naming(node, rolls))
        lots, rest = [], rolls.zeros()
        for branch, chosen in self._branches(node, rolls):
            some, rest[chosen] = self._batches(branch, rolls.only(chosen))
            for lot in some:
                lots.append(_DiceBatch(lot.die, rolls.zeros(), rolls.zeros() + 1))
                lots[-1].counts[chosen], lots[-1].sides[chosen] = lot.counts, lot.sides
        return lots, rest

    def _pool(self, lots: list[_DiceBatch], amounts: Values) -> Values:
        totals = np.zeros(len(amounts), np.int64)
        for (amount, *counts), chosen in _alike([amounts, *(lot.counts for lot in lots)]):
            check_advantage(amount)
            check_count(sum(counts))
            here = [
                (replace(lot, sides=lot.sides[chosen]), count) for lot, count in zip(lots, counts, strict=True) if count
            ]
            known = all((lot.sides == lot.die.sides).all() for lot, _ in here)
            if known and (program := pool_program(tuple((lot.die, n) for lot, n in here), amount, self.pooled)):
                totals[chosen] = self._roll_program(program, len(chosen))
            else:
                for rows in _slices(len(chosen), sum(counts)):
                    totals[chosen[rows]] = self._mixed(
                        [(replace(lot, sides=lot.sides[rows]), n) for lot, n in here], amount
                    )
        return within_limits(totals)

    def _mixed(self, lots: list[tuple[_DiceBatch, int]], amount: int) -> Values:
        lots = sorted(lots, key=lambda pair: largest_first(pair[0].die)[1:])
        plain = any(lot.die.plain for lot, _ in lots)
        totals: Values = np.zeros(len(lots[0][0].sides), np.int64)
        for lot, count in lots:
            if lot.die.plain != plain:
                totals += self._throw(lot, count).sum(axis=1)
        lots = [(lot, count) for lot, count in lots if lot.die.plain == plain]
        sign = -1 if amount < 0 else 1

        def throw_all() -> Values:
            return sign * np.hstack([self._throw(lot, count) for lot, count in lots])

        faces, left = throw_all(), abs(amount)
        sides = np.hstack([np.repeat(lot.sides[:, None], count, axis=1) for lot, count in lots]) if left else faces
        while left:
            picks = 1 if self.pooled else min(left, faces.shape[1])
            worst = np.argsort(faces * (limits.SIDES + 1) - sides, axis=1, kind="stable")[:, :picks]
            np.put_along_axis(faces, worst, np.take_along_axis(np.maximum(faces, throw_all()), worst, 1), 1)
            left -= picks
        return totals + sign * faces.sum(axis=1)  # type: ignore[no-any-return]

    def _throw(self, lot: _DiceBatch, count: int) -> Values:
        """A row of `count` dice for each roll."""
        die = lot.die
        if die.plain and not die.listed:
            same = (lot.sides == die.sides).all()
            sides = self.random.integers(0, die.sides if same else lot.sides[:, None], (len(lot.sides), count))
            return np.asarray(die.result(die.low + sides))
        listed = die.faces() if die.listed else None

        def throw(dice: int) -> Values:
            sides = self.random.integers(0, die.sides, dice)
            return die.low + sides if listed is None else listed[sides]

        totals = np.zeros(len(lot.sides) * count, np.int64)
        rolling = np.arange(len(totals))
        while len(rolling):
            faces = throw(len(rolling))
            again = np.flatnonzero(die.reroll.holds(faces)) if die.reroll else rolling[:0]
            while die.reroll and len(again):
                faces[again] = throw(len(again))
                again = again[:0] if die.once else again[die.reroll.holds(faces[again])]
            totals[rolling] += die.score(faces)
            rolling = rolling[die.explode.holds(faces)] if die.explode else rolling[:0]
        return np.asarray(die.result(totals)).reshape(len(lot.sides), count)

    def _keep(self, node: Keep, rolls: _Rolls) -> Values:
        def total(faces: Values) -> Values:
            lowest, highest = dropped(node, faces.shape[1])
            kept = np.sort(faces, axis=1)[:, lowest : faces.shape[1] - highest]
            counting = counting_of(node)
            return within_limits((counting.score(kept) if counting else kept).sum(axis=1))

        if isinstance(node.pool, Group):
            return total(np.stack([self.roll(member, rolls) for member in node.pool.members], axis=1))
        lot, totals = self._batch(node.pool, rolls), rolls.zeros()
        for (count,), chosen in _alike([lot.counts]):
            for rows in _slices(len(chosen), count):
                totals[chosen[rows]] = total(self._throw(replace(lot, sides=lot.sides[chosen[rows]]), count))
        return totals


def _sizes(total: int, most: int) -> list[int]:
    return [min(most, total - start) for start in range(0, total, most)]


def _slices(rolls: int, dice: int) -> list[slice]:
    step = max(1, _CELLS // max(1, dice))
    return [slice(start, start + step) for start in range(0, rolls, step)]


def _alike(columns: list[Values]) -> Iterator[tuple[list[int], Values]]:
    """The rolls, in groups that have the same value in every column."""
    if not len(columns[0]):
        return
    if all((column == column[0]).all() for column in columns):
        yield [int(column[0]) for column in columns], np.arange(len(columns[0]))
        return
    order = np.lexsort(columns)
    table = np.stack(columns, axis=1)[order]
    for group in np.split(order, np.flatnonzero((table[1:] != table[:-1]).any(axis=1)) + 1):
        yield [int(column[group[0]]) for column in columns], group
