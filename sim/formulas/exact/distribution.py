"""A distribution over whole numbers, and arithmetic on independent ones."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.formulas import limits
from sim.formulas.folding import OPERATORS
from sim.formulas.syntax.tree import FormulaError

Values = NDArray[np.int64]
Chances = NDArray[np.float64]
_CALL = 4_000  # a call into NumPy costs about as much as this many multiplications
_SORTING = 200  # and so does putting one value in order
_ELEMENTWISE: dict[str, Callable[[Any, Any], Any]] = {**OPERATORS, "min": np.minimum, "max": np.maximum}


class OutOfReach(Exception):
    """The exact answer would take too long, or too much memory."""


class Budget:
    """Limits an exact calculation by work rather than time, so the same answers are exact on every machine."""

    def __init__(self, work: int = limits.EXACT_WORK) -> None:
        self.left = float(work)

    def spend(self, work: float, size: float = 0) -> None:
        self.left -= work + _CALL
        if self.left < 0 or size > 10 * limits.OUTCOMES:
            raise OutOfReach

    def convolve(self, one: Chances, other: Chances) -> Chances:
        """Convolves directly, since the rounding errors of an FFT would swamp the tails."""
        self.spend(len(one) * len(other) + 20 * (len(one) + len(other)), len(one) + len(other))
        return np.convolve(one, other)

    def power(self, chances: Chances, count: int) -> Chances:
        if count <= 1:
            return chances if count else np.ones(1)
        self.spend(0, count * len(chances))
        if (count * len(chances) / 2) ** 2 > self.left:
            raise OutOfReach
        half = self.power(chances, count // 2)
        whole = self.convolve(half, half)
        return self.convolve(whole, chances) if count % 2 else whole


@dataclass(frozen=True, eq=False)
class Distribution:
    """Every possible value, in order. A chance too small for a float is 0, and its value is still listed."""

    values: Values
    chances: Chances

    @classmethod
    def certain(cls, value: int) -> "Distribution":
        return cls(np.array([value]), np.ones(1))

    @classmethod
    def from_range(cls, low: int, chances: Chances, gapless: bool = True) -> "Distribution":
        places = np.arange(len(chances)) if gapless else np.flatnonzero(chances)
        return cls(places + low, chances[places])

    @classmethod
    def gathered(cls, values: NDArray[Any], chances: Chances) -> "Distribution":
        distinct, places = np.unique(values.astype(np.int64).ravel(), return_inverse=True)
        return cls(distinct, np.bincount(places, chances.ravel()).astype(np.float64))

    @property
    def low(self) -> int:
        return int(self.values[0])

    @property
    def high(self) -> int:
        return int(self.values[-1])

    @property
    def gapless(self) -> bool:
        return self.high - self.low + 1 == len(self.values)

    @property
    def mean(self) -> float:
        middle = int(self.values[self.chances.argmax()])
        mean = middle + float((self.values - middle) @ self.chances)
        return 0.0 if self.low < 0 < self.high and abs(mean) < 1e-12 else mean

    @property
    def sd(self) -> float:
        return float(np.sqrt((self.values - self.mean) ** 2 @ self.chances))

    def spread(self, chances: Chances | None = None) -> Chances:
        """The chance of each number from low to high, impossible ones included."""
        dense = np.zeros(self.high - self.low + 1)
        dense[self.values - self.low] = self.chances if chances is None else chances
        return dense

    def items(self) -> Iterable[tuple[int, float]]:
        return zip(self.values.tolist(), self.chances.tolist(), strict=True)

    def negated(self) -> "Distribution":
        return Distribution(-self.values[::-1], self.chances[::-1])

    def chance_where(self, holds: NDArray[np.bool_]) -> float:
        """The chance of the selected values. It is exactly 0 or 1 only if they are impossible or certain."""
        if holds.all() or not holds.any():
            return float(holds.all())
        return float(uncertain(self.chances[holds].sum()))

    @property
    def chance_true(self) -> float:
        """The chance that a test holds, which is that of any result but 0."""
        return self.chance_where(self.values != 0)

    def at_least(self) -> Chances:
        return np.concatenate([[1.0], uncertain(np.cumsum(self.chances[:0:-1])[::-1])])

    def at_most(self) -> Chances:
        return np.concatenate([uncertain(np.cumsum(self.chances[:-1])), [1.0]])

    def quantile(self, share: float) -> int:
        """The smallest value for which the chance of that value or less is at least `share`."""
        return int(self.values[np.searchsorted(self.at_most(), share - 1e-12)])


def uncertain(chances: Any) -> Any:
    """Keeps what is merely likely, or unlikely, from rounding to 1 or 0."""
    return np.clip(chances, 1e-300, 1 - 2.0**-53)


def elementwise(sign: str, left: NDArray[Any], right: NDArray[Any]) -> Values:
    if sign.startswith("/") and not right.all():
        raise FormulaError("it can divide by zero. Guard the divisor, as in max(1, …).")
    return within_limits(np.asarray(_ELEMENTWISE[sign](left, right), np.int64))


def within_limits(values: Values) -> Values:
    if values.size and max(values.max(), -values.min()) > limits.NUMBER:
        raise FormulaError(f"it can pass the limit of {limits.NUMBER:,}. Use smaller numbers.")
    return values


def mixture(parts: list[tuple[float, Distribution]], budget: Budget) -> Distribution:
    if len(parts) == 1:
        return Distribution(parts[0][1].values, parts[0][0] * parts[0][1].chances)
    size = sum(len(part.values) for _, part in parts)
    budget.spend(_SORTING * size, size)
    values = np.concatenate([part.values for _, part in parts])
    return Distribution.gathered(values, np.concatenate([weight * part.chances for weight, part in parts]))


def combined(sign: str, left: Distribution, right: Distribution, budget: Budget) -> Distribution:
    pairs = len(left.values) * len(right.values)
    if sign == "-":
        return combined("+", left, right.negated(), budget)
    if sign == "+" and (left.high - left.low + 1) * (right.high - right.low + 1) <= _SORTING * pairs:
        return _added(left, right, budget)
    if sign in ("<", "<=", "==", "!=") and pairs > 1000:
        return _compared(sign, left, right, budget)
    if sign == "max" and pairs > 1000:
        return _higher(left, right, budget)
    if sign == "min" and pairs > 1000:
        return _higher(left.negated(), right.negated(), budget).negated()
    budget.spend(_SORTING * pairs, pairs)
    values = elementwise(sign, left.values[:, None], right.values[None, :])
    return Distribution.gathered(values, np.outer(left.chances, right.chances))


def _added(left: Distribution, right: Distribution, budget: Budget) -> Distribution:
    budget.spend(0, left.high - left.low + right.high - right.low)
    chances = budget.convolve(left.spread(), right.spread())
    places = np.arange(len(chances))
    if not (left.gapless and right.gapless):
        places = np.flatnonzero(budget.convolve(*(side.spread(np.ones(len(side.values))) for side in (left, right))))
    return Distribution(within_limits(places + left.low + right.low), chances[places])


def _below_same_above(left: Distribution, right: Distribution, budget: Budget) -> tuple[Chances, Chances, Chances]:
    """For each of left's values, the chance that right's is lower, the same, and higher."""
    budget.spend(_SORTING * (len(left.values) + len(right.values)))
    first, end = (np.searchsorted(right.values, left.values, side) for side in ("left", "right"))
    same = np.where(end > first, np.append(right.chances, 0)[first], 0)
    return np.append(0, right.at_most())[first], same, np.append(right.at_least(), 0)[end]


def _compared(sign: str, left: Distribution, right: Distribution, budget: Budget) -> Distribution:
    chances = np.array([left.chances @ part for part in _below_same_above(left, right, budget)])
    possible = np.array([left.high > right.low, np.isin(left.values, right.values).any(), left.low < right.high])
    return Distribution.gathered(elementwise(sign, np.array([1, 0, -1]), np.zeros(3))[possible], chances[possible])


def _higher(left: Distribution, right: Distribution, budget: Budget) -> Distribution:
    below, same, _ = _below_same_above(left, right, budget)
    chances = np.concatenate([left.chances * (below + same), right.chances * _below_same_above(right, left, budget)[0]])
    values = np.concatenate([left.values, right.values])
    possible = values >= max(left.low, right.low)
    return Distribution.gathered(values[possible], chances[possible])


def summed(die: Distribution, count: int, budget: Budget) -> Distribution:
    """The total of `count` independent rolls."""
    if count <= 1:
        return die if count else Distribution.certain(0)
    if die.gapless:
        return Distribution.from_range(count * die.low, budget.power(die.chances, count))
    half = summed(die, count // 2, budget)
    whole = combined("+", half, half, budget)
    return combined("+", whole, die, budget) if count % 2 else whole


def binomials(count: int, chance: float, otherwise: float) -> Chances:
    """Row n holds the chances of 0 to n successes in n tries. Both chances are given, as 1 - x loses a small x."""
    table = np.zeros((count + 1, count + 1))
    table[0, 0] = 1
    for tries in range(1, count + 1):
        table[tries, :tries] = table[tries - 1, :tries] * otherwise
        table[tries, 1 : tries + 1] += table[tries - 1, :tries] * chance
    return table
