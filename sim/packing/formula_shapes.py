"""Works out the properties of a folded formula that are the same in every scenario."""

from dataclasses import dataclass
from functools import lru_cache
from typing import Any

from sim.common.caching import CACHE_SIZE
from sim.engine.dice.instructions import Op
from sim.engine.state.book import UNLIMITED
from sim.engine.state.codes import Given
from sim.formulas.folding import as_plain_roll, fold, open_pool
from sim.formulas.syntax.tree import Binary, Dice, FormulaError, If, Live, Name, Node, Number, has_dice, walk
from sim.packing.assembler import TARGET, USER, Read

_CACHEABLE = (Op.FACT, Op.MODIFIER, Op.HAS, Op.MORALE, Op.USING, Op.FACING, Op.NATURAL)
_MARGIN = Read(Op.GIVEN, Given.MARGIN)


@dataclass(frozen=True)
class Shape:
    fields: dict[str, Any]  # of the formula's row in the book
    plain: bool  # it needs no instructions
    conditional: tuple[Read, ...]  # what it reads of the user's and the target's conditions
    unconditioned: Node | None  # the formula when neither fighter has those conditions
    of_one_build: tuple[Read, ...]  # all that it reads, if that is only facts of one fighter's build


@lru_cache(CACHE_SIZE)
def shape_of(node: Node) -> Shape:
    leaves = (part.key for part in walk(node) if isinstance(part, Live))
    reads = tuple(dict.fromkeys(key for key in leaves if isinstance(key, Read)))
    conditional = tuple(read for read in reads if read.op in (Op.HAS, Op.MODIFIER) and read.whose < 2)
    plain = as_plain_roll(node)
    dice, sides, flat = plain or (0, 0, 0)
    fields = {
        "least_margin": _least_margin(node),
        "dice": dice,
        "sides": sides,
        "plus": flat,
        "fixed": bool(plain) and not dice,
        "rolls": has_dice(node) or Read(Op.NATURAL) in reads,
        "nests_dice": not _is_a_sum(open_pool(node)[0]),
        "reads": _channels(reads, USER),
        "target_reads": _channels(reads, TARGET),
        "cacheable": all(read.op in _CACHEABLE if read.whose < 2 else read.op == Op.FACT for read in reads),
        "reads_skill": any(read.op in (Op.USING, Op.FACING) for read in reads),
        "reads_target": any(read.whose & 1 or read.op in (Op.DISTANCE, Op.COVER, Op.VERSUS) for read in reads),
    }
    unconditioned = replacing(node, conditional, (0,) * len(conditional)) if conditional else None
    of_one_build = {(read.op, read.whose) for read in reads} in ({(Op.FACT, USER)}, {(Op.FACT, TARGET)})
    return Shape(fields, bool(plain), conditional, unconditioned, reads if of_one_build else ())


@lru_cache(CACHE_SIZE)
def replacing(node: Node, reads: tuple[Read, ...], values: tuple[int, ...]) -> Node | None:
    """The formula folded with these values, or None if that is a fault, which matters only if a fight reaches it."""
    known: dict[Name | Live, Node] = {Live(read): Number(value) for read, value in zip(reads, values, strict=True)}
    try:
        return fold(node, lambda leaf: known.get(leaf, leaf))
    except FormulaError:
        return None


def _channels(reads: tuple[Read, ...], whose: int) -> int:
    return sum({1 << read.operand for read in reads if read.op == Op.MODIFIER and read.whose == whose})


def _least_margin(node: Node) -> int:
    match node:
        case Binary("<" | "<=" as sign, Number(bound), Live(read)) if read == _MARGIN:
            return bound + (sign == "<")
    return UNLIMITED


def _is_a_sum(node: Node) -> bool:
    """Whether all its dice are plain, and are simply added."""
    match node:
        case Binary("+", left, right):
            return _is_a_sum(left) and _is_a_sum(right)
        case Binary("-", left, right):
            return _is_a_sum(left) and not has_dice(right)
        case If(condition, then, otherwise):
            return not has_dice(condition) and _is_a_sum(then) and _is_a_sum(otherwise)
        case Dice(count, sides):
            return node.ordinary and not (has_dice(count) or has_dice(sides))
    return not has_dice(node)
