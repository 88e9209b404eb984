"""Rolls a formula many times at once, from the program that `lane_programs.py` makes of it.

Each die is a row of 16-bit lanes, one for each roll of the formula. Finding the lowest dice is then a few
passes of min and max over whole rows, which compile to vector instructions. So does the formula's arithmetic.
"""

import numpy as np

from sim.formulas.sampling.lane_records import (
    COUNTERS,
    GENERATORS,
    LANES,
    DieKind,
    KeyRow,
    LaneOp,
    Operation,
    Program,
    ValueRow,
    Workspace,
)
from sim.jit.decorators import EntryPoint, compiled, inlined
from sim.jit.pointers import declare
from sim.jit.records import Memory, view

_u16, _u32, _i32 = np.uint16, np.uint32, np.int32

declare(Workspace)
declare(Program)


@inlined
def _step(work: Workspace, lane: int, counter: int) -> np.uint32:
    a, b, c = work.a[lane], work.b[lane], work.c[lane]
    draw = _u32(a + b + _u32(counter))
    work.a[lane], work.b[lane] = _u32(b ^ (b >> _u32(9))), _u32(c + (c << _u32(3)))
    work.c[lane] = _u32(_u32(_u32(c << _u32(21)) | (c >> _u32(11))) + draw)
    return draw


@compiled
def _throw(work: Workspace, number_of_sides: int) -> None:
    """Fills `fresh` with uniform random sides, counted from 0, by Lemire's multiply-and-reject method."""
    sides, counter, least = _u32(_u16(number_of_sides)), work.counter, _u16(0xFFFF)
    work.counter += 1
    for lane in range(GENERATORS):
        draw = _step(work, lane, counter)
        low, high = _u32(_u32(_u16(draw)) * sides), _u32(_u32(draw >> _u32(16)) * sides)
        work.draws[lane] = draw
        work.fresh.lanes[lane], work.fresh.lanes[GENERATORS + lane] = _u16(low >> _u32(16)), _u16(high >> _u32(16))
        least = min(least, min(_u16(low), _u16(high)))
    if least < number_of_sides and least < 0x10000 % number_of_sides:
        _throw_rejects_again(work, number_of_sides)


