"""Fits the options at hand into the time and stamina of one turn."""

from sim.agents.mind import OPTIONS, Mind, Option, Stage
from sim.engine.effects.conditions import stamina_for
from sim.engine.state.book import UNLIMITED, Book
from sim.engine.state.codes import NOBODY, NOTHING, Thing
from sim.engine.state.fight import Fight
from sim.jit.decorators import compiled, inlined
from sim.jit.records import copy, either, rarely

WORTHWHILE = 0.005
_MOST_USES = 12  # of one option in a plan
SKILL_BITS = 55  # an option's exclusive bits are these for skills, then one for walking, then those for triggers
WALKS = 1 << SKILL_BITS  # a plan has one walk to the mark, or else keeps away from it


@inlined
def draft_option(book: Book, fight: Fight, mind: Mind, who: int, index: int, target: int) -> Option:
    """The next free option, filled in for a plain use of the action. `keep_option` makes it count."""
    option, action = mind.options[mind.option_count], book.actions[index]
    option.action, option.target, option.thing, option.goal = index, target, Thing.NONE, NOBODY
    option.stamina, option.ticks, option.tandem_count = stamina_for(book, fight, who, action), action.ticks, 0
    option.count, option.exclusive, option.stage, option.ready = UNLIMITED, 0, Stage.STRIKE, True
    option.spread = option.hits = 0.0
    option.decay = 1.0
    return option


@inlined
def keep_option(mind: Mind) -> None:
    if mind.options[mind.option_count].worth <= WORTHWHILE:
        return
    if mind.option_count == OPTIONS - 1:
        _replace_poorest(mind)
    else:
        mind.option_count += 1


@compiled
def _replace_poorest(mind: Mind) -> None:
    poorest = mind.option_count
    for place in range(mind.option_count):
        if _thrift(mind.options[place]) < _thrift(mind.options[poorest]):
            poorest = place
    copy(mind.options[mind.option_count], mind.options[poorest])


@inlined
def _thrift(option: Option) -> float:
    return option.worth / (10 + option.ticks + option.stamina)


@compiled
def plan_turn(mind: Mind, ticks: int, stamina: int, price: float, worth_saving: int) -> tuple[int, float]:
    """The option to start now (or NOTHING), and the worth of the best plan. Each option's `planned` is its count.

    A plan starts with one option and is filled greedily with the densest. Stamina left over is worth
    `price` a point up to `worth_saving`: the regain covers the rest.
    """
    mind.ranked[0] = 0
    if mind.option_count > 1:
        _rank(mind, ticks, stamina)
    best, best_worth = NOTHING, price * min(stamina, worth_saving)
    for place in range(mind.option_count):
        worth = _fill(mind, mind.ranked[place], ticks, stamina, price, worth_saving)
        if worth > best_worth + WORTHWHILE:
            best, best_worth = mind.ranked[place], worth
            for each in range(mind.option_count):
                mind.options[each].planned = mind.options[each].tried
    if best == NOTHING:
        return NOTHING, 0.0
    lead = NOTHING
    for place in range(mind.option_count):
        option = mind.options[place]
        if option.planned > 0 and option.ready and (lead == NOTHING or _comes_before(option, mind.options[lead])):
            lead = place
    return lead, best_worth


@inlined
def _comes_before(option: Option, other: Option) -> bool:
    return option.stage < other.stage or (option.stage == other.stage and option.worth > other.worth)


@inlined
def _rank(mind: Mind, ticks: int, stamina: int) -> None:
    for place in range(mind.option_count):
        option = mind.options[place]
        option.density = option.worth / max(option.ticks * (stamina + 1), option.stamina * (ticks + 1), 1)
        rank = place
        while rank > 0 and mind.options[mind.ranked[rank - 1]].density < option.density:
            mind.ranked[rank] = mind.ranked[rank - 1]
            rank -= 1
        mind.ranked[rank] = place


@inlined
def _fill(mind: Mind, first: int, ticks: int, stamina: int, price: float, worth_saving: int) -> float:
    forced = mind.options[first]
    if forced.ticks > ticks or forced.stamina > stamina:
        return 0.0
    worth, taken = forced.worth, forced.exclusive
    ticks, stamina = ticks - forced.ticks, stamina - forced.stamina
    for place in range(mind.option_count):
        option, is_forced = mind.options[mind.ranked[place]], mind.ranked[place] == first
        option.tried = int(is_forced)
        most = either((option.exclusive & taken != 0) & (not is_forced), 0, min(option.count, _MOST_USES))
        gain = either(is_forced, option.worth * option.decay, option.worth)
        while True:
            # Whether the first use fits is a toss-up, and so is worked out without a branch. A second is rare.
            fits = (option.tried < most) & (option.ticks <= ticks) & (option.stamina <= stamina)
            saved = price * (min(stamina, worth_saving) - min(stamina - option.stamina, worth_saving))
            if rarely(fits & (gain <= saved)):
                break
            option.tried += fits
            worth, taken = worth + either(fits, gain, 0.0), taken | either(fits, option.exclusive, 0)
            ticks, stamina = ticks - either(fits, option.ticks, 0), stamina - either(fits, option.stamina, 0)
            if not rarely((option.tried < most) & (option.ticks <= ticks) & (option.stamina <= stamina)):
                break
            gain *= option.decay
    return worth + price * min(stamina, worth_saving)
