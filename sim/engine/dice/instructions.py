"""The instructions that a packed formula is made of."""

from enum import auto

from sim.jit.records import Code


class Op(Code):
    """The operations of the stack machine. Their order matters, as the evaluator tests for ranges of them."""

    ADD = 0
    SUBTRACT = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    DIVIDE_UP = auto()
    MIN = auto()
    MAX = auto()
    ABS = auto()
    LESS = auto()
    AT_MOST = auto()
    EQUAL = auto()
    UNEQUAL = auto()
    DICE = auto()  # the operations up to here pop two values and push one
    NUMBER = auto()
    GIVEN = auto()
    ROUND = auto()
    DISTANCE = auto()
    NATURAL = auto()
    COVER = auto()
    VERSUS = auto()
    OPEN_POOL = auto()
    USING = auto()
    FACING = auto()
    FACT = auto()
    MODIFIER = auto()
    MAX_HEALTH = auto()
    HEALTH = auto()
    STAMINA = auto()
    MORALE = auto()
    RESOURCE = auto()
    SPENT = auto()  # the operand is the `first_index` of the action that was paid for
    HAS = auto()
    AT_LEDGE = auto()  # the operations between DICE and AT_LEDGE push one value
    NEARBY = auto()  # this and AT_LEDGE replace one. The operand is 1 to count enemies, and 0 for allies.
    ROLL_POOL = auto()
    ADVANTAGE = auto()
    JUMP = auto()
    JUMP_UNLESS = auto()
    END = auto()
    STYLE = auto()  # the operations from here on are in pools.py
    ROLL_EACH = auto()
    MEMBER = auto()
    KEEP = auto()
    TOTAL = auto()
    VARIABLE = auto()  # copies a named roll from its place on the stack
    END_LET = auto()  # takes the named roll from under the result
    TAKE_ADVANTAGE = auto()  # gives the advantage on the whole roll, and leaves none for the open pool


class Trait(Code):
    """The ways in which a die can differ from a plain one. A pair such as REROLL and REROLL_TO is a range of faces.

    Under advantage, ties between dice are broken by comparing their traits in this order.
    """

    LOW = 0
    EXPLODE = auto()
    EXPLODE_TO = auto()
    REROLL = auto()
    REROLL_TO = auto()
    ONCE = auto()
    CAP = auto()
    FLOOR = auto()
    LISTED = auto()  # where its listed faces start in `Book.code`, in rising order; or 0
    COUNT = auto()
    COUNT_TO = auto()
    FAIL = auto()
    FAIL_TO = auto()
    COUNTS = auto()
    PLAIN = auto()
