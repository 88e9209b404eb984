"""Rolls a pool of like dice many times at once.

Each die is a row of 16-bit lanes, one for each roll of the pool. Finding the lowest dice is then a few
passes of min and max over whole rows, which compile to vector instructions.
"""

import threading
from collections.abc import Callable
from functools import cache
from typing import Annotated

import numpy as np

from sim.compiled.decorators import compiled, entry, inlined, source_digest
from sim.compiled.records import Memory, Record, Slots, view
from sim.compiled.references import declare
from sim.formulas import limits

LANES = 512
GENERATORS = LANES // 2  # each gives two dice at a step
ROLLS = 1 << 16  # in one call
SIDES = 1_000  # with more, too many 16-bit draws would have to be rejected
_u16, _u32 = np.uint16, np.uint32


class Row(Record):
    lanes: Annotated[Slots[np.uint16], LANES]


class Tray(Record):
    """`dice` of `sides`, less the lowest and highest dropped, or with `advantage`."""

    dice: int
    sides: int
    advantage: int
    lowest: int
    highest: int
    counting: bool  # into `histogram`, and not `totals`
    # Chris Doty-Humphrey's sfc32, with a state for each generator
    a: Annotated[Slots[np.uint32], GENERATORS]
    b: Annotated[Slots[np.uint32], GENERATORS]
    c: Annotated[Slots[np.uint32], GENERATORS]
    counter: int
    draws: Annotated[Slots[np.uint32], GENERATORS]
    fresh: Annotated[Slots[np.uint16], LANES]
    sums: Annotated[Slots[np.uint32], LANES]
    rows: Annotated[Slots[Row], limits.DICE + limits.ADVANTAGE]
    totals: Annotated[Slots[np.uint32], ROLLS]
    histogram: Annotated[Slots[int], limits.DICE * SIDES + 1]


declare(Tray)


@inlined
def _step(tray: Tray, lane: int, counter: int) -> np.uint32:
    a, b, c = tray.a[lane], tray.b[lane], tray.c[lane]
    draw = _u32(a + b + _u32(counter))
    tray.a[lane], tray.b[lane] = _u32(b ^ (b >> _u32(9))), _u32(c + (c << _u32(3)))
    tray.c[lane] = _u32(_u32(_u32(c << _u32(21)) | (c >> _u32(11))) + draw)
    return draw


@compiled
def _throw(tray: Tray) -> None:
    """Fill `fresh` with faces counted from 0, exactly evenly (Lemire's multiply and reject)."""
    sides, counter, least = _u32(_u16(tray.sides)), tray.counter, _u16(0xFFFF)
    tray.counter += 1
    for lane in range(GENERATORS):
        draw = _step(tray, lane, counter)
        low, high = _u32(_u32(_u16(draw)) * sides), _u32(_u32(draw >> _u32(16)) * sides)
        tray.draws[lane] = draw
        tray.fresh[lane], tray.fresh[GENERATORS + lane] = _u16(low >> _u32(16)), _u16(high >> _u32(16))
        least = min(least, min(_u16(low), _u16(high)))
    if least < 0x10000 % tray.sides:
        _throw_rejects_again(tray)


@compiled
def _throw_rejects_again(tray: Tray) -> None:
    sides = tray.sides
    uneven = 0x10000 % sides
    for lane in range(LANES):
        generator = lane % GENERATORS
        product = ((int(tray.draws[generator]) >> (16 * (lane // GENERATORS))) & 0xFFFF) * sides
        while product & 0xFFFF < uneven:
            product = (int(_step(tray, generator, tray.counter)) >> 16) * sides
            tray.fresh[lane] = _u16(product >> 16)


@inlined
def _sink(tray: Tray, row: Row) -> None:
    """The row takes the lower of itself and `fresh`, which takes the higher."""
    for lane in range(LANES):
        held, fresh = row.lanes[lane], tray.fresh[lane]
        row.lanes[lane], tray.fresh[lane] = min(held, fresh), max(held, fresh)


@inlined
def _store(tray: Tray, row: Row) -> None:
    for lane in range(LANES):
        row.lanes[lane] = tray.fresh[lane]


@inlined
def _add(tray: Tray, row: Row) -> None:
    for lane in range(LANES):
        tray.sums[lane] = _u32(tray.sums[lane] + _u32(row.lanes[lane]))


@inlined
def _add_fresh(tray: Tray) -> None:
    for lane in range(LANES):
        tray.sums[lane] = _u32(tray.sums[lane] + _u32(tray.fresh[lane]))


@inlined
def _raise_fresh(tray: Tray, row: Row) -> None:
    for lane in range(LANES):
        tray.fresh[lane] = max(tray.fresh[lane], row.lanes[lane])


@compiled
def _roll_lanes(tray: Tray) -> None:
    """The lowest dice are held in order in the first rows. The others are added up as they come."""
    passes, again = divmod(tray.advantage, tray.dice)
    held = tray.dice - tray.highest if tray.highest > 0 else again + tray.lowest
    for lane in range(LANES):
        tray.sums[lane] = _u32(0)
    for die in range(tray.dice):
        _throw(tray)
        for _ in range(passes):
            _store(tray, tray.rows[held])
            _throw(tray)
            _raise_fresh(tray, tray.rows[held])
        for row in range(min(die, held)):
            _sink(tray, tray.rows[row])
        if die < held:
            _store(tray, tray.rows[die])
        elif tray.highest == 0:
            _add_fresh(tray)
    for row in range(again):
        _throw(tray)
        _raise_fresh(tray, tray.rows[row])
        _add_fresh(tray)
    for row in range(again + tray.lowest, held):
        _add(tray, tray.rows[row])


@compiled
def _roll(tray: Tray, rolls: int) -> None:
    for start in range(0, rolls, LANES):
        _roll_lanes(tray)
        if tray.counting:
            for lane in range(min(LANES, rolls - start)):
                tray.histogram[int(tray.sums[lane])] += 1
        else:
            for lane in range(LANES):
                tray.totals[start + lane] = tray.sums[lane]


@cache
def _compile(digest: int) -> Callable[[Memory, int], None]:
    def roll(memory: Memory, rolls: int) -> None:
        _ = digest  # numba keys its cache on the closure
        _roll(view(Tray, memory), rolls)

    return entry(roll, "the dice roller", "a few seconds", vectorise=True)


_compiling, _digest = threading.Lock(), cache(lambda: source_digest("formulas/lanes.py"))


def roller() -> Callable[[Memory, int], None]:
    with _compiling:
        return _compile(_digest())
