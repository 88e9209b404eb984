"""Paying for skills, and gaining, regaining and refilling resources."""

from auditor import dice
from auditor.formulas import Pool, evaluate


def price(fight, user, cost, labels):
    """The least and the most that one cost can be."""
    with fight.within_skill(user, labels):
        ends = [max(0, evaluate(end, user)) for end in ((cost,) if isinstance(cost, str) else cost)]
    return ends[0], ends[-1]


def pay(fight, active, parts):
    """`parts` has the name, data and labels of the skill and each Tandem. A choice of amount is read from the log."""
    user, log = active.user, fight.log
    bills = [
        (name, resource, len(skill.costs) == 1 or not isinstance(cost, str), *price(fight, user, cost, labels))
        for name, skill, labels in parts
        for resource, cost in skill.costs.items()
    ]
    for name, resource, is_spent, least, most in bills:
        amount = -log.next["amount"] if least < most and log.shows("resource") else least
        if not least <= amount <= min(most, user.resources[resource]):
            log.fail(f"it cannot pay {amount} {resource} for {name}")
        if is_spent:
            active.spent[name] = amount
        fight.seen["amount chosen"] += least < most
        if amount:
            _change(fight, user, user, resource, -amount, "paid")


def _change(fight, user, fighter, resource, amount, why):
    before = fighter.resources[resource]
    left = fighter.resources[resource] = max(0, min(before + amount, fighter.most_of(resource)))
    fight.take("resource", user, fighter, resource=resource, detail=why, amount=left - before, left=left)


def gain(fight, user, fighter, resource, pool):
    if fighter.most_of(resource):
        _change(fight, user, fighter, resource, dice.total(fight, fight.log.next["text"], pool), "gained")
    else:
        dice.rolled(fight, pool)


def refill(fight, fighter, moment):
    """`moment` is "round" or "turn". A change of nothing has no event, but its dice have one."""
    for name, resource in fight.data.resources.items():
        if resource.refill == moment and (short := fighter.start_of(name) - fighter.resources[name]):
            _change(fight, fighter, fighter, name, short, "refilled")
        if moment == "turn" and fighter.most_of(name):
            _regain(fight, fighter, name, evaluate(resource.regain, fighter))


def _regain(fight, fighter, name, amount):
    apart = isinstance(amount, Pool) and fight.log.shows("roll")
    if isinstance(amount, Pool):
        amount = dice.rolled(fight, amount) if apart else dice.total(fight, fight.log.next["text"], amount)
    before = fighter.resources[name]
    if max(0, min(before + amount, fighter.most_of(name))) != before:
        _change(fight, fighter, fighter, name, amount, "regained")


def refill_for_the_round(fight):
    for fighter in fight.log.in_its_order(fight.fighters):
        refill(fight, fighter, "round")
