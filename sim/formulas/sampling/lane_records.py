"""The records of the compiled dice roller: a `Program` that says what to roll, and a `Workspace` for each thread."""

from enum import auto
from typing import Annotated

import numpy as np

from sim.formulas import limits
from sim.jit.records import Code, Constant, Record, Slots

LANES = 512
GENERATORS = LANES // 2  # each gives two dice at a step
ROLLS = 1 << 16  # in one call that returns each result
SIDES = 1_000  # with more, too many 16-bit draws would have to be rejected
RESULTS = 1 << 18  # in the histogram
COUNTERS = 4  # for each result
OPERATIONS, KINDS, RAMPS = 256, 64, 10


class LaneOp(Code):
    CONSTANT = 0
    POOL = auto()
    EXPLODING = auto()
    ADD = auto()
    SUBTRACT = auto()
    MULTIPLY = auto()
    DIVIDE = auto()
    MIN = auto()
    MAX = auto()
    LESS = auto()
    EQUAL = auto()
    CHOOSE = auto()


class Ramp(Constant):
    """Each of the `length` sides after `start` has a key that is `slope` more than that of the side before it."""

    start: int
    length: int
    slope: int


class DieKind(Constant):
    """Identical dice. A throw gives a side, counted from 0, and each side has a key by which dice are sorted."""

    dice: int
    sides: int
    reroll_from: int  # the first of the sides that are thrown again, once
    reroll_sides: int
    explode_from: int
    explode_sides: int
    lowest_score: int  # of a throw that can explode. Its key counts up from this.
    keyed: bool  # if False, a side is its own key
    ramp_count: int  # ramps give the keys faster than looking them up. 0 if they would be too many.
    ramps: Annotated[Slots[Ramp], RAMPS]
    keys: Annotated[Slots[np.uint16], SIDES]


class Operation(Constant):
    """One step of a program.

    It fills its own row of `Workspace.values`, from dice or from the rows of earlier steps.
    """

    op: int
    left: int
    right: int
    tested: int  # CHOOSE takes `left` where this row's value is in the run that follows, and else `right`
    left_from: int
    left_values: int
    # A pool's value is offset + sign × the sum of its keys. A constant has only its offset.
    offset: int
    sign: int
    first_kind: int
    end_kind: int
    dice: int
    kind_bits: int  # the low bits of a key, which say which of the pool's kinds the die is
    advantage: int
    one_at_a_time: bool  # the game's pooled advantage
    lowest: int  # how many of the lowest dice are dropped
    highest: int
    counts: bool  # it sums successes less failures, which are these runs of keys
    success_from: int
    success_keys: int
    failure_from: int
    failure_keys: int


class Program(Constant):
    length: int
    result: int  # the index of the operation that gives the result
    low: int  # no result is lower
    operations: Annotated[Slots[Operation], OPERATIONS]
    kinds: Annotated[Slots[DieKind], KINDS]


class KeyRow(Record):
    lanes: Annotated[Slots[np.uint16], LANES]


class ValueRow(Record):
    lanes: Annotated[Slots[np.uint32], LANES]  # read as signed


class Workspace(Record):
    counting: bool  # results are counted in `histogram`, and not listed in `totals`
    # Chris Doty-Humphrey's sfc32, with a state for each generator
    a: Annotated[Slots[np.uint32], GENERATORS]
    b: Annotated[Slots[np.uint32], GENERATORS]
    c: Annotated[Slots[np.uint32], GENERATORS]
    counter: int
    draws: Annotated[Slots[np.uint32], GENERATORS]
    fresh: KeyRow  # the die just thrown
    thrown: Annotated[Slots[np.uint16], LANES]  # its sides, once `fresh` holds its keys
    places: Annotated[Slots[np.uint32], LANES]  # scratch: lanes whose dice explode, or places in the histogram
    values: Annotated[Slots[ValueRow], OPERATIONS]
    rows: Annotated[Slots[KeyRow], limits.DICE + limits.ADVANTAGE]
    totals: Annotated[Slots[np.uint32], ROLLS]
    histogram: Annotated[Slots[int], RESULTS * COUNTERS]
