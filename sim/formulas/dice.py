"""One die, with its faces and modifiers as plain numbers, and the limits on dice."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.formulas import limits
from sim.formulas.syntax.tree import Dice, Faces, FormulaError, Keep, Node, Number


@dataclass(frozen=True)
class IntRange:
    low: int
    high: int

    def holds(self, faces: Any) -> Any:
        return (faces >= self.low) & (faces <= self.high)

    def clamp(self, values: Any) -> Any:
        return np.minimum(np.maximum(values, self.low), self.high)

    def within(self, other: "IntRange") -> "IntRange":
        return IntRange(max(self.low, other.low), min(self.high, other.high))

    def __len__(self) -> int:
        return max(0, self.high - self.low + 1)

    def __bool__(self) -> bool:
        return True


@dataclass(frozen=True)
class Counting:
    """Which faces are successes and failures. A face that is both counts for nothing."""

    successes: IntRange
    failures: IntRange

    def score(self, faces: Any) -> Any:
        return 1 * self.successes.holds(faces) - 1 * self.failures.holds(faces)


NO_FACES, ANY_TOTAL = IntRange(0, -1), IntRange(-(2**60), 2**60)


@dataclass(frozen=True)
class Die:
    sides: int
    low: int = 1  # its first face, unless they are listed
    reroll: IntRange | None = None
    once: bool = False
    explode: IntRange | None = None
    counting: Counting | None = None
    held: IntRange = ANY_TOTAL  # the range from its `min` to its `max`
    listed: tuple[int, ...] = ()  # in rising order

    @property
    def plain(self) -> bool:
        """Whether it is thrown once and added. Advantage takes such dice before any others."""
        return not (self.reroll or self.explode or self.counting)

    def faces(self) -> NDArray[np.int64]:
        """One for each side, in rising order."""
        return np.array(self.listed, np.int64) if self.listed else np.arange(self.low, self.low + self.sides)

    def final_faces(self) -> NDArray[np.int64]:
        """The sides that a throw can show after its rerolls."""
        faces = self.faces()
        return faces[~self.reroll.holds(faces)] if self.reroll and not self.once else faces

    def sides_in(self, span: IntRange) -> int:
        if self.listed:
            return sum(map(span.holds, self.listed))
        return len(span.within(IntRange(self.low, self.low + self.sides - 1)))

    def score(self, faces: Any) -> Any:
        """What a throw adds to the die."""
        return self.counting.score(self.held.clamp(faces)) if self.counting else faces

    def result(self, totals: Any) -> Any:
        """What the die counts as, given the sum of its throws' scores."""
        return totals if self.counting or self.held == ANY_TOTAL else self.held.clamp(totals)

    def chance_of(self, span: IntRange) -> float:
        """The chance that a throw, after its rerolls, is in the span."""
        hits = self.sides_in(span)
        if self.reroll is None:
            return hits / self.sides
        again, spared = self.sides_in(self.reroll), hits - self.sides_in(span.within(self.reroll))
        return (spared + again * hits / self.sides) / self.sides if self.once else spared / (self.sides - again)

    @property
    def throws(self) -> float:
        """The average number of throws for one die, with rerolls and explosions."""
        again = self.sides_in(self.reroll) / self.sides if self.reroll else 0
        each = 1 + again if self.once else 1 / (1 - again)
        return each / (1 - self.chance_of(self.explode)) if self.explode else each


def largest_first(die: Die) -> tuple[int, ...]:
    """The sort key that decides which of two dice with the same face is rerolled. `engine/dice/rng.py` must agree."""
    reroll, explode = die.reroll or NO_FACES, die.explode or NO_FACES
    kind = (die.sides, not die.listed, *die.listed[::-1], die.low)
    modifiers = (explode.low, explode.high, reroll.low, reroll.high, die.once, die.held.high, -die.held.low)
    return tuple(-key for key in kind + modifiers)


def number(node: Node) -> int:
    """The value of a modifier. Once every name has a value, only a division by zero can leave it unfolded."""
    if not isinstance(node, Number):
        raise FormulaError("it can divide by zero. Guard the divisor, as in max(1, …).")
    return node.value


def faces_of(faces: Faces | None) -> IntRange | None:
    return None if faces is None else IntRange(number(faces.low), number(faces.high))


def counting_of(node: Dice | Keep) -> Counting | None:
    successes = faces_of(node.successes)
    return None if successes is None else Counting(successes, faces_of(node.failures) or NO_FACES)


def die_of(dice: Dice, sides: int) -> Die:
    """Raises FormulaError for a die that cannot be rolled."""
    if not 1 <= sides <= limits.SIDES:
        raise FormulaError(f"a die cannot have {sides:,} sides. Use 1 to {limits.SIDES:,}.")
    floor, cap = number(dice.floor) if dice.floor else ANY_TOTAL.low, number(dice.cap) if dice.cap else ANY_TOTAL.high
    held = IntRange(*(max(ANY_TOTAL.low, min(limit, ANY_TOTAL.high)) for limit in (floor, cap)))
    if held.low > held.high:
        raise FormulaError(f"a die cannot count as at least {held.low:,} and at most {held.high:,}. Swap min and max.")
    spans = faces_of(dice.reroll), dice.once, faces_of(dice.explode), counting_of(dice)
    die = Die(sides, -1 if dice.fate else 1, *spans, held, tuple(map(number, dice.listed)))
    if die.reroll and not die.once:
        _check_ending("rerolls", die.sides_in(die.reroll) / sides)
    if die.explode:
        _check_ending("explodes", die.chance_of(die.explode))
    return die


def _check_ending(verb: str, chance: float) -> None:
    if chance > limits.GOING_ON + 1e-9:
        how = (
            "on every face, so it never ends"
            if chance > 1 - 1e-9
            else f"more than the limit of {limits.GOING_ON:.0%} of the time"
        )
        raise FormulaError(f"a die {verb} {how}. Narrow the faces that it {verb} on.")


def check_count(count: int) -> None:
    if count < 0:
        raise FormulaError(f"it can roll {count} dice. Keep the count from going negative with max(0, …).")
    if count > limits.DICE:
        raise FormulaError(f"it can roll {count:,} dice, past the limit of {limits.DICE:,}. Use fewer.")


def check_advantage(amount: int) -> None:
    if abs(amount) > limits.ADVANTAGE:
        raise FormulaError(f"advantage of {abs(amount):,} is past the limit of {limits.ADVANTAGE}. Use less.")


def check_kept(amount: int) -> int:
    if amount < 0:
        raise FormulaError(f"it keeps or drops {amount} dice. Keep the count from going negative with max(0, …).")
    return amount


def dropped(node: Keep, count: int) -> tuple[int, int]:
    """How many of the lowest, and of the highest, its steps drop from that many dice."""
    lowest = highest = 0
    for step in node.steps:
        left = count - lowest - highest
        amount = min(check_kept(number(step.amount)), left)
        going = left - amount if step.keeps else amount
        if step.keeps == step.highest:
            lowest += going
        else:
            highest += going
    return lowest, highest
