"""What one effect is worth, in points of health, to the side of the fighter that gets it."""

from sim.agents.mind import Mind
from sim.agents.tactical.estimates import average
from sim.agents.tactical.footing import exposure, gap_now, moves_for
from sim.agents.tactical.outlook import LATER, health_weight, threat_weight, turns_left
from sim.agents.tactical.worth_of_ground import of_dashing, of_hampering, of_lifting, of_pushing
from sim.agents.tactical.worth_of_numbers import of_taunting
from sim.engine.dice.evaluator import place_of
from sim.engine.effects.conditions import bear, drop_condition, taunter
from sim.engine.space.geometry import within
from sim.engine.state.book import FORMULA_ZERO, Book, PackedEffect
from sim.engine.state.codes import NOBODY, NOTHING, EffectKind, Fact, Until
from sim.engine.state.fight import Fight
from sim.engine.state.standing import side_of
from sim.engine.turns.activations import active, known_skill
from sim.jit.decorators import compiled, inlined, seldom

_EDGE = 1.3  # a stronger turn also ends the fight sooner


@inlined
def _rest_of_turn(fight: Fight, mind: Mind, who: int) -> float:
    if who != fight.turn or not mind.engaged:
        return 0.0
    return max(0, fight.ticks_left - mind.appraisal.ticks) / mind.styles[who].turn_ticks


@compiled
def _danger(book: Book, fight: Fight, mind: Mind, who: int) -> float:
    """Protection is worth more to a fighter that enemies can get at, and that is hurt."""
    fighter = fight.fighters[who]
    hits = exposure(book, fight, mind, who, fighter.x, fighter.y, fighter.z)[1]
    hurt = 1 - fighter.health / book.builds[fighter.build].facts[Fact.MAX_HEALTH]
    return (0.5 + min(1.0, hits / max(0.1, mind.styles[who].hits_taken)) / 2) * (1 + hurt)


@seldom
def _caught_in_aura(book: Book, fight: Fight, mind: Mind, who: int, radius: float) -> float:
    """The enemies that will be in it. One that is not yet counts for half, if either means to close with the other."""
    fighter, caught = fight.fighters[who], 0.0
    first, end = side_of(book, 1 - fighter.side)
    for other in range(first, end):
        if fight.fighters[other].health > 0:
            closing = mind.styles[who].reach <= radius or (
                mind.styles[other].reach <= radius and not mind.styles[who].outranges
            )
            caught += 1.0 if within(fighter, fight.fighters[other], radius) else 0.5 * closing
    return min(caught, 1 + (caught - 1) / 2)


@compiled
def _over_time(book: Book, fight: Fight, mind: Mind, who: int, condition: int, until: int, turns: float) -> float:
    """One stack of a condition, from now until it ends."""
    boon, style = mind.boons[condition].of[who], mind.styles[who]
    if boon.offence == 0 and boon.guard == 0 and boon.turn_start == 0 and boon.turn_end == 0:
        return 0.0
    life, now = turns_left(book, fight, mind, who), _rest_of_turn(fight, mind, who)
    own_turns = starts = ends = rounds = min(turns, life) if until == Until.TURNS else life
    if until == Until.USED:
        return LATER * (boon.offence / max(1.0, style.hits) + boon.guard / max(1.0, style.hits_taken))
    if until == Until.TURN_START:
        own_turns, starts, ends, rounds = 0.0, 1.0, 0.0, 1.0
    elif until == Until.TURN_END:
        own_turns = starts = ends = rounds = 0.0 if who == fight.turn else 1.0
    if who == fight.turn:
        ends += 1
    elif fight.fighters[who].side != mind.appraisal.side:
        rounds += 0.5
    lists = boon.turn_start * starts + boon.turn_end * ends
    if mind.surveying:
        return lists
    if boon.aura > 0 and lists > 0:
        lists *= _caught_in_aura(book, fight, mind, who, boon.aura)
    if boon.guard > 0:
        rounds *= _danger(book, fight, mind, who)
    offence = _EDGE * boon.offence * (now + LATER * own_turns) * threat_weight(fight, mind, who)
    return offence + LATER * (boon.guard * rounds + lists) * health_weight(fight, mind, who)


