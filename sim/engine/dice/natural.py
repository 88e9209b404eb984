"""Finds the natural roll of a check whose dice are not simply added, such as `max(1d20, 1d20) + 3`.

The natural roll is the total of the dice that count toward the result. That leaves out dice that lose a `min` or `max`,
are dropped, are subtracted from other dice, or only give a number of dice. Dice that an `if` tests count only when no
others do, so `let r = 1d20 in if(r == 20, 100, r)` still has a natural 20.

Each roll within the formula gets a bit, and each value on the stack has the bits of the rolls that it came from.
"""

from sim.engine.dice.instructions import Op
from sim.engine.state.fight import NESTED_ROLLS, Fight
from sim.formulas.limits import DICE
from sim.jit.decorators import inlined, seldom

_STILL_IN_POOL = 1 << NESTED_ROLLS  # dice that will be rolled with the open pool, where they always count
_SINGLE_DIE = -1  # in `NaturalTrace.members`: a die of a pool such as 4d6kh3, and not a member of a group


@seldom
def trace_natural(fight: Fight, op: int, operand: int, top: int) -> None:
    """Call this before each instruction. At Op.END it leaves in `fight.natural` only the dice that count."""
    trace, rolls = fight.natural_trace, fight.natural_trace.rolls
    if op == Op.DICE:
        rolls[top - 2] = _STILL_IN_POOL
    elif op == Op.MIN or op == Op.MAX:
        left, right = fight.stack[top - 2], fight.stack[top - 1]
        winner, loser = (top - 1, top - 2) if (right > left) == (op == Op.MAX) else (top - 2, top - 1)
        rolls[top - 2] = _either_rolls(rolls[winner], rolls[loser])
    elif op == Op.SUBTRACT:
        rolls[top - 2] = _either_rolls(rolls[top - 2], rolls[top - 1])
    elif op < Op.DICE:
        rolls[top - 2] |= rolls[top - 1]
    elif op < Op.AT_LEDGE or op == Op.TAKE_ADVANTAGE:
        rolls[top] = 0
    elif op == Op.VARIABLE:
        rolls[top] = rolls[operand]
    elif op == Op.END_LET:
        rolls[top - 2] = rolls[top - 1]
    elif op == Op.JUMP_UNLESS:
        trace.tested = _either_rolls(rolls[top - 1], trace.tested)
    elif op == Op.ROLL_POOL:
        rolls[top - 3] = rolls[top - 2] & ~_STILL_IN_POOL | _begin_roll(fight)
    elif op == Op.MEMBER and fight.pool_size < DICE:
        trace.members[fight.pool_size] = rolls[top - 1]
        trace.tested = _either_rolls(rolls[top - 1], trace.tested)
    elif op == Op.ROLL_EACH:
        for place in range(fight.stack[top - 2], fight.pool_size):
            trace.members[place] = _SINGLE_DIE
    elif op == Op.TOTAL:
        result, kept, total = top - 4 * operand - 1, 0, _begin_roll(fight)
        for place in range(fight.stack[result], fight.pool_size):
            kept |= trace.members[place]
        rolls[result] = total if operand or kept == _SINGLE_DIE else kept
    elif op == Op.END:
        _keep_only(fight, _either_rolls(rolls[0], trace.tested))


@inlined
def _either_rolls(preferred: int, otherwise: int) -> int:
    return preferred if preferred != 0 else otherwise


@inlined
def _begin_roll(fight: Fight) -> int:
    """Returns the bit of the roll about to be added to `fight.natural`. Rolls past the limit share the last bit."""
    trace = fight.natural_trace
    if trace.count < NESTED_ROLLS:
        trace.totals_before[trace.count] = fight.natural
        trace.count += 1
    return 1 << (trace.count - 1)


@inlined
def _keep_only(fight: Fight, counted: int) -> None:
    trace, total_after = fight.natural_trace, fight.natural
    for roll in range(trace.count - 1, -1, -1):
        if counted >> roll & 1 == 0:
            fight.natural -= total_after - trace.totals_before[roll]
        total_after = trace.totals_before[roll]
    trace.count = trace.tested = 0
