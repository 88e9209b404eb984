"""What a packed formula is written in."""

from enum import auto

from sim.jit.records import Code


class Op(Code):
    """The instructions of a formula, for a stack machine."""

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
    DICE = auto()  # the last that takes two values
    NUMBER = auto()
    GIVEN = auto()
    ROUND = auto()
    DISTANCE = auto()
    NATURAL = auto()
    OPEN_POOL = auto()
    USING = auto()
    FACING = auto()
    FACT = auto()
    MODIFIER = auto()
    MAX_HEALTH = auto()
    HEALTH = auto()
    STAMINA = auto()
    MORALE = auto()
    HAS = auto()
    AT_LEDGE = auto()  # those between DICE and this give one value
    ROLL_POOL = auto()
    ADVANTAGE = auto()
    JUMP = auto()
    JUMP_UNLESS = auto()
    END = auto()
    STYLE = auto()  # this and the rest are for dice that are not plain, and for `let`
    ROLL_EACH = auto()
    MEMBER = auto()
    KEEP = auto()
    TOTAL = auto()
    VARIABLE = auto()  # copies a named roll from its place on the stack
    END_LET = auto()  # takes the named roll from under the result
    TAKE_ADVANTAGE = auto()  # gives the advantage on the whole roll, and leaves none for the open pool


class Trait(Code):
    """What sets a die apart from a plain one. Each pair is a span of faces. The order breaks ties under advantage."""

    LOW = 0
    EXPLODE = auto()
    EXPLODE_TO = auto()
    REROLL = auto()
    REROLL_TO = auto()
    ONCE = auto()
    CAP = auto()
    FLOOR = auto()
    LISTED = auto()  # where its own faces stand among the instructions, in rising order; or 0
    COUNT = auto()
    COUNT_TO = auto()
    FAIL = auto()
    FAIL_TO = auto()
    COUNTS = auto()
    PLAIN = auto()
