"""Really rolls a folded formula, many times at once. It shares no arithmetic of chances with the exact engine."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from sim.compiled.records import allocate, as_array, view
from sim.formulas import lanes, limits
from sim.formulas.dice import Die, check_advantage, check_count, die_of, dropped, faces_of, largest_first
from sim.formulas.distribution import Distribution, Values, elementwise, within_limits
from sim.formulas.folding import has_pool_dice
from sim.formulas.tree import Advantage, Binary, Dice, Group, If, Keep, Node, Number, walk

_CELLS = 1 << 21  # dice in memory at once, outside the compiled roller


@dataclass(frozen=True)
class _Lot:
    """Dice of one kind in a pool. Their count and their sides may differ from roll to roll."""

    die: Die
    counts: Values
    sides: Values


@dataclass(frozen=True)
class _Simple:
    """A pool that the compiled roller can do."""

    die: Die
    dice: int
    advantage: int = 0
    lowest: int = 0
    highest: int = 0


def effort(node: Node) -> float:
    """Roughly how many dice one roll of the formula throws."""
    total = 1.0
    for part in walk(node):
        if isinstance(part, Dice):
            count = part.count.value if isinstance(part.count, Number) else limits.DICE / 10
            total += count * (die_of(part, part.sides.value).throws if isinstance(part.sides, Number) else 1)
        elif isinstance(part, Advantage):
            total += abs(part.amount.value) if isinstance(part.amount, Number) else 10
    return total


class Sampler:
    """For one thread."""

    def __init__(self, node: Node, pooled: bool) -> None:
        self.node, self.pooled = node, pooled
        self.memory = allocate(lanes.Tray)
        self.tray = view(lanes.Tray, self.memory)
        self.random = np.random.default_rng(0)

    def count(self, seed: int, batch: int, rolls: int) -> Distribution:
        """How often each result comes up. The same seed and batch give the same counts."""
        self.random = np.random.default_rng([seed, batch])
        for state in (self.tray.a, self.tray.b, self.tray.c):
            as_array(state)[:] = self.random.integers(0, 1 << 32, lanes.GENERATORS, np.uint32)
        self.tray.counter = 1
        if whole := self._one_pool(self.node):
            return self._count_pool(*whole, rolls)
        parts = [np.unique(self.roll(self.node, size), return_counts=True) for size in _sizes(rolls, lanes.ROLLS)]
        values, counts = (np.concatenate(part) for part in zip(*parts, strict=True))
        return Distribution.gathered(values, counts.astype(np.float64))

    def _one_pool(self, node: Node) -> tuple[_Simple, int] | None:
        """The pool and the constant, if the formula is no more than those."""
        match node:
            case Binary("+" | "-" as sign, left, Number(value)) if found := self._one_pool(left):
                return found[0], found[1] + (value if sign == "+" else -value)
            case Advantage(roll, Number(amount)) if (found := self._one_pool(roll)) and found[0] == _Simple(
                found[0].die, found[0].dice
            ):
                return self._with_advantage(found[0].die, found[0].dice, amount), found[1]
            case Dice(Number(count), Number(sides)) if _is_simple(die_of(node, sides)):
                return _Simple(die_of(node, sides), count), 0
            case Keep(Dice(Number(count)) as dice, _, None) if sum(dropped(node, count)) < count and (
                found := self._one_pool(dice)
            ):
                return _Simple(found[0].die, count, 0, *dropped(node, count)), 0
        return None

    def _with_advantage(self, die: Die, count: int, amount: int) -> _Simple:
        if self.pooled:
            return _Simple(die, count + abs(amount), 0, max(0, amount), max(0, -amount))
        return _Simple(die, count, amount)

    def _load(self, pool: _Simple, counting: bool) -> tuple[int, int]:
        """The roller finds low dice, so for high ones the pool is upside down. A total is offset + sign × its sum."""
        sign = -1 if pool.advantage < 0 or pool.highest > pool.lowest else 1
        tray, kept = self.tray, pool.dice - pool.lowest - pool.highest
        tray.dice, tray.sides, tray.advantage, tray.counting = pool.dice, pool.die.sides, abs(pool.advantage), counting
        tray.lowest, tray.highest = (pool.lowest, pool.highest)[::sign]
        if tray.highest == 0 and kept < tray.lowest:  # then the kept dice are the fewer to hold
            sign, tray.lowest, tray.highest = -sign, 0, tray.lowest
        return kept * (pool.die.faces.low if sign > 0 else pool.die.faces.high), sign

    def _count_pool(self, pool: _Simple, constant: int, rolls: int) -> Distribution:
        offset, sign = self._load(pool, counting=True)
        lanes.roller()(self.memory, rolls)
        histogram = as_array(self.tray.histogram)[: pool.dice * pool.die.sides]
        sums = np.flatnonzero(histogram)[::sign]
        counts = Distribution(within_limits(offset + constant + sign * sums), histogram[sums].astype(np.float64))
        histogram[:] = 0
        return counts

    def _roll_pool(self, pool: _Simple, rolls: int) -> Values:
        offset, sign = self._load(pool, counting=False)
        lanes.roller()(self.memory, rolls)
        return offset + sign * as_array(self.tray.totals)[:rolls].astype(np.int64)

    def roll(self, node: Node, rolls: int) -> Values:
        match node:
            case Number(value):
                return np.full(rolls, value)
            case Binary(sign, left, right):
                return elementwise(sign, self.roll(left, rolls), self.roll(right, rolls))
            case If(condition, then, otherwise):
                holds = self.roll(condition, rolls) != 0
                totals = np.zeros(rolls, np.int64)
                totals[holds], totals[~holds] = (
                    self.roll(then, int(holds.sum())),
                    self.roll(otherwise, int((~holds).sum())),
                )
                return totals
            case Dice():
                return self._pool([self._lot(node, rolls)], np.zeros(rolls, np.int64))
            case Advantage(roll, amount):
                lots, rest = self._lots(roll, rolls)
                return rest + self._pool(lots, self.roll(amount, rolls))
            case Keep():
                return self._keep(node, rolls)
        raise TypeError(f"{node} cannot be rolled")

    def _lot(self, dice: Dice, rolls: int) -> _Lot:
        counts, sides = self.roll(dice.count, rolls), self.roll(dice.sides, rolls)
        die = Die(1)
        for extreme in (np.min, np.max) if rolls else ():
            check_count(int(extreme(counts)))
            die = die_of(dice, int(extreme(sides)))
        return _Lot(die, counts, sides)

    def _lots(self, node: Node, rolls: int) -> tuple[list[_Lot], Values]:
        """The dice open to advantage, and the rest of the formula."""
        match node:
            case Dice() if has_pool_dice(node):
                return [self._lot(node, rolls)], np.zeros(rolls, np.int64)
            case Binary(sign, left, right) if has_pool_dice(node):
                lots, rest = self._lots(left, rolls)
                more, other = self._lots(right, rolls) if sign == "+" else ([], self.roll(right, rolls))
                return lots + more, elementwise(sign, rest, other)
            case If(condition, then, otherwise) if has_pool_dice(node):
                holds, lots, rest = self.roll(condition, rolls) != 0, [], np.zeros(rolls, np.int64)
                for chosen, branch in ((holds, then), (~holds, otherwise)):
                    some, rest[chosen] = self._lots(branch, int(chosen.sum()))
                    for lot in some:
                        lots.append(_Lot(lot.die, np.zeros(rolls, np.int64), np.ones(rolls, np.int64)))
                        lots[-1].counts[chosen], lots[-1].sides[chosen] = lot.counts, lot.sides
                return lots, rest
        return [], self.roll(node, rolls)

    def _pool(self, lots: list[_Lot], amounts: Values) -> Values:
        totals = np.zeros(len(amounts), np.int64)
        for (amount, *counts), chosen in _alike([amounts, *(lot.counts for lot in lots)]):
            check_advantage(amount)
            check_count(sum(counts))
            here = [
                (replace(lot, sides=lot.sides[chosen]), count) for lot, count in zip(lots, counts, strict=True) if count
            ]
            if len(here) == 1 and _is_simple(here[0][0].die) and (here[0][0].sides == here[0][0].die.sides).all():
                totals[chosen] = self._roll_pool(self._with_advantage(here[0][0].die, here[0][1], amount), len(chosen))
            elif here:
                for rows in _slices(len(chosen), sum(counts)):
                    totals[chosen[rows]] = self._mixed(
                        [(replace(lot, sides=lot.sides[rows]), n) for lot, n in here], amount
                    )
        return within_limits(totals)

    def _mixed(self, lots: list[tuple[_Lot, int]], amount: int) -> Values:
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

    def _throw(self, lot: _Lot, count: int) -> Values:
        """A row of `count` dice for each roll."""
        die = lot.die
        if die.plain:
            same = (lot.sides == die.sides).all()
            return die.low + self.random.integers(0, die.sides if same else lot.sides[:, None], (len(lot.sides), count))
        totals = np.zeros(len(lot.sides) * count, np.int64)
        rolling = np.arange(len(totals))
        while len(rolling):
            faces = die.low + self.random.integers(0, die.sides, len(rolling))
            again = np.flatnonzero(die.reroll.holds(faces)) if die.reroll else rolling[:0]
            while die.reroll and len(again):
                faces[again] = die.low + self.random.integers(0, die.sides, len(again))
                again = again[:0] if die.once else again[die.reroll.holds(faces[again])]
            totals[rolling] += die.successes.holds(faces) if die.successes else faces
            rolling = rolling[die.explode.holds(faces)] if die.explode else rolling[:0]
        return totals.reshape(len(lot.sides), count)

    def _keep(self, node: Keep, rolls: int) -> Values:
        def total(faces: Values) -> Values:
            lowest, highest = dropped(node, faces.shape[1])
            kept = np.sort(faces, axis=1)[:, lowest : faces.shape[1] - highest]
            counted = faces_of(node.successes)
            return within_limits((counted.holds(kept) if counted else kept).sum(axis=1))

        if isinstance(node.pool, Group):
            return total(np.stack([self.roll(member, rolls) for member in node.pool.members], axis=1))
        if rolls and (simple := self._one_pool(node)):
            return self._roll_pool(simple[0], rolls)
        lot, totals = self._lot(node.pool, rolls), np.zeros(rolls, np.int64)
        for (count,), chosen in _alike([lot.counts]):
            for rows in _slices(len(chosen), count):
                totals[chosen[rows]] = total(self._throw(replace(lot, sides=lot.sides[chosen[rows]]), count))
        return totals


def _is_simple(die: Die) -> bool:
    return die.plain and die.sides <= lanes.SIDES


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
