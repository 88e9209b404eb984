"""A formula as a tree."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass

from sim.errors import InputError


class FormulaError(InputError):
    """A fault within a formula. Whoever knows the formula's place adds that to the message."""


@dataclass(frozen=True)
class Number:
    value: int


@dataclass(frozen=True)
class Name:
    """`strength`, `target.health`, `bonus(speed)`: anything that the caller gives a meaning."""

    owner: str | None
    name: str
    argument: "Node | str | None" = None


@dataclass(frozen=True)
class Live:
    """A value that is known only during play. The caller chooses the key."""

    key: Hashable


@dataclass(frozen=True)
class Faces:
    """From `low` to `high`. An open end is past every limit."""

    low: "Node"
    high: "Node"


@dataclass(frozen=True)
class Dice:
    """Each throw is rerolled, and may then explode into the same die. With `successes`, throws are counted."""

    count: "Node"
    sides: "Node"
    fate: bool = False  # its faces start at -1
    reroll: Faces | None = None
    once: bool = False
    explode: Faces | None = None
    successes: Faces | None = None


@dataclass(frozen=True)
class Group:
    members: "tuple[Node, ...]"


@dataclass(frozen=True)
class Step:
    keeps: bool  # or drops
    highest: bool  # or lowest
    amount: "Node"


@dataclass(frozen=True)
class Keep:
    """The total of what the steps leave of the pool, or the count of `successes` in that."""

    pool: Dice | Group
    steps: tuple[Step, ...]
    successes: Faces | None = None


@dataclass(frozen=True)
class Advantage:
    """`roll`, with the dice simply added in it as one pool. A negative amount is disadvantage."""

    roll: "Node"
    amount: "Node"


@dataclass(frozen=True)
class Binary:
    """The operator is one of + - * / /up min max < <= == != or abs, which measures left from right.

    Until it is folded, it may also be > >= and or.
    """

    operator: str
    left: "Node"
    right: "Node"


@dataclass(frozen=True)
class If:
    condition: "Node"
    then: "Node"
    otherwise: "Node"


Node = Number | Name | Live | Dice | Keep | Advantage | Binary | If
Part = Node | Faces | Group | Step
ZERO, ONE = Number(0), Number(1)


def walk(node: Part) -> Iterator[Part]:
    """The node and everything under it."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        yield node
        for value in vars(node).values():
            waiting += [part for part in (value if isinstance(value, tuple) else [value]) if isinstance(part, Part)]


def has_dice(node: Part) -> bool:
    return any(isinstance(part, Dice) for part in walk(node))
