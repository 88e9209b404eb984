"""Works out formulas during a fight."""

import math

from sim.engine.dice.formula_cache import forget_if_faulty, look_up
from sim.engine.dice.instructions import Op
from sim.engine.dice.natural import trace_natural
from sim.engine.dice.pools import work_on_pool
from sim.engine.dice.rng import add_dice, roll_pool
from sim.engine.space.geometry import distance, within
from sim.engine.space.sight import has_cover
from sim.engine.space.terrain import find_ledge
from sim.engine.state.book import UNLIMITED, Book
from sim.engine.state.codes import NOBODY, NOTHING, SLACK, Fact, Fault, Given, Log, Purpose
from sim.engine.state.events import fail, log
from sim.engine.state.fight import Fight, Fighter
from sim.engine.turns.activations import is_acting, is_in_use, part_of
from sim.formulas.limits import NUMBER, SIDES
from sim.jit.decorators import compiled, inlined, seldom
from sim.jit.records import lowest_bit, rarely


@inlined
def value(book: Book, fight: Fight, formula: int, user: int, target: int) -> int:
    """A formula's value. This is quick for the many formulas that are just a number."""
    if book.formulas[formula].fixed:
        return book.formulas[formula].plus
    return _value(book, fight, formula, user, target)


@compiled
def value_for(book: Book, fight: Fight, action: int, formula: int, user: int, target: int) -> int:
    """The value of a formula of a skill that is not resolving now. Conditions whose `only` names that skill count."""
    at_hand, actor = fight.action, fight.actor
    fight.action, fight.actor = action, user
    result = value(book, fight, formula, user, target)
    fight.action, fight.actor = at_hand, actor
    return result


@inlined
def simplest(book: Book, fight: Fight, formula: int, user: int, target: int) -> int:
    """The simplest packed version of the formula that is right for these two fighters now."""
    whole = book.formulas[formula]
    if (fight.fighters[user].condition_bits & whole.user_conditions) | (
        fight.fighters[target].condition_bits & whole.target_conditions
    ) == 0:
        formula = whole.unconditioned
    general = book.formulas[formula]
    if general.variants == 0:
        return formula
    return book.variants[general.variants + fight.fighters[target if general.of_target else user].build]


@compiled
def _value(book: Book, fight: Fight, formula: int, user: int, target: int) -> int:
    formula = simplest(book, fight, formula, user, target)
    if book.formulas[formula].fixed:
        return book.formulas[formula].plus
    if book.formulas[formula].least_margin != UNLIMITED:
        return int(fight.given[Given.MARGIN] >= book.formulas[formula].least_margin)
    if book.formulas[formula].rolls:
        return roll(book, fight, formula, user, target, user, Purpose.OTHER, 0)
    if not book.formulas[formula].cacheable:
        return _run(book, fight, formula, user, target, user, Purpose.OTHER)
    return _cached_value(book, fight, formula, user, target)


@compiled
def _cached_value(book: Book, fight: Fight, formula: int, user: int, target: int) -> int:
    if book.formulas[formula].fixed:
        return book.formulas[formula].plus
    cached, found = look_up(book, fight, formula, user, target)
    if not found:
        cached.value = _run(book, fight, formula, user, target, user, Purpose.OTHER)
        forget_if_faulty(fight, cached)
    return cached.value


@compiled
def roll(
    book: Book, fight: Fight, formula: int, user: int, target: int, roller: int, purpose: int, advantage: int
) -> int:
    start = fight.pool_size
    fight.pool_advantage = advantage
    flat = gather(book, fight, formula, user, target, roller, purpose)
    return finish_roll(book, fight, formula, roller, purpose, start, flat)