@compiled
def _throw_rejects_again(work: Workspace, sides: int) -> None:
    uneven = 0x10000 % sides
    for lane in range(LANES):
        generator = lane % GENERATORS
        product = ((int(work.draws[generator]) >> (16 * (lane // GENERATORS))) & 0xFFFF) * sides
        while product & 0xFFFF < uneven:
            product = (int(_step(work, generator, work.counter)) >> 16) * sides
            work.fresh.lanes[lane] = _u16(product >> 16)


@inlined
def _sink(work: Workspace, row: KeyRow) -> None:
    """One step of an insertion sort: in each lane the row keeps the lower key, and `fresh` takes the higher."""
    for lane in range(LANES):
        held, fresh = row.lanes[lane], work.fresh.lanes[lane]
        row.lanes[lane], work.fresh.lanes[lane] = min(held, fresh), max(held, fresh)


@inlined
def _store(work: Workspace, row: KeyRow) -> None:
    for lane in range(LANES):
        row.lanes[lane] = work.fresh.lanes[lane]


@inlined
def _load(work: Workspace, row: KeyRow) -> None:
    for lane in range(LANES):
        work.fresh.lanes[lane] = row.lanes[lane]


@inlined
def _is_among(value: np.uint16, first: np.uint16, count: np.uint16) -> bool:
    return bool(_u16(value - first) < count)


@inlined
def _throw_die(work: Workspace, kind: DieKind) -> None:
    """Fill `fresh` with the keys of one die of this kind."""
    _throw(work, kind.sides)
    if kind.reroll_sides > 0:
        first, count = _u16(kind.reroll_from), _u16(kind.reroll_sides)
        for lane in range(LANES):
            work.thrown[lane] = work.fresh.lanes[lane]
        _throw(work, kind.sides)
        for lane in range(LANES):
            side, second = work.thrown[lane], work.fresh.lanes[lane]
            work.fresh.lanes[lane] = second if _is_among(side, first, count) else side
    if kind.keyed:
        _find_keys(work, kind)


@compiled
def _find_keys(work: Workspace, kind: DieKind) -> None:
    if kind.ramp_count == 0:
        for lane in range(LANES):
            work.thrown[lane] = work.fresh.lanes[lane]
            work.fresh.lanes[lane] = kind.keys[int(work.fresh.lanes[lane])]
    for index in range(kind.ramp_count):
        ramp, base = kind.ramps[index], kind.keys[0]
        start, length, slope = _u16(ramp.start), _u16(ramp.length), _u16(ramp.slope)
        if index == 0:
            for lane in range(LANES):
                side = work.thrown[lane] = work.fresh.lanes[lane]
                work.fresh.lanes[lane] = _u16(base + min(_u16(max(side, start) - start), length) * slope)
        else:
            for lane in range(LANES):
                rise = min(_u16(max(work.thrown[lane], start) - start), length) * slope
                work.fresh.lanes[lane] = _u16(work.fresh.lanes[lane] + rise)


@inlined
def _add(pool: Operation, row: KeyRow, out: ValueRow) -> None:
    """Add a die to the pool's value."""
    bits = _u16(pool.kind_bits & 15)
    if pool.counts:
        success, successes = _u16(pool.success_from), _u16(pool.success_keys)
        failure, failures = _u16(pool.failure_from), _u16(pool.failure_keys)
        for lane in range(LANES):
            gained, lost = _is_among(row.lanes[lane], success, successes), _is_among(row.lanes[lane], failure, failures)
            out.lanes[lane] = _u32(out.lanes[lane] + _u32(gained) - _u32(lost))
    elif pool.sign < 0:
        for lane in range(LANES):
            out.lanes[lane] = _u32(out.lanes[lane] - _u32(_u16(row.lanes[lane] >> bits)))
    elif pool.kind_bits > 0:
        for lane in range(LANES):
            out.lanes[lane] = _u32(out.lanes[lane] + _u32(_u16(row.lanes[lane] >> bits)))
    else:
        for lane in range(LANES):
            out.lanes[lane] = _u32(out.lanes[lane] + _u32(row.lanes[lane]))


@compiled
def _roll_again(work: Workspace, program: Program, pool: Operation, row: KeyRow) -> None:
    """Each die of the row takes the higher of itself and a new die of its own kind."""
    mask = _u16((1 << pool.kind_bits) - 1)
    for kind in range(pool.first_kind, pool.end_kind):
        _throw_die(work, program.kinds[kind])
        for lane in range(LANES):
            held, fresh = row.lanes[lane], work.fresh.lanes[lane]
            row.lanes[lane] = max(held, fresh if _u16((held ^ fresh) & mask) == _u16(0) else _u16(0))


@compiled
def _roll_pool(work: Workspace, program: Program, pool: Operation, out: ValueRow) -> None:
    """The lowest dice are held in order in the first rows. The others are added up as they come."""
    passes, again = (0, min(pool.advantage, pool.dice)) if pool.one_at_a_time else divmod(pool.advantage, pool.dice)
    held, done = pool.dice - pool.highest if pool.highest > 0 else again + pool.lowest, 0
    for kind in range(pool.first_kind, pool.end_kind):
        for _ in range(program.kinds[kind].dice):
            _throw_die(work, program.kinds[kind])
            for _ in range(passes):
                _store(work, work.rows[held])
                _throw_die(work, program.kinds[kind])
                for lane in range(LANES):
                    work.fresh.lanes[lane] = max(work.fresh.lanes[lane], work.rows[held].lanes[lane])
            for row in range(min(done, held)):
                _sink(work, work.rows[row])
            if done < held:
                _store(work, work.rows[done])
            elif pool.highest == 0:
                _add(pool, work.fresh, out)
            done += 1
    for row in range(0 if pool.one_at_a_time else again):
        _roll_again(work, program, pool, work.rows[row])
    for _ in range(pool.advantage if pool.one_at_a_time else 0):
        _roll_again(work, program, pool, work.rows[0])
        for row in range(1, held):
            _load(work, work.rows[row])
            _sink(work, work.rows[row - 1])
            _store(work, work.rows[row])
    for row in range(pool.lowest, held):
        _add(pool, work.rows[row], out)


@compiled
def _roll_exploding(work: Workspace, kind: DieKind, out: ValueRow) -> None:
    """Rolls exploding dice. Only some lanes explode, so those lanes share one row of further throws."""
    first, count, lowest = _u16(kind.explode_from), _u16(kind.explode_sides), _u32(kind.lowest_score)
    owed = work.rows[0].lanes  # how many dice of each lane are still to be thrown again
    for lane in range(LANES):
        owed[lane] = _u16(0)
    for _ in range(kind.dice):
        _throw_die(work, kind)
        for lane in range(LANES):
            out.lanes[lane] = _u32(out.lanes[lane] + _u32(work.fresh.lanes[lane]) + lowest)
            owed[lane] = _u16(owed[lane] + _u16(_is_among(work.thrown[lane], first, count)))
    waiting, throw = 0, LANES
    for lane in range(LANES):
        work.places[waiting] = _u32(lane)
        waiting += int(owed[lane] > 0)
    while waiting > 0:
        if throw + waiting > LANES:
            _throw_die(work, kind)
            throw = 0
        still = 0
        for place in range(waiting):
            lane = int(work.places[place])
            out.lanes[lane] = _u32(out.lanes[lane] + _u32(work.fresh.lanes[throw + place]) + lowest)
            left = _u16(owed[lane] - _u16(not _is_among(work.thrown[throw + place], first, count)))
            owed[lane], work.places[still] = left, _u32(lane)
            still += int(left > 0)
        waiting, throw = still, throw + waiting


@compiled
def _start_and_roll(work: Workspace, program: Program, operation: Operation, out: ValueRow) -> None:
    offset = _u32(operation.offset)
    for lane in range(LANES):
        out.lanes[lane] = offset
    if operation.op == LaneOp.POOL:
        _roll_pool(work, program, operation, out)
    elif operation.op == LaneOp.EXPLODING:
        _roll_exploding(work, program.kinds[operation.first_kind], out)


@compiled
def _calculate(work: Workspace, operation: Operation, out: ValueRow) -> None:
    """A loop for each operator, so that each compiles to vector instructions."""
    op, left, right = operation.op, work.values[operation.left], work.values[operation.right]
    if op == LaneOp.ADD:
        for lane in range(LANES):
            out.lanes[lane] = _u32(left.lanes[lane] + right.lanes[lane])
    elif op == LaneOp.SUBTRACT:
        for lane in range(LANES):
            out.lanes[lane] = _u32(left.lanes[lane] - right.lanes[lane])
    elif op == LaneOp.MULTIPLY:
        for lane in range(LANES):
            out.lanes[lane] = _u32(left.lanes[lane] * right.lanes[lane])
    elif op == LaneOp.DIVIDE:
        for lane in range(LANES):
            out.lanes[lane] = _u32(_i32(left.lanes[lane]) // _i32(right.lanes[lane]))
    elif op == LaneOp.MIN:
        for lane in range(LANES):
            out.lanes[lane] = _u32(min(_i32(left.lanes[lane]), _i32(right.lanes[lane])))
    elif op == LaneOp.MAX:
        for lane in range(LANES):
            out.lanes[lane] = _u32(max(_i32(left.lanes[lane]), _i32(right.lanes[lane])))
    elif op == LaneOp.LESS:
        for lane in range(LANES):
            out.lanes[lane] = _u32(_i32(left.lanes[lane]) < _i32(right.lanes[lane]))
    elif op == LaneOp.EQUAL:
        for lane in range(LANES):
            out.lanes[lane] = _u32(left.lanes[lane] == right.lanes[lane])
    else:
        tested, first, count = work.values[operation.tested], _u32(operation.left_from), _u32(operation.left_values)
        for lane in range(LANES):
            # A choice between two loads would not compile to vector instructions.
            one, other, holds = left.lanes[lane], right.lanes[lane], _u32(tested.lanes[lane] - first) < count
            out.lanes[lane] = _u32(other + _u32(holds) * _u32(one - other))


@compiled
def _count(work: Workspace, program: Program, result: ValueRow, rolls: int) -> None:
    """Adds the results to the histogram.

    Neighbouring lanes use separate counters, as raising one twice running is slow.
    """
    low = _u32(program.low)
    for lane in range(LANES):
        work.places[lane] = _u32(_u32(result.lanes[lane] - low) * _u32(COUNTERS) + _u32(lane & (COUNTERS - 1)))
    for lane in range(rolls):
        work.histogram[int(work.places[lane])] += 1


@compiled
def _roll(work: Workspace, program: Program, rolls: int) -> None:
    values, result = work.values, work.values[program.result]
    for start in range(0, rolls, LANES):
        for index in range(program.length):
            each = program.operations[index]
            if each.op >= LaneOp.ADD:
                _calculate(work, each, values[index])
            elif each.op != LaneOp.CONSTANT or start == 0:
                _start_and_roll(work, program, each, values[index])
        if work.counting:
            _count(work, program, result, min(LANES, rolls - start))
        else:
            for lane in range(LANES):
                work.totals[start + lane] = result.lanes[lane]


def _roll_in_memory(work: Memory, program: Memory, rolls: int) -> None:
    _roll(view(Workspace, work), view(Program, program), rolls)


roller = EntryPoint(_roll_in_memory, "the dice roller", "a few seconds", vectorise=True)
