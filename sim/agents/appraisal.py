"""What using a skill on a target is worth, read from its effects and never from its name."""

import math

from sim.agents.estimates import at_least, average, chance_that, chance_to_reach, check_odds, estimate, with_advantage
from sim.agents.mind import Mind, Option
from sim.agents.worth import in_time, of_effect
from sim.combat.book import Action, Book, Effect, EffectList
from sim.combat.codes import NOBODY, Channel, Does, Fact, Given, Harm, Thing, To, ToHit
from sim.combat.damage import defense_against, penetrated
from sim.combat.finishing import in_area
from sim.combat.formulas import variable
from sim.combat.hits import harm_of
from sim.combat.state import Fight
from sim.compiled.decorators import compiled, inlined

KILL = 1.5  # a fallen fighter is worth this many of its turns


@inlined
def begin_appraisal(mind: Mind, side: int, ticks: int) -> None:
    appraisal = mind.appraisal
    appraisal.side, appraisal.ticks = side, ticks
    appraisal.extra = appraisal.hits = appraisal.spread = appraisal.once = appraisal.takes = 0.0
    appraisal.stands_off = False
    appraisal.lasting = appraisal.prepares = appraisal.parts = appraisal.halts = appraisal.around = False
    appraisal.thrown = NOBODY
    fresh_target(mind)


@inlined
def fresh_target(mind: Mind) -> None:
    mind.appraisal.damage, mind.appraisal.alive, mind.appraisal.pushed = 0.0, 1.0, NOBODY


@compiled
def appraise(book: Book, fight: Fight, mind: Mind, user: int, option: Option) -> float:
    """The option's action with its Tandems, for the user's side. `mind.appraisal` then says more."""
    action, fighter = book.actions[option.action], fight.fighters[user]
    x, y, z = fighter.x, fighter.y, fighter.z
    begin_appraisal(mind, fight.fighters[user].side, option.ticks)
    mind.appraisal.halts = action.halt
    if option.thing == Thing.CREATURE:
        mind.appraisal.thrown = option.thing_index
    if action.adds_damage or option.tandem_count > 0:
        _gather_extra(book, fight, mind, user, option)
    worth = _on_fighter(book, fight, mind, user, option, action, option.target)
    if action.radius >= 0:
        mind.appraisal.around = True
        for other in range(book.fighter_count):
            if other != option.target and in_area(fight, action, option.target, other) and not mind.surveying:
                fresh_target(mind)
                worth += _on_fighter(book, fight, mind, user, option, action, other)
    fighter.x, fighter.y, fighter.z = x, y, z  # a dash is tried for real, so that later effects see the new distance
    return worth


@compiled
def _gather_extra(book: Book, fight: Fight, mind: Mind, user: int, option: Option) -> None:
    for part in range(-1, option.tandem_count):
        effects = book.actions[option.action if part < 0 else option.tandems[part]].effects
        for index in range(effects.first, effects.end):
            effect = book.effects[index]
            if effect.does == Does.EXTRA_DAMAGE:
                often = chance_that(book, fight, effect.when, user, option.target, 0.0)
                often *= average(book, fight, effect.times, user, option.target)
                mind.appraisal.extra += often * average(book, fight, effect.amount, user, option.target)


@inlined
def _on_fighter(book: Book, fight: Fight, mind: Mind, user: int, option: Option, action: Action, target: int) -> float:
    lands = 1.0
    if action.rolls_to_hit and target != user:
        clash = book.rules.to_hit == ToHit.CLASH
        lands, _, _ = check_odds(book, fight, user, target, action.to_hit, action.evade, 0.0, clash)
    worth = appraise_list(book, fight, mind, action.effects, user, target, lands)
    for tandem in range(option.tandem_count):
        worth += appraise_list(book, fight, mind, book.actions[option.tandems[tandem]].effects, user, target, lands)
    return worth


@compiled
def appraise_list(
    book: Book, fight: Fight, mind: Mind, effects: EffectList, user: int, target: int, lands: float
) -> float:
    """Nested effects follow their parent, so one pass can carry each depth's odds down to the next."""
    appraisal = mind.appraisal
    mind.branches[0].who, mind.branches[0].best_margin = target, 0.0
    worth, index = 0.0, effects.first
    while index < effects.end:
        effect = book.effects[index]
        branch = mind.branches[effect.depth]
        who = branch.who if effect.to == To.TARGET else user if effect.to == To.SELF else appraisal.thrown
        spoken_of = branch.who if effect.to == To.SELF else who
        if effect.depth == 0:
            often, margin = lands if effect.to != To.SELF else 1.0 - appraisal.around, 0.0
        else:
            often = branch.failure if effect.on_failure else branch.success
            margin = branch.worst_margin if effect.on_failure else branch.best_margin
        if who != NOBODY:
            often *= chance_that(book, fight, effect.when, user, spoken_of, margin)
        if who == NOBODY or often <= 0:
            index = effect.after
            continue
        index += 1
        fight.given[Given.MARGIN] = int(margin / 2)
        times = average(book, fight, effect.times, user, spoken_of)
        sign = 1.0 if fight.fighters[who].side == appraisal.side else -1.0
        inner = mind.branches[effect.depth + 1]
        inner.who, inner.success, inner.best_margin = who, often * times, margin
        if effect.does == Does.DAMAGE:
            worth -= sign * _harm(book, fight, mind, effect, user, who, spoken_of, often, times, who == target)
        elif effect.does != Does.EXTRA_DAMAGE:
            often *= times * (appraisal.alive if who == target else 1.0)
            gain = often * _other(book, fight, mind, effect, user, who, spoken_of, sign)
            worth += gain
            if gain > 0 and effect.does != Does.HEAL:
                appraisal.once, appraisal.takes = appraisal.once + gain, max(appraisal.takes, min(1.0, often))
    return worth