@inlined
def gather(book: Book, fight: Fight, formula: int, user: int, target: int, roller: int, purpose: int) -> int:
    """Add the formula's plain dice to the pool, unrolled, and return the rest of it."""
    plain = book.formulas[formula]
    if plain.code != 0:
        formula = simplest(book, fight, formula, user, target)
        plain = book.formulas[formula]
        if plain.cacheable and not plain.rolls:
            return _cached_value(book, fight, formula, user, target)
        if plain.code != 0:
            return _run(book, fight, formula, user, target, roller, purpose)
    if plain.dice > 0:
        fight.formula = formula
        add_dice(fight, plain.dice, plain.sides)
    return plain.plus


@inlined
def finish_roll(book: Book, fight: Fight, formula: int, roller: int, purpose: int, start: int, flat: int) -> int:
    total = flat + roll_pool(book, fight, roller, purpose, start, fight.pool_advantage, False)
    if fight.recording:
        log(fight, Log.ROLL, roller, NOBODY, NOTHING, total, formula, fight.pool_advantage)
    return total


@inlined
def total_modifier(book: Book, fight: Fight, who: int, channel: int, other: int) -> int:
    """All that the fighter's conditions add to a channel."""
    fighter = fight.fighters[who]
    if rarely(fighter.features >> channel & 1 == 1):
        return fighter.modifiers[channel] + _value(
            book, fight, book.builds[fighter.build].variable[channel], who, other
        )
    return fighter.modifiers[channel]


@inlined
def place_of(fighter: Fighter, condition: int) -> int:
    """The place of the condition among the fighter's conditions, or NOTHING."""
    for place in range(fighter.condition_count):
        if fighter.conditions[place].condition == condition:
            return place
    return NOTHING


@compiled
def _run(book: Book, fight: Fight, formula: int, user: int, target: int, roller: int, purpose: int) -> int:
    """Runs a formula's instructions on the stack machine. Dice that are simply added stay in the pool, unrolled."""
    stack, top = fight.stack, 0
    step = book.formulas[formula].code
    fight.formula = formula
    traced = book.formulas[formula].nests_dice and purpose == Purpose.CHECK
    while True:
        instruction = book.code[step]
        op = instruction.op
        step += 1
        if rarely(traced):
            trace_natural(fight, op, instruction.operand, top)
        if op <= Op.DICE:
            top -= 1
            stack[top - 1] = _combine(fight, op, stack[top - 1], stack[top])
        elif op == Op.AT_LEDGE:
            who = _whose(fight, instruction.whose, user, target)
            stack[top - 1] = find_ledge(book, fight.fighters[who], stack[top - 1], fight.probe)
        elif op == Op.NEARBY:
            who = _whose(fight, instruction.whose, user, target)
            stack[top - 1] = _count_near(fight, who, instruction.operand, stack[top - 1])
        elif op < Op.AT_LEDGE:
            stack[top] = _read(book, fight, op, instruction.operand, instruction.whose, user, target)
            top += 1
        elif op == Op.END:
            return stack[0]
        elif op > Op.END:
            top = work_on_pool(book, fight, op, instruction.operand, top, roller, purpose)
        elif op == Op.JUMP:
            step = instruction.operand
        elif op == Op.ROLL_POOL:
            top -= 2
            rolled = roll_pool(book, fight, roller, purpose, stack[top - 1], stack[top + 1], True)
            stack[top - 1] = _bounded(fight, stack[top] + rolled)
        else:
            top -= 1
            if op == Op.ADVANTAGE:
                fight.pool_advantage += stack[top]
            elif stack[top] == 0:
                step = instruction.operand


@inlined
def _bounded(fight: Fight, number: int) -> int:
    if abs(number) <= NUMBER:
        return number
    fail(fight, Fault.TOO_LARGE, fight.formula)
    return 0


