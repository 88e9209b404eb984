"""The instructions for dice that are not plain: styles, keeping or counting from a pool, and named rolls."""

from sim.engine.dice.instructions import Op, Trait
from sim.engine.dice.rng import add_dice, throw
from sim.engine.state.book import UNLIMITED, Book
from sim.engine.state.codes import NOBODY, NOTHING, Fault, Log
from sim.engine.state.events import fail, log
from sim.engine.state.fight import Fight
from sim.jit.decorators import compiled, inlined

KEEPS, HIGHEST = 1, 2  # in the operand of KEEP


@compiled
def work_on_pool(book: Book, fight: Fight, op: int, operand: int, top: int, roller: int, purpose: int) -> int:
    """Carries out one instruction, and returns the new top of the stack.

    The stack holds the place where the pool starts, and above that the instruction's operands.
    """
    stack = fight.stack
    if op == Op.VARIABLE:
        stack[top] = stack[operand]
        return top + 1
    if op == Op.TAKE_ADVANTAGE:
        stack[top], fight.pool_advantage = fight.pool_advantage, 0
        return top + 1
    if op == Op.STYLE:
        for place in range(fight.last_added, fight.pool_size):
            _style(fight, place, operand, stack[top - 2], stack[top - 1])
        return top - 2
    if op == Op.TOTAL:
        top -= 4 * operand  # if it counts, the spans of successes and of failures are on the stack
        start, total = stack[top - 1], 0
        for place in range(start, fight.pool_size):
            face = fight.faces[place]
            if operand:
                face = int(stack[top] <= face <= stack[top + 1]) - int(stack[top + 2] <= face <= stack[top + 3])
            total += face
        stack[top - 1], fight.pool_size = total, start
        fight.natural += total
        return top
    if op == Op.END_LET:
        stack[top - 2] = stack[top - 1]
    elif op == Op.MEMBER:
        add_dice(fight, 1, 1)
        fight.faces[fight.pool_size - 1] = stack[top - 1]
    elif op == Op.KEEP:
        _keep(fight, stack[top - 2], operand, stack[top - 1])
    else:
        for place in range(stack[top - 2], fight.pool_size):
            fight.faces[place] = throw(book, fight, roller, purpose, place)
            log(fight, Log.DIE, roller, NOBODY, NOTHING, fight.faces[place], abs(fight.sides[place]), 1)
    return top - 1


@inlined
def _style(fight: Fight, place: int, trait: int, low: int, high: int) -> None:
    traits = fight.styles[place].traits
    if fight.sides[place] > 0:
        fight.sides[place] = -fight.sides[place]
        traits[Trait.LOW] = traits[Trait.PLAIN] = 1
        traits[Trait.EXPLODE] = traits[Trait.REROLL] = traits[Trait.ONCE] = traits[Trait.COUNTS] = 0
        traits[Trait.EXPLODE_TO] = traits[Trait.REROLL_TO] = traits[Trait.FAIL_TO] = -1
        traits[Trait.LISTED] = traits[Trait.FAIL] = 0
        traits[Trait.FLOOR], traits[Trait.CAP] = -UNLIMITED, UNLIMITED
    traits[trait] = low
    if trait == Trait.EXPLODE or trait == Trait.REROLL or trait >= Trait.COUNT:
        traits[trait + 1], traits[Trait.PLAIN], traits[Trait.COUNTS] = high, 0, trait >= Trait.COUNT
    if traits[Trait.FLOOR] > traits[Trait.CAP]:
        fail(fight, Fault.FLOOR_ABOVE_CAP, fight.formula)


@inlined
def _keep(fight: Fight, start: int, how: int, amount: int) -> None:
    """Sorts the pool, and takes out what is dropped. `NaturalTrace.members` stays in step with the faces."""
    faces, members, count = fight.faces, fight.natural_trace.members, fight.pool_size - start
    if amount < 0:
        fail(fight, Fault.NEGATIVE_DICE, fight.formula)
        return
    for place in range(start + 1, start + count):
        face, member, slot = faces[place], members[place], place
        while slot > start and faces[slot - 1] > face:
            faces[slot], members[slot] = faces[slot - 1], members[slot - 1]
            slot -= 1
        faces[slot], members[slot] = face, member
    going = count - min(amount, count) if how & KEEPS else min(amount, count)
    fight.pool_size -= going
    if (how & KEEPS != 0) == (how & HIGHEST != 0):
        for place in range(start, fight.pool_size):
            faces[place], members[place] = faces[place + going], members[place + going]
