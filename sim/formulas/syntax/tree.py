"""The nodes of a formula's tree, and functions that walk it."""

from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from typing import Any, get_args

from sim.errors import InputError


class FormulaError(InputError):
    """A fault within a formula. The caller adds the formula's file and place to the message."""


class _Branch:
    """A node that caches its hash, since trees are used as keys. The hash is neither walked nor pickled."""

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
class Variable:
    """A name that a `let` gives."""

    name: str
    origin: str  # distinguishes it from others of the same name, such as one in a rule that the formula calls


@dataclass(frozen=True)
class Faces:
    """The faces from `low` to `high`. An open end, as in >=5, is stored as the largest number allowed."""

    low: "Node"
    high: "Node"


@dataclass(frozen=True)
class Dice(_Branch):
    """Each throw is rerolled, and may then explode into the same die, whose total is held between `floor` and `cap`.

    With `successes`, the throws that show those faces are counted, less the throws that show `failures`.
    """

    count: "Node"
    sides: "Node"
    fate: bool = False  # its faces start at -1
    reroll: Faces | None = None
    once: bool = False
    explode: Faces | None = None
    successes: Faces | None = None
    failures: Faces | None = None
    floor: "Node | None" = None
    cap: "Node | None" = None
    listed: "tuple[Node, ...]" = ()  # its own faces, one for each side. Folding puts them in rising order.
    __hash__ = _Branch.__hash__

    @property
    def ordinary(self) -> bool:
        """Whether it is just NdS."""
        return self == Dice(self.count, self.sides)


@dataclass(frozen=True)
class Group:
    members: "tuple[Node, ...]"


@dataclass(frozen=True)
class KeepStep:
    keeps: bool  # or drops
    highest: bool  # or lowest
    amount: "Node"


@dataclass(frozen=True)
class Keep:
    """The total of what the steps leave of the pool, or the count of `successes` less `failures` in that."""

    pool: Dice | Group
    steps: tuple[KeepStep, ...]
    successes: Faces | None = None
    failures: Faces | None = None


@dataclass(frozen=True)
class Advantage:
    """`roll`, with the dice simply added in it as one pool. A negative amount is disadvantage."""

    roll: "Node"
    amount: "Node"


@dataclass(frozen=True)
class Binary(_Branch):
    """An operation on two values. The operator is one of + - * / /up min max < <= == != abs.

    `/up` divides and rounds up, and `abs` is the distance between the two. Before folding it may also be one of > >=
    and or.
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


@dataclass(frozen=True)
class Let(_Branch):
    """`value` is rolled once, and `body` reads it as `variable`."""

    variable: Variable
    value: "Node"
    body: "Node"
    __hash__ = _Branch.__hash__


Node = Number | Name | Live | Variable | Dice | Keep | Advantage | Binary | If | Let
Part = Node | Faces | Group | KeepStep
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
            waiting += _parts(node)


def with_parts(node: Any, change: Callable[[Any], Any]) -> Any:
    """A copy of the node, with `change` applied to each part directly under it."""

    def changed(value: Any) -> Any:
        if type(value) is tuple:
            return tuple(map(changed, value))
        return change(value) if type(value) in _PARTS else value

    return node if isinstance(node, Number | Live | Variable) else type(node)(*map(changed, vars(node).values()))


def free_variables(node: Part) -> list[Variable]:
    """The variables that the node reads from a `let` outside itself."""
    if isinstance(node, Variable):
        return [node]
    if isinstance(node, Let):
        return free_variables(node.value) + [each for each in free_variables(node.body) if each != node.variable]
    return [variable for part in _parts(node) for variable in free_variables(part)]


def _parts(node: Part) -> list[Part]:
    values = vars(node).values()
    return [part for value in values for part in (value if type(value) is tuple else [value]) if type(part) in _PARTS]


def has_dice(node: Part) -> bool:
    return any(isinstance(part, Dice) for part in walk(node))
