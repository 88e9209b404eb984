"""The exact total of a pool with advantage.

Walk the faces upward, drawing how many of the remaining dice show each. Only the first few to turn up are
rolled again. When they are all found, the other dice are independent again, and just known to be no lower.
"""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sim.formulas.exact.distribution import Budget, Chances, Distribution, binomials, combined, summed
from sim.formulas.exact.keeping import Pool, kept_total

_PYTHON_STEP = 3_000  # one step of a Python loop, in multiplications


def advantage_total(pool: Pool, amount: int, pooled: bool, budget: Budget) -> Distribution:
    """The distribution of a pool with advantage. `pool` lists the largest kind of die first, which breaks ties."""
    count = sum(number for _, number in pool)
    if amount < 0:
        mirrored = [(die.negated(), number) for die, number in pool]
        return advantage_total(mirrored, -amount, pooled, budget).negated()
    if amount and count and pooled:
        if len(pool) == 1:
            return kept_total([(pool[0][0], count + amount)], amount, 0, None, budget)
        return _one_at_a_time(pool, amount, budget)
    # A whole pass rolls every die again, whatever the others show.
    passes, amount = divmod(amount, max(1, count))
    rolled = [_best_of(die, passes + 1) for die, _ in pool]
    if amount:
        budget.spend(0, sum(die.high - die.low for die, _ in pool))
        kinds = [
            _Kind(first.low, first.spread(), die.spread(), number)
            for first, (die, number) in zip(rolled, pool, strict=True)
        ]
        chances = _lowest_again(kinds, amount, budget)
        low = sum(die.low * number for die, number in pool)
        return Distribution.from_range(low, chances, all(die.gapless for die, _ in pool))
    total = Distribution.certain(0)
    for first, (_, number) in zip(rolled, pool, strict=True):
        total = combined("+", total, summed(first, number, budget), budget)
    return total


def _best_of(die: Distribution, rolls: int) -> Distribution:
    at_most = np.cumsum(die.chances)
    chances = die.chances
    for done in range(1, rolls):
        chances = chances * at_most + np.append(0, at_most[:-1]) ** done * die.chances
    return Distribution(die.values, chances)


@dataclass(frozen=True)
class _Kind:
    """Dice of one kind. Their chances are listed from `low`, and totals count from each die's own `low`."""

    low: int
    first: Chances
    again: Chances
    number: int

    def from_place(self, place: int) -> Chances:
        """The chances of a first roll, given that it is at that place or higher."""
        chances = self.first.copy()
        chances[: max(0, place)] = 0
        return chances / (chances.sum() or 1)

    def rolled_again(self, place: int) -> Chances:
        chances = self.again.copy()
        chances[:place], chances[place] = 0, self.again[: place + 1].sum()
        return chances


def _lowest_again(kinds: Sequence[_Kind], amount: int, budget: Budget) -> Chances:
    size = sum(kind.number * (len(kind.first) - 1) for kind in kinds) + 1
    budget.spend(sum(len(kind.first) * (size + 8 * _PYTHON_STEP * kind.number) for kind in kinds), size)
    total = np.zeros(size)
    # For each count of dice found so far, by kind, the chances of their total after the second roll
    found: dict[tuple[int, ...], Chances] = {(0,) * len(kinds): np.ones(1)}
    faces = sorted(
        (kind.low + place, index) for index, kind in enumerate(kinds) for place in np.flatnonzero(kind.first).tolist()
    )
    for face, index in faces:
        kind, place = kinds[index], face - kinds[index].low
        showing, higher = kind.first[place], kind.first[place + 1 :].sum()
        table = binomials(kind.number, showing / (showing + higher), higher / (showing + higher))
        again, others = kind.rolled_again(place), _Others(kinds, index, face, budget)
        after: dict[tuple[int, ...], Chances] = {}
        for counts, chances in found.items():
            left, wanted = kind.number - counts[index], amount - sum(counts)
            for taken in range(min(left + 1, wanted)):
                if table[left, taken] > 0:
                    key = (*counts[:index], counts[index] + taken, *counts[index + 1 :])
                    after[key] = after.get(key, 0) + table[left, taken] * chances
                chances = budget.convolve(chances, again)
            if wanted <= left:
                total += budget.convolve(chances, others.total(counts, table[left, wanted : left + 1]))
        found = after
    return total


class _Others:
    """The dice that are not rerolled, given that the highest rerolled die shows `face`."""

    def __init__(self, kinds: Sequence[_Kind], index: int, face: int, budget: Budget) -> None:
        self.kinds, self.index, self.place, self.budget = kinds, index, face - kinds[index].low, budget
        # Kinds up to this one have had their turn at this face.
        self.above = [kind.from_place(face - kind.low + (other <= index)) for other, kind in enumerate(kinds)]
        self.powers = [[np.ones(1)] for _ in kinds]

    def _power(self, index: int, count: int) -> Chances:
        powers = self.powers[index]
        while len(powers) <= count:
            powers.append(self.budget.convolve(powers[-1], self.above[index]))
        return powers[count]

    def total(self, counts: tuple[int, ...], also_showing: Chances) -> Chances:
        """`also_showing[n]` is the chance that n of them show the face too."""
        spare = len(also_showing) - 1
        chances = np.zeros(spare * (len(self.above[self.index]) - 1) + 1)
        self.budget.spend(spare * (len(chances) + _PYTHON_STEP))
        for same, chance in enumerate(also_showing.tolist()):
            higher = self._power(self.index, spare - same)
            chances[same * self.place : same * self.place + len(higher)] += chance * higher
        for other, kind in enumerate(self.kinds):
            if other != self.index:
                chances = self.budget.convolve(chances, self._power(other, kind.number - counts[other]))
        return chances


def _one_at_a_time(pool: Pool, amount: int, budget: Budget) -> Distribution:
    """Pooled advantage on mixed dice. Only the lowest few can ever be rolled again, so the rest are just summed."""
    dice = [list(die.items()) for die, _ in pool]
    states: dict[tuple[tuple[tuple[int, int], ...], int], float] = {((), 0): 1.0}
    # Each step rolls one die, and then keeps as many of the lowest as can still be rolled again.
    steps = [(kind, amount) for kind, (_, number) in enumerate(pool) for _ in range(number)]
    for new, room in steps + [(None, room) for room in range(amount - 1, -1, -1)]:
        budget.spend(_PYTHON_STEP * len(states) * max(map(len, dice)))
        after: dict[tuple[tuple[tuple[int, int], ...], int], float] = defaultdict(float)
        for (lowest, rest), chance in states.items():
            (floor, kind), held = ((dice[new][0][0], new), lowest) if new is not None else (lowest[0], lowest[1:])
            for face, odds in dice[kind]:
                ordered = sorted((*held, (max(face, floor), kind)))
                after[tuple(ordered[:room]), rest + sum(value for value, _ in ordered[room:])] += chance * odds
        states = after
    return Distribution.gathered(np.array([rest for _, rest in states]), np.array(list(states.values())))
