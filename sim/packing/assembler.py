"""Turns a folded formula into instructions for the engine's stack machine."""

from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from sim.common.caching import CACHE_SIZE
from sim.engine.dice.instructions import Op, Trait
from sim.engine.dice.pools import HIGHEST, KEEPS
from sim.engine.state.fight import STACK
from sim.formulas.dice import number
from sim.formulas.folding import give_advantage, goes_into_let, open_pool
from sim.formulas.syntax.tree import (
    ONE,
    ZERO,
    Advantage,
    Binary,
    Dice,
    Faces,
    Group,
    If,
    Keep,
    Let,
    Live,
    Node,
    Number,
    Variable,
)
from sim.packing.rows import Rows

USER, TARGET = 0, 1
_OPS = {
    "+": Op.ADD,
    "-": Op.SUBTRACT,
    "*": Op.MULTIPLY,
    "/": Op.DIVIDE,
    "/up": Op.DIVIDE_UP,
    "min": Op.MIN,
    "max": Op.MAX,
    "abs": Op.ABS,
    "<": Op.LESS,
    "<=": Op.AT_MOST,
    "==": Op.EQUAL,
    "!=": Op.UNEQUAL,
}


class Read(NamedTuple):
    """The key of a `Live` value in a fight, which is the instruction that fetches it."""

    op: Op
    operand: int = 0
    whose: int = USER
    argument: Node | None = None


def assemble(rows: Rows, node: Node, own_pool: bool) -> int:
    """Appends the formula's instructions to the book, and returns where they start."""
    assembled, table = _assembled(node, own_pool), rows.tables["code"]
    start = rows.append("code", *assembled.code)
    for index in assembled.jumps:
        jump = assembled.code[index]
        table[start + index] = jump | {"operand": start + jump["operand"]}
    return start


@lru_cache(CACHE_SIZE)
def _assembled(node: Node, own_pool: bool) -> "_Assembler":
    assembler = _Assembler()
    advantage: Node = ZERO
    if own_pool and goes_into_let(node):
        node = give_advantage(node, Live(Read(Op.TAKE_ADVANTAGE)))
    elif own_pool:
        node, advantage = open_pool(node)
    if advantage != ZERO:
        assembler.emit(advantage, False, 0)
        assembler.add(Op.ADVANTAGE)
    assembler.emit(node, True, 0)
    assembler.add(Op.END)
    return assembler


@dataclass
class _Assembler:
    code: list[dict[str, int]] = field(default_factory=list)
    jumps: list[int] = field(default_factory=list)  # their operands count from the formula's first instruction
    variables: dict[Variable, int] = field(default_factory=dict)  # the place of each on the stack

    def add(self, op: Op, operand: int = 0, whose: int = USER) -> int:
        self.code.append({"op": op, "operand": operand, "whose": whose})
        return len(self.code) - 1

    def emit(self, node: Node, pooled: bool, depth: int) -> None:
        """With `pooled`, dice join the open pool and leave 0 on the stack. Without it they are rolled at once."""
        if depth + 8 > STACK:
            raise RecursionError
        code = self.code
        match node:
            case Number(value):
                self.add(Op.NUMBER, value)
            case Live(Read(op, operand, whose, argument)):
                if argument is not None:
                    self.emit(argument, False, depth)
                self.add(op, operand, whose)
            case Variable():
                self.add(Op.VARIABLE, self.variables[node])
            case Let(variable, value, body):
                self.emit(value, False, depth)
                outer, self.variables = self.variables, self.variables | {variable: depth}
                self.emit(body, pooled, depth + 1)
                self.variables = outer
                self.add(Op.END_LET)
            case Binary(sign, left, right):
                self.emit(left, pooled and sign in ("+", "-"), depth)
                self.emit(right, pooled and sign == "+", depth + 1)
                self.add(_OPS[sign])
            case If(condition, then, otherwise):
                self.emit(condition, False, depth)
                skip_then = self.add(Op.JUMP_UNLESS)
                self.emit(then, pooled, depth)
                skip_otherwise = self.add(Op.JUMP)
                code[skip_then]["operand"] = len(code)
                self.emit(otherwise, pooled, depth)
                code[skip_otherwise]["operand"] = len(code)
                self.jumps += skip_then, skip_otherwise
            case Dice() if pooled and not node.successes:
                self.dice(node, depth)
            case Dice():
                self.add(Op.OPEN_POOL)
                self.dice(node, depth + 1)
                self.add(Op.NUMBER, 0)
                self.add(Op.ROLL_POOL)
            case Advantage(roll, amount):
                self.add(Op.OPEN_POOL)
                self.emit(roll, True, depth + 1)
                self.emit(amount, False, depth + 2)
                self.add(Op.ROLL_POOL)
            case Keep():
                self.keep(node, depth)
            case _:
                raise TypeError(f"{node} has no instruction")

    def faces(self, faces: Faces, depth: int) -> None:
        self.emit(faces.low, False, depth)
        self.emit(faces.high, False, depth + 1)

    def own_faces(self, faces: tuple[Node, ...]) -> None:
        """Stores a die's listed faces among the instructions, behind a jump, and tells the dice where they are."""
        skip = self.add(Op.JUMP, len(self.code) + 1 + len(faces))
        for face in faces:
            self.add(Op.NUMBER, number(face))
        self.jumps += skip, self.add(Op.NUMBER, skip + 1)
        self.add(Op.NUMBER, 0)
        self.add(Op.STYLE, Trait.LISTED)

    def dice(self, dice: Dice, depth: int) -> None:
        self.emit(dice.count, False, depth)
        self.emit(dice.sides, False, depth + 1)
        self.add(Op.DICE)
        if dice.listed:
            self.own_faces(dice.listed)
        traits = {
            Trait.LOW: Faces(Number(-1), ZERO) if dice.fate else None,
            Trait.EXPLODE: dice.explode,
            Trait.REROLL: dice.reroll,
            Trait.ONCE: Faces(ONE, ZERO) if dice.once else None,
            Trait.CAP: Faces(dice.cap, ZERO) if dice.cap else None,
            Trait.FLOOR: Faces(dice.floor, ZERO) if dice.floor else None,
            Trait.COUNT: dice.successes,
            Trait.FAIL: dice.failures,
        }
        for trait, faces in traits.items():
            if faces:
                self.faces(faces, depth + 1)
                self.add(Op.STYLE, trait)

    def keep(self, node: Keep, depth: int) -> None:
        self.add(Op.OPEN_POOL)
        if isinstance(node.pool, Group):
            for member in node.pool.members:
                self.emit(member, False, depth + 1)
                self.add(Op.MEMBER)
        else:
            self.dice(node.pool, depth + 1)
            self.add(Op.ROLL_EACH)
        for step in node.steps:
            self.emit(step.amount, False, depth + 1)
            self.add(Op.KEEP, KEEPS * step.keeps + HIGHEST * step.highest)
        if node.successes:
            self.faces(node.successes, depth + 1)
            self.faces(node.failures or Faces(ONE, ZERO), depth + 3)
        self.add(Op.TOTAL, node.successes is not None)
