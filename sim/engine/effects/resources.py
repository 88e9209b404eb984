"""Paying, gaining and refilling resources, such as mana."""

from sim.engine.dice.evaluator import roll, value_for
from sim.engine.state.book import FORMULA_ZERO, Action, Book, ResourcePool
from sim.engine.state.codes import NOTHING, Change, Log, Purpose, Refill
from sim.engine.state.events import log
from sim.engine.state.fight import Activation, Choice, Fight
from sim.engine.turns.activations import part_of
from sim.jit.decorators import compiled, inlined


@inlined
def _price(book: Book, fight: Fight, who: int, action: Action, cost: int) -> int:
    formula = book.costs[cost].amount
    if book.formulas[formula].fixed:
        return max(0, book.formulas[formula].plus)
    return max(0, value_for(book, fight, action.index, formula, who, who))


@compiled
def can_pay(book: Book, fight: Fight, who: int, action: Action) -> bool:
    for cost in range(action.first_cost, action.end_cost):
        if _price(book, fight, who, action, cost) > fight.fighters[who].resources[book.costs[cost].resource]:
            return False
    return True


@compiled
def _total_price(book: Book, fight: Fight, choice: Choice, resource: int) -> int:
    """What the chooser's skill and its Tandems cost together."""
    total = 0
    for part in range(-1, choice.tandem_count):
        action = book.actions[choice.action if part < 0 else choice.tandems[part]]
        for cost in range(action.first_cost, action.end_cost):
            if book.costs[cost].resource == resource:
                total += _price(book, fight, fight.chooser, action, cost)
    return total


@compiled
def can_pay_together(book: Book, fight: Fight, choice: Choice) -> bool:
    fighter = fight.fighters[fight.chooser]
    for part in range(choice.tandem_count):
        tandem = book.actions[choice.tandems[part]]
        for cost in range(tandem.first_cost, tandem.end_cost):
            if (
                _total_price(book, fight, choice, book.costs[cost].resource)
                > fighter.resources[book.costs[cost].resource]
            ):
                return False
    return True


@compiled
def pay(book: Book, fight: Fight, activation: Activation, credit: int) -> None:
    """Every price is worked out before any is paid, since one may depend on another resource."""
    who, count = activation.user, 0
    for part in range(1 + activation.tandem_count):
        action = book.actions[part_of(activation, part)]
        for cost in range(action.first_cost, action.end_cost):
            bill = fight.bills[count]
            bill.resource, bill.amount = book.costs[cost].resource, _price(book, fight, who, action, cost)
            activation.spent[part], count = bill.amount, count + 1
    for place in range(count):
        bill = fight.bills[place]
        left = fight.fighters[who].resources[bill.resource] - bill.amount
        fight.fighters[who].total_spent[bill.resource] += bill.amount
        _set(fight, who, who, bill.resource, left, credit, Change.PAID)


@inlined
def _set(fight: Fight, source: int, who: int, resource: int, amount: int, credit: int, why: int) -> None:
    fighter = fight.fighters[who]
    change, fighter.resources[resource] = amount - fighter.resources[resource], amount
    fighter.resource_digest += change != 0
    if change != 0 or why == Change.GAINED:
        log(fight, Log.RESOURCE, source, who, credit, change, amount, 4 * resource + why)


@inlined
def _within_limits(pool: ResourcePool, amount: int) -> int:
    return max(0, min(amount, pool.most))


@compiled
def gain(book: Book, fight: Fight, source: int, who: int, resource: int, amount: int, credit: int) -> None:
    """It does nothing to a fighter whose maximum is 0."""
    fighter = fight.fighters[who]
    for index in range(book.builds[fighter.build].first_pool, book.builds[fighter.build].end_pool):
        if book.pools[index].resource == resource:
            total = _within_limits(book.pools[index], fighter.resources[resource] + amount)
            _set(fight, source, who, resource, total, credit, Change.GAINED)


@compiled
def fill_resources(book: Book, fight: Fight, who: int) -> None:
    """For a fighter that enters the fight."""
    fighter = fight.fighters[who]
    for resource in range(book.resource_count):
        fighter.resources[resource] = 0
    for index in range(book.builds[fighter.build].first_pool, book.builds[fighter.build].end_pool):
        fighter.resources[book.pools[index].resource] = book.pools[index].start
    fighter.resource_digest += 1


@compiled
def refill(book: Book, fight: Fight, who: int, moment: int) -> None:
    """Call this as a round starts, and as the fighter's turn does. On its turn it then regains some too."""
    fighter = fight.fighters[who]
    for index in range(book.builds[fighter.build].first_pool, book.builds[fighter.build].end_pool):
        pool = book.pools[index]
        if pool.refill == moment:
            _set(fight, who, who, pool.resource, pool.start, NOTHING, Change.REFILLED)
        if moment == Refill.TURN and pool.regain != FORMULA_ZERO:
            amount = roll(book, fight, pool.regain, who, who, who, Purpose.OTHER, 0)
            total = _within_limits(pool, fighter.resources[pool.resource] + amount)
            _set(fight, who, who, pool.resource, total, NOTHING, Change.REGAINED)