@inlined
def _combine(fight: Fight, op: int, left: int, right: int) -> int:
    if op <= Op.MULTIPLY:
        return _bounded(fight, left + right if op == Op.ADD else left - right if op == Op.SUBTRACT else left * right)
    if op <= Op.DIVIDE_UP:
        if right == 0:
            fail(fight, Fault.DIVISION_BY_ZERO, fight.formula)
            return 0
        return left // right if op == Op.DIVIDE else -(-left // right)
    if op <= Op.ABS:
        return min(left, right) if op == Op.MIN else max(left, right) if op == Op.MAX else abs(left - right)
    if op <= Op.AT_MOST:
        return int(left < right if op == Op.LESS else left <= right)
    if op <= Op.UNEQUAL:
        return int((left == right) == (op == Op.EQUAL))
    if left < 0:
        fail(fight, Fault.NEGATIVE_DICE, fight.formula)
    elif right < 1 or right > SIDES:
        fail(fight, Fault.BAD_SIDES, fight.formula)
    else:
        add_dice(fight, left, right)
    return 0


@inlined
def _whose(fight: Fight, whose: int, user: int, target: int) -> int:
    who = target if whose & 1 else user
    if whose < 2:
        return who
    place = place_of(fight.fighters[who], (whose >> 1) - 1)
    return who if place == NOTHING else fight.fighters[who].conditions[place].applier


@compiled
def _count_near(fight: Fight, who: int, enemies: int, feet: int) -> int:
    fighter, count = fight.fighters[who], 0
    left = fight.upright[fighter.side ^ enemies] & ~(1 << who) if feet >= 0 else 0
    while left != 0:
        count, left = count + within(fighter, fight.fighters[lowest_bit(left)], feet), left & (left - 1)
    return count


@compiled
def _between(book: Book, fight: Fight, op: int, operand: int, who: int, other: int) -> bool:
    """Whether `who` has cover against the other fighter, or has the condition `operand` from it."""
    fighter = fight.fighters[who]
    if op == Op.COVER:
        return has_cover(book, fighter, fight.fighters[other])
    place = place_of(fighter, operand)
    return place != NOTHING and fighter.conditions[place].applier == other and other != who


@seldom
def _natural(fight: Fight, who: int) -> int:
    rolled = fight.finishing != NOTHING and fight.fighters[who].tried == fight.activations[fight.finishing].serial
    return fight.fighters[who].natural if rolled else 0


@seldom
def _spent(book: Book, fight: Fight, first_index: int) -> int:
    """What was paid for one part of the finishing skill."""
    activation = fight.activations[fight.finishing]
    for part in range(1, 1 + activation.tandem_count):
        if book.actions[part_of(activation, part)].first_index == first_index:
            return activation.spent[part]
    return activation.spent[0]


@inlined
def _read(book: Book, fight: Fight, op: int, operand: int, whose: int, user: int, target: int) -> int:
    if op == Op.NUMBER:
        return operand
    if op == Op.GIVEN:
        return fight.given[operand]
    if op == Op.ROUND:
        return fight.round_number
    if op == Op.DISTANCE:
        return math.ceil(distance(fight.fighters[user], fight.fighters[target]) - SLACK)
    if op == Op.NATURAL:
        return _natural(fight, user if target == fight.actor else target)
    if op == Op.OPEN_POOL:
        return fight.pool_size
    if op <= Op.VERSUS:
        return int(
            _between(book, fight, op, operand, _whose(fight, whose, user, target), user if whose & 1 else target)
        )
    if op <= Op.FACING:
        own = is_acting(fight, _whose(fight, whose, user, target))
        return int(own == (op == Op.USING) and is_in_use(book, fight, operand))
    fighter = fight.fighters[_whose(fight, whose, user, target)]
    if op == Op.FACT:
        return book.builds[fighter.build].facts[operand]
    if op == Op.MODIFIER:
        return fighter.modifiers[operand]
    if op == Op.MAX_HEALTH:
        return book.builds[fighter.build].facts[Fact.MAX_HEALTH]
    if op == Op.RESOURCE:
        return fighter.resources[operand]
    if op == Op.SPENT:
        return _spent(book, fight, operand)
    if op == Op.HAS:
        place = place_of(fighter, operand)
        return 0 if place == NOTHING else fighter.conditions[place].stacks
    return fighter.health if op == Op.HEALTH else fighter.stamina if op == Op.STAMINA else fighter.morale