@compiled
def of_applying(book: Book, fight: Fight, mind: Mind, who: int, condition: int, until: int, turns: float) -> float:
    fighter = fight.fighters[who]
    place = place_of(fighter, condition)
    worth = _over_time(book, fight, mind, who, condition, until, turns)
    if place == NOTHING or mind.surveying:
        return worth - of_hampering(book, fight, mind, who, condition, turns if until == Until.TURNS else 1.0)
    borne = fighter.conditions[place]
    if borne.stacks < book.conditions[condition].stacks:
        return worth
    if borne.until != Until.TURNS or until == Until.USED:
        return 0.0
    # Only the turns that renewing it adds count.
    added = worth - _over_time(book, fight, mind, who, condition, Until.TURNS, borne.ends - fighter.turns_started)
    # They could be had for the same price when it is about to run out.
    early = borne.ends > fighter.turns_started + (who != fight.turn)
    return added * borne.stacks * (0.12 if early else 1.0) if added * worth > 0 else 0.0


@seldom
def _of_warding(book: Book, fight: Fight, mind: Mind, user: int, who: int, effect: PackedEffect, turns: float) -> float:
    """A ward is health that has to be lost while it lasts."""
    fighter, place = fight.fighters[who], place_of(fight.fighters[who], effect.condition)
    # The formula speaks of the bearer and the source, so it is tried on.
    borrowed = place == NOTHING
    place = bear(book, fight, who, effect.condition, user, NOTHING) if borrowed else place
    if place == NOTHING:
        return 0.0
    amount = average(book, fight, book.conditions[effect.condition].absorb, who, user)
    if fighter.conditions[place].stacks == book.conditions[effect.condition].stacks:
        amount -= fighter.conditions[place].ward
    if borrowed:
        drop_condition(book, fighter, place)
        fight.serial -= 1
    if mind.surveying:
        return 0.8 * amount
    rounds = turns_left(book, fight, mind, who) + 1
    rounds = rounds if effect.until == Until.FIGHT_ENDS else min(rounds, turns if effect.until == Until.TURNS else 1.0)
    coming = exposure(book, fight, mind, who, fighter.x, fighter.y, fighter.z)[0]
    coming += (rounds - 1) * 1.5 * mind.pressure[fighter.side] / fight.standing[fighter.side]
    hurt = 1 - fighter.health / book.builds[fighter.build].facts[Fact.MAX_HEALTH]
    return max(0.0, min(amount, 0.8 * coming)) * (0.9 + hurt / 2) * health_weight(fight, mind, who)


@inlined
def _of_condition(
    book: Book, fight: Fight, mind: Mind, user: int, who: int, effect: PackedEffect, turns: float
) -> float:
    condition = book.conditions[effect.condition]
    worth = of_applying(book, fight, mind, who, effect.condition, effect.until, turns)
    if condition.absorb != FORMULA_ZERO and fight.fighters[who].health > 0:
        worth += _of_warding(book, fight, mind, user, who, effect, turns)
    if condition.must_target and not mind.surveying and taunter(book, fight, who) == NOBODY:
        lasts = turns if effect.until == Until.TURNS else 2.0 if effect.until == Until.FIGHT_ENDS else 1.0
        worth -= of_taunting(book, fight, mind, user, who) * min(lasts, max(1.0, turns_left(book, fight, mind, who)))
    return worth


@compiled
def of_removing(book: Book, fight: Fight, mind: Mind, who: int, condition: int) -> float:
    fighter = fight.fighters[who]
    place = place_of(fighter, condition)
    if place == NOTHING or fighter.conditions[place].stacks == fighter.conditions[place].innate:
        return 0.0
    borne = fighter.conditions[place]
    worth = (borne.innate - borne.stacks) * _over_time(
        book, fight, mind, who, condition, borne.until, borne.ends - fighter.turns_started
    )
    worth -= borne.ward
    if mind.boons[condition].of[who].delay > 0:
        stranded = moves_for(mind.styles[who], gap_now(book, fight, mind, who)) > 0
        worth += (1 + mind.styles[who].threat) * (0.6 if stranded else 0.05)
    return worth


