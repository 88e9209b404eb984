"""One die, with its rerolls and explosions as plain numbers, and the limits on dice."""

from dataclasses import dataclass
from typing import Any

from sim.formulas import limits
from sim.formulas.tree import Dice, Faces, FormulaError, Keep, Node, Number


@dataclass(frozen=True)
class Span:
    low: int
    high: int

    def holds(self, faces: Any) -> Any:
        return (faces >= self.low) & (faces <= self.high)

    def within(self, other: "Span") -> "Span":
        return Span(max(self.low, other.low), min(self.high, other.high))

    def __len__(self) -> int:
        return max(0, self.high - self.low + 1)

    def __bool__(self) -> bool:
        return True


@dataclass(frozen=True)
class Die:
    sides: int
    low: int = 1
    reroll: Span | None = None
    once: bool = False
    explode: Span | None = None
    successes: Span | None = None

    @property
    def plain(self) -> bool:
        return not (self.reroll or self.explode or self.successes)

    @property
    def faces(self) -> Span:
        return Span(self.low, self.low + self.sides - 1)

    def chance_of(self, span: Span) -> float:
        """That a throw, after its rerolls, is in the span."""
        hits = len(span.within(self.faces))
        if self.reroll is None:
            return hits / self.sides
        again, spared = len(self.reroll.within(self.faces)), hits - len(span.within(self.faces).within(self.reroll))
        return (spared + again * hits / self.sides) / self.sides if self.once else spared / (self.sides - again)

    @property
    def throws(self) -> float:
        """How many it takes on average."""
        again = len(self.reroll.within(self.faces)) / self.sides if self.reroll else 0
        each = 1 + again if self.once else 1 / (1 - again)
        return each / (1 - self.chance_of(self.explode)) if self.explode else each


def largest_first(die: Die) -> tuple[int, ...]:
    """The order in which dice that show the same face are rolled again. Past `sides` it only has to be fixed."""
    reroll, explode = die.reroll or Span(0, -1), die.explode or Span(0, -1)
    return tuple(-key for key in (die.sides, die.low, explode.low, explode.high, reroll.low, reroll.high, die.once))


def number(node: Node) -> int:
    if not isinstance(node, Number):
        raise TypeError(f"{node} is not a number yet")
    return node.value


def faces_of(faces: Faces | None) -> Span | None:
    return None if faces is None else Span(number(faces.low), number(faces.high))


def die_of(dice: Dice, sides: int) -> Die:
    """Raises FormulaError for a die that cannot be rolled."""
    if not 1 <= sides <= limits.SIDES:
        raise FormulaError(f"a die cannot have {sides:,} sides. Use 1 to {limits.SIDES:,}.")
    spans = faces_of(dice.reroll), dice.once, faces_of(dice.explode), faces_of(dice.successes)
    die = Die(sides, -1 if dice.fate else 1, *spans)
    if die.reroll and not die.once:
        _check_ending("rerolls", len(die.reroll.within(die.faces)) / sides)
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


def dropped(node: Keep, count: int) -> tuple[int, int]:
    """How many of the lowest, and of the highest, its steps drop from that many dice."""
    lowest = highest = 0
    for step in node.steps:
        left = count - lowest - highest
        amount = min(number(step.amount), left)
        going = left - amount if step.keeps else amount
        if step.keeps == step.highest:
            lowest += going
        else:
            highest += going
    return lowest, highest