@inlined
def _harm(
    book: Book,
    fight: Fight,
    mind: Mind,
    effect: Effect,
    user: int,
    who: int,
    target: int,
    chance: float,
    times: float,
    aimed: bool,
) -> float:
    appraisal, fighter = mind.appraisal, fight.fighters[who]
    harm = harm_of(effect, user, who)
    mean, half = estimate(book, fight, effect.amount, user, target)
    penetration = int(average(book, fight, effect.penetration, user, target))
    advantage = average(book, fight, effect.advantage, user, target)
    floor = triggered = 0.0
    if harm == Harm.HIT:
        mean, appraisal.extra = mean + appraisal.extra / max(1.0, times), 0.0
        floor = book.rules.minimum_damage
        appraisal.hits += chance * times
        appraisal.spread = max(appraisal.spread, half)
        if fight.fighters[user].condition_count + fighter.condition_count > 0:
            more, triggered = _from_conditions(book, fight, mind, user, who)
            mean += more
            penetration += variable(book, fight, user, Channel.PENETRATION, who)
            advantage += fight.fighters[user].modifiers[Channel.DAMAGE_ADVANTAGE]
    mean = with_advantage(mean, half, advantage) - penetrated(defense_against(book, fight, who, harm), penetration)
    amount = at_least(mean, half, floor) * times
    if mind.surveying or amount <= 0:
        return chance * (amount + times * triggered)
    left = max(1.0, fighter.health - appraisal.damage) if aimed else float(fighter.health)
    kills = 0.0
    if left <= amount + half * times:
        kills = chance_to_reach(amount, half * math.sqrt(times), left)
    worth = chance * (min(amount, left) + times * triggered) + min(1.0, chance) * kills * (
        2 + KILL * mind.styles[who].threat
    )
    if fighter.side == fight.fighters[user].side:
        worth *= 1.5 - fighter.health / book.builds[fighter.build].facts[Fact.MAX_HEALTH] / 2 + 10 * kills
    if aimed:
        worth *= appraisal.alive
        appraisal.damage += chance * amount * (1 - kills)
        appraisal.alive *= 1 - min(1.0, chance) * kills
    return worth


@compiled
def _from_conditions(book: Book, fight: Fight, mind: Mind, user: int, who: int) -> tuple[float, float]:
    """The damage that the user's conditions add to a hit, and the worth to the user of the lists it sets off."""
    attacker, defender = fight.fighters[user], fight.fighters[who]
    triggered = 0.0
    for place in range(attacker.condition_count):
        borne = attacker.conditions[place]
        triggered += borne.stacks * mind.boons[borne.condition].of[user].on_hit
    for place in range(defender.condition_count):
        borne = defender.conditions[place]
        triggered -= borne.stacks * mind.boons[borne.condition].of[who].on_damaged
    formula = book.builds[attacker.build].variable[Channel.DAMAGE]
    return attacker.modifiers[Channel.DAMAGE] + average(book, fight, formula, user, who), triggered


@compiled
def _other(
    book: Book, fight: Fight, mind: Mind, effect: Effect, user: int, who: int, target: int, sign: float
) -> float:
    appraisal = mind.appraisal
    if effect.does == Does.CHECK or effect.does == Does.CLASH:
        inner = mind.branches[effect.depth + 1]
        clash = effect.does == Does.CLASH
        opponent = mind.provoker if clash and target == user and mind.provoker != NOBODY else target
        advantage = average(book, fight, effect.advantage, user, target)
        chance, inner.best_margin, inner.worst_margin = check_odds(
            book, fight, user, opponent, effect.amount, effect.against, advantage, clash
        )
        inner.success, inner.failure = inner.success * chance, inner.success * (1 - chance)
        return 0.0
    if effect.does == Does.FOIL:
        return mind.caution * mind.incoming * in_time(mind, appraisal.halts, appraisal.ticks)
    worth = of_effect(book, fight, mind, effect, user, who, target, appraisal.halts)
    if effect.does == Does.DASH:
        sign = 1.0 if fight.fighters[user].side == appraisal.side else -1.0
    appraisal.lasting = appraisal.lasting or (worth != 0 and effect.does != Does.HEAL)
    if effect.does != Does.PUSH and effect.does != Does.DASH and effect.does != Does.HEAL and sign * worth > 0:
        appraisal.prepares = True
    return sign * worth