@compiled
def of_adjusting(book: Book, fight: Fight, mind: Mind, who: int, kind: int, amount: float) -> float:
    fighter, style = fight.fighters[who], mind.styles[who]
    facts = book.builds[fighter.build].facts
    if fighter.health == 0:
        return 0.0
    if kind == EffectKind.HEAL:
        most = facts[Fact.MAX_HEALTH]
        if mind.surveying:
            return 0.7 * amount
        # Health matters more the less of it is left, and what would spill over is wasted.
        healed = min(amount, most - fighter.health)
        return (
            max(0.0, healed - (amount - healed) / 2) * (1.5 - fighter.health / most) * health_weight(fight, mind, who)
        )
    if kind == EffectKind.STAMINA:
        room = facts[Fact.MAX_STAMINA] if mind.surveying else facts[Fact.MAX_STAMINA] - fighter.stamina
        useful = style.worth_saving + (style.budget if who == fight.turn or mind.surveying else 0)
        after = fighter.stamina + max(-fighter.stamina, min(amount, room))
        return style.price * (amount if mind.surveying else min(after, useful) - min(fighter.stamina, useful))
    if kind == EffectKind.MORALE:
        limit = book.rules.morale_limit
        change = max(-limit, min(fighter.morale + amount, limit)) - fighter.morale
        return change * style.morale * (LATER * turns_left(book, fight, mind, who) + _rest_of_turn(fight, mind, who))
    if who == fight.turn and amount > 0 and not (mind.engaged and fighter.stamina > style.strike_stamina):
        return 0.0
    return max(-style.turn_ticks, amount) * style.threat / style.turn_ticks * threat_weight(fight, mind, who)


@inlined
def in_time(mind: Mind, halts: bool, ticks: int) -> float:
    """The chance that a reaction finishes before the skill that provoked it."""
    return 1.0 if halts or ticks < mind.provoking_ticks else mind.wins_ties if ticks == mind.provoking_ticks else 0.0


@compiled
def of_interrupting(book: Book, fight: Fight, mind: Mind, who: int, halts: bool) -> float:
    if mind.surveying:
        return -mind.incoming * in_time(mind, halts, mind.appraisal.ticks)
    lost = 0.0
    for place in range(fight.active_count):
        activation = active(fight, place)
        first = (
            activation.remaining + (fight.fighters[fight.chooser].rank < fight.fighters[who].rank)
            > mind.appraisal.ticks
        )
        if activation.user == who and (halts or activation.carried_over or first):
            lost += mind.typical[known_skill(fight, who, book.actions[activation.action])]
    return -lost * threat_weight(fight, mind, who)


@compiled
def of_effect(
    book: Book, fight: Fight, mind: Mind, effect: PackedEffect, user: int, who: int, target: int, halts: bool
) -> float:
    """Any effect but damage, checks and clashes."""
    amount = average(book, fight, effect.amount, user, target)
    if effect.kind == EffectKind.APPLY:
        return _of_condition(book, fight, mind, user, who, effect, amount)
    if effect.kind <= EffectKind.SECONDS:
        return of_adjusting(book, fight, mind, who, effect.kind, amount)
    if effect.kind == EffectKind.INTERRUPT:
        return of_interrupting(book, fight, mind, who, halts)
    if mind.surveying:
        return 0.0
    if effect.kind == EffectKind.REMOVE:
        return of_removing(book, fight, mind, who, effect.condition)
    if effect.kind == EffectKind.PUSH:
        return of_pushing(book, fight, mind, target if who == user else user, who, int(amount))
    if effect.kind == EffectKind.DASH:
        return of_dashing(book, fight, mind, user, target, int(amount))
    return of_lifting(book, fight, mind, who) if effect.kind == EffectKind.LIFT else 0.0
