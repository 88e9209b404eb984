"""A formula as a tree."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from typing import get_args

from sim.errors import InputError


class FormulaError(InputError):
    """A fault within a formula. Whoever knows the formula's place adds that to the message."""


class _Branch:
    """Keeps its hash, as trees are keys. That is no part of its `vars`, and so neither walked nor pickled."""

    __slots__ = ("_hash",)
    _hash: int

    def __hash__(self) -> int:
        try:
            return self._hash
        except AttributeError:
            object.__setattr__(self, "_hash", hash(tuple(vars(self).values())))
            return self._hash

    def __getstate__(self) -> dict[str, object]:
        return vars(self)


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
class Dice(_Branch):
    """Each throw is rerolled, and may then explode into the same die. With `successes`, throws are counted."""

    count: "Node"
    sides: "Node"
    fate: bool = False  # its faces start at -1
    reroll: Faces | None = None
    once: bool = False
    explode: Faces | None = None
    successes: Faces | None = None
    __hash__ = _Branch.__hash__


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
class Binary(_Branch):
    """The operator is one of + - * / /up min max < <= == != or abs, which measures left from right.

    Until it is folded, it may also be > >= and or.
    """

    operator: str
    left: "Node"
    right: "Node"
    __hash__ = _Branch.__hash__


@dataclass(frozen=True)
class If(_Branch):
    condition: "Node"
    then: "Node"
    otherwise: "Node"
    __hash__ = _Branch.__hash__


Node = Number | Name | Live | Dice | Keep | Advantage | Binary | If
Part = Node | Faces | Group | Step
_PARTS = frozenset(get_args(Part))
ZERO, ONE = Number(0), Number(1)


def walk(node: Part) -> Iterator[Part]:
    """The node and everything under it."""
    waiting = [node]
    while waiting:
        node = waiting.pop()
        yield node
        if isinstance(node, Binary):  # these first two cases are only for speed
            waiting += node.left, node.right
        elif not isinstance(node, Number):
            for value in vars(node).values():
                waiting += [part for part in (value if type(value) is tuple else [value]) if type(part) in _PARTS]


def has_dice(node: Part) -> bool:
    return any(isinstance(part, Dice) for part in walk(node))
