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
class Dice:
    count: "Node"
    sides: "Node"


@dataclass(frozen=True)
class Advantage:
    """`roll`, with its plain added dice as one pool. A negative amount is disadvantage."""

    roll: "Node"
    amount: "Node"


@dataclass(frozen=True)
class Binary:
    """The operator is one of + - * / /up min max < <= == != or abs, which measures left from right."""

    operator: str
    left: "Node"
    right: "Node"


@dataclass(frozen=True)
class If:
    condition: "Node"
    then: "Node"
    otherwise: "Node"


Node = Number | Name | Live | Dice | Advantage | Binary | If
ZERO, ONE = Number(0), Number(1)


def walk(node: Node) -> Iterator[Node]:
    """The node and everything under it."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        yield node
        waiting.extend(part for part in vars(node).values() if isinstance(part, Node))


def has_dice(node: Node) -> bool:
    return any(isinstance(part, Dice) for part in walk(node))
