"""The damage effect. Damage to another fighter is a hit, unless it is damage over time."""

from sim.engine.dice.evaluator import finish_roll, gather, total_modifier, value
from sim.engine.effects.conditions import advantage_on, net_advantage, use_up
from sim.engine.effects.damage import defense_against, penetrated, wound
from sim.engine.effects.frames import open_branch, set_off
from sim.engine.state.book import BEARS_ON_DAMAGED, BEARS_ON_HIT, BEARS_ON_KILL, Book, Feature, PackedEffect
from sim.engine.state.codes import NOBODY, NOTHING, Channel, Harm, Log, Moment, Occasion, Purpose, Trigger
from sim.engine.state.events import log
from sim.engine.state.fight import Fight, Frame
from sim.engine.turns.reactions import raise_offer
from sim.jit.decorators import compiled, inlined
from sim.jit.records import rarely

_DEALING = (1 << Channel.DAMAGE) | (1 << Channel.PENETRATION) | (1 << Channel.DAMAGE_ADVANTAGE)
_SET_OFF = Feature.IS_USED_UP | sum(Feature.LIST << each for each in (Moment.ON_HIT, Moment.ON_DAMAGED, Moment.ON_KILL))
_TAKING = (1 << Channel.DEFENSE) | (1 << Channel.ARMOR)


@inlined
def harm_of(effect: PackedEffect, user: int, who: int) -> int:
    return Harm.OVER_TIME if effect.over_time else Harm.SELF if who == user else Harm.HIT


@inlined
def deal_damage(book: Book, fight: Fight, frame: Frame, effect: PackedEffect, target: int) -> None:
    """Deals the damage to the frame's recipient. `target` is the fighter that its formulas call the target."""
    user, who = frame.user, frame.recipient
    harm = harm_of(effect, user, who)
    fight.damage_tags, fight.damage_source = effect.tags, NOBODY if who == user else user
    penetration = value(book, fight, effect.penetration, user, target)
    advantage = value(book, fight, effect.advantage, user, target)
    defense = defense_against(book, fight, user, who, harm)
    boosted = harm == Harm.HIT and fight.fighters[user].condition_count > 0
    if boosted:
        penetration += total_modifier(book, fight, user, Channel.PENETRATION, who)
        advantage += advantage_on(book, fight, user, Channel.DAMAGE_ADVANTAGE, who)

    start, flat = fight.pool_size, 0
    if fight.has_extra and harm == Harm.HIT and frame.condition == NOTHING:
        start, flat, fight.has_extra = 0, fight.extra_damage, False
    fight.pool_advantage = net_advantage(book, advantage)
    flat += gather(book, fight, effect.amount, user, target, user, Purpose.DAMAGE)
    if boosted:
        flat += _added_damage(book, fight, user, who)
    total = finish_roll(book, fight, effect.amount, user, Purpose.DAMAGE, start, flat)

    stopped = penetrated(defense, penetration)
    log(fight, Log.DEFENSE, user, who, NOTHING, stopped, defense, penetration)
    if effect.halved:
        total //= 2
        log(fight, Log.HALVE, user, who, NOTHING, total, 0, 0)
    amount = max(total - stopped, book.rules.minimum_damage if harm == Harm.HIT else 0)
    amount = wound(book, fight, user, who, amount, frame.credit, harm, effect.tags)
    if harm == Harm.HIT:
        if rarely(book.triggers & Trigger.DAMAGED != 0) and amount > 0 and frame.condition == NOTHING:
            _offer_damaged(fight, user, who)
        if rarely((fight.fighters[user].features | fight.fighters[who].features) & _SET_OFF != 0):
            _set_off_conditions(book, fight, frame, effect, amount)
        if rarely(effect.success.first < effect.success.end) and not frame.chained:
            open_branch(fight, frame, effect.success, who, frame.margin, True)
    fight.damage_tags = 0


@compiled
def _added_damage(book: Book, fight: Fight, user: int, who: int) -> int:
    """The damage that the user's conditions add. Their dice join the hit's pool."""
    fighter = fight.fighters[user]
    formula = book.builds[fighter.build].variable[Channel.DAMAGE]
    return fighter.modifiers[Channel.DAMAGE] + gather(book, fight, formula, user, who, user, Purpose.DAMAGE)


@compiled
def _offer_damaged(fight: Fight, user: int, who: int) -> None:
    hurt = fight.fighters[who]
    if hurt.health > 0 and hurt.side != fight.fighters[user].side and (fight.damaged >> who) & 1 == 0:
        fight.damaged |= 1 << who
        raise_offer(fight, Occasion.DAMAGED, user, who, fight.activations[fight.finishing].action, 0)


@compiled
def _set_off_conditions(book: Book, fight: Fight, frame: Frame, effect: PackedEffect, amount: int) -> None:
    user, who, base = frame.user, frame.recipient, fight.depth
    dealing, taking = _DEALING, _TAKING
    if fight.fighters[who].health == 0:  # even in a chained list, since each kill leaves one fighter fewer
        dealing |= BEARS_ON_KILL
        set_off(book, fight, user, Moment.ON_KILL, who, base)
        base = fight.depth
    if not frame.chained:
        dealing, taking = dealing | BEARS_ON_HIT, taking | BEARS_ON_DAMAGED * (amount > 0)
        set_off(book, fight, user, Moment.ON_HIT, who, base)
        if amount > 0:
            set_off(book, fight, who, Moment.ON_DAMAGED, user, base)
    formula = book.formulas[effect.amount]
    use_up(book, fight, user, dealing | formula.reads, who)
    use_up(book, fight, who, taking | formula.target_reads, user)
