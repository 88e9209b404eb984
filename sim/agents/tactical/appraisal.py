"""What using a skill on a target is worth, read from its effects and never from its name."""

import math

from sim.agents.mind import DEPTHS, Branch, Mind, Option
from sim.agents.tactical.estimates import (
    at_least,
    average,
    chance_that,
    chance_to_reach,
    check_odds,
    estimate,
    save_odds,
    with_advantage,
)
from sim.agents.tactical.worth import in_time, of_effect
from sim.agents.tactical.worth_of_numbers import KILL, of_redirecting, of_reviving, of_summoning
from sim.engine.dice.evaluator import total_modifier
from sim.engine.effects.conditions import in_force
from sim.engine.effects.damage import defense_against, penetrated
from sim.engine.effects.frames import has_list
from sim.engine.effects.hits import harm_of
from sim.engine.effects.wards import WARDING, resisted
from sim.engine.space.areas import list_in_area
from sim.engine.state.book import BEARS_ON_DAMAGED, BEARS_ON_HIT, Action, Book, EffectList, PackedEffect
from sim.engine.state.codes import (
    NOBODY,
    NOTHING,
    Channel,
    EffectKind,
    Fact,
    Given,
    Harm,
    Hits,
    Moment,
    Thing,
    To,
    ToHit,
)
from sim.engine.state.fight import Fight, Fighter
from sim.engine.state.standing import side_of
from sim.game.limits import EFFECT_RUNS
from sim.jit.decorators import compiled, inlined, seldom
from sim.jit.records import either, rarely


@inlined
def begin_appraisal(mind: Mind, side: int, ticks: int) -> None:
    appraisal = mind.appraisal
    appraisal.side, appraisal.ticks = side, ticks
    appraisal.extra = appraisal.hits = appraisal.spread = appraisal.once = appraisal.takes = appraisal.dealt = 0.0
    mind.branches[0].nth = 1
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
    mind.appraisal.halts, fight.action, fight.actor = action.halt, option.action, user
    if option.thing == Thing.CREATURE:
        mind.appraisal.thrown = option.thing_index
    if action.adds_damage or option.tandem_count != 0:
        _gather_extra(book, fight, mind, user, option)
    if action.zone.radius >= 0 and not mind.surveying:
        worth = _on_area(book, fight, mind, user, option, action)
    else:
        worth = _on_fighter(book, fight, mind, user, option, action, option.target)
    fight.action = NOTHING
    fighter.x, fighter.y, fighter.z = x, y, z  # a dash is tried for real, so that later effects see the new distance
    return worth


@compiled
def _on_area(book: Book, fight: Fight, mind: Mind, user: int, option: Option, action: Action) -> float:
    in_area, worth = mind.in_area, 0.0
    list_in_area(book, fight, action.zone, user, option.target, in_area)
    for place in range(in_area.count):
        mind.branches[0].nth, mind.appraisal.around = place + 1, place > 0
        fresh_target(mind)
        worth += _on_fighter(book, fight, mind, user, option, action, in_area.fighters[place])
    return worth


@compiled
def _gather_extra(book: Book, fight: Fight, mind: Mind, user: int, option: Option) -> None:
    for part in range(-1, option.tandem_count):
        effects = book.actions[option.action if part < 0 else option.tandems[part]].effects
        for index in range(effects.first, effects.end):
            effect = book.effects[index]
            if effect.kind == EffectKind.EXTRA_DAMAGE:
                often = chance_that(book, fight, effect.when, user, option.target, 0.0)
                often *= average(book, fight, effect.times, user, option.target)
                mind.appraisal.extra += often * average(book, fight, effect.amount, user, option.target)


@inlined
def _on_fighter(book: Book, fight: Fight, mind: Mind, user: int, option: Option, action: Action, target: int) -> float:
    lands = 1.0
    if action.rolls_to_hit and target != user and book.rules.to_hit != ToHit.AUTOMATIC:
        clash = book.rules.to_hit == ToHit.CLASH
        lands, _, _ = check_odds(book, fight, user, target, action.to_hit, action.evade, 0.0, clash)
    if mind.knacks[option.action].one_hit:
        worth = _harm(book, fight, mind, book.effects[action.effects.first], user, target, target, lands, 1.0, True)
        worth *= -1.0 if fight.fighters[target].side == mind.appraisal.side else 1.0
    else:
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
    mind.branches[0].who, mind.branches[0].best_margin, mind.branches[0].effect = target, 0.0, NOTHING
    worth, index, open_areas, runs = 0.0, effects.first, 0, 0
    while True:
        if rarely(open_areas > 0):
            runs += 1  # nested areas multiply, so it looks no further than the engine would play
            index, open_areas = _go_round(book, mind, index, open_areas if runs < EFFECT_RUNS else 0)
        if index == effects.end:
            return worth
        effect = book.effects[index]
        branch, inner = mind.branches[effect.depth], mind.branches[effect.depth + 1]
        who = branch.who if effect.to == To.TARGET else user if effect.to == To.SELF else appraisal.thrown
        inner.nth, inner.effect, once = branch.nth, NOTHING, effect.to == To.SELF
        if rarely(effect.zone.radius >= 0):
            if branch.effect != index:
                _open_area(book, fight, mind, effect, user, branch)
                branch.effect, open_areas = index, open_areas | (1 << effect.depth)
            who = branch.in_area.fighters[branch.cursor] if branch.in_area.count > 0 else NOBODY
            inner.nth, once = branch.cursor + 1, True
        aimed = branch.who if effect.to == To.SELF else who
        fight.given[Given.NTH], fight.given[Given.DEALT] = inner.nth, int(appraisal.dealt + 0.5)
        if effect.depth == 0:
            often, margin = (1.0 if effect.to == To.SELF else lands) * (not (once and appraisal.around)), 0.0
        else:
            often = either(effect.on_failure, branch.failure, branch.success)
            margin = either(effect.on_failure, branch.worst_margin, branch.best_margin)
        if who != NOBODY:
            often *= chance_that(book, fight, effect.when, user, aimed, margin)
        if who == NOBODY or often <= 0:
            index = effect.after
            continue
        index += 1
        fight.given[Given.MARGIN] = int(margin / 2)
        times = average(book, fight, effect.times, user, aimed)
        sign = either(fight.fighters[who].side == appraisal.side, 1.0, -1.0)
        inner.who, inner.success, inner.best_margin = who, often * times, margin
        if effect.kind == EffectKind.DAMAGE:
            worth -= sign * _harm(book, fight, mind, effect, user, who, aimed, often, times, who == target)
        elif effect.kind != EffectKind.EXTRA_DAMAGE:
            often *= times * (appraisal.alive if who == target else 1.0)
            gain = often * _other(book, fight, mind, effect, user, who, aimed, sign)
            worth += gain
            once = (gain > 0) & (effect.kind != EffectKind.HEAL)
            appraisal.once += either(once, gain, 0.0)
            appraisal.takes = max(appraisal.takes, either(once, min(1.0, often), 0.0))


@seldom
def _open_area(book: Book, fight: Fight, mind: Mind, effect: PackedEffect, user: int, branch: Branch) -> None:
    in_area, branch.cursor = branch.in_area, 0
    if not mind.surveying:
        list_in_area(book, fight, effect.zone, user, branch.who, in_area)
        return
    # Nobody has a place yet, so one fighter of the right side stands for the area.
    side, hits = fight.fighters[user].side, effect.zone.hits
    in_area.count, in_area.fighters[0] = 1, user if hits == Hits.ALLIES else branch.who
    if (hits == Hits.ENEMIES or hits == Hits.ALL) and fight.fighters[branch.who].side == side:
        in_area.fighters[0] = side_of(book, 1 - side)[0]


@seldom
def _go_round(book: Book, mind: Mind, index: int, open_areas: int) -> tuple[int, int]:
    """At the end of an effect with an area, go back to its start for the next fighter. Bits stand for depths."""
    for depth in range(DEPTHS - 1, -1, -1):
        branch = mind.branches[depth]
        if (open_areas >> depth) & 1 and book.effects[branch.effect].after == index:
            branch.cursor += 1
            if branch.cursor < branch.in_area.count:
                return branch.effect, open_areas
            branch.effect, open_areas = NOTHING, open_areas & ~(1 << depth)
    return index, open_areas


@inlined
def _harm(
    book: Book,
    fight: Fight,
    mind: Mind,
    effect: PackedEffect,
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
        mean += _added_damage(book, fight, user, who)
        penetration += total_modifier(book, fight, user, Channel.PENETRATION, who)
        advantage += total_modifier(book, fight, user, Channel.DAMAGE_ADVANTAGE, who)
        if rarely(has_list(fight.fighters[user], Moment.ON_HIT) | has_list(fighter, Moment.ON_DAMAGED)):
            triggered = _set_off(book, fight, mind, user, who)
    mean = with_advantage(mean, half, advantage)
    if effect.halved:
        mean, half = mean / 2 - 0.25, half / 2
    each = at_least(mean - penetrated(defense_against(book, fight, who, harm), penetration), half, floor)
    health = float(fighter.health)
    if rarely(fighter.features & WARDING != 0) and each > 0:
        whole = max(1, int(each + 0.5))
        share = resisted(book, fight, user, who, whole, effect.tags) / whole
        each, half, health = each * share, half * share, health + _wards_of(fighter)
    amount = each * times
    appraisal.dealt += chance * min(amount, health) * (fighter.side != fight.fighters[user].side)
    if mind.surveying or amount <= 0 or fighter.health == 0:
        return chance * (amount + times * triggered)
    left = max(1.0, health - appraisal.damage) if aimed else health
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


@inlined
def _wards_of(fighter: Fighter) -> int:
    total = 0
    for place in range(fighter.condition_count):
        total += fighter.conditions[place].ward
    return total


@inlined
def _added_damage(book: Book, fight: Fight, user: int, who: int) -> float:
    """What the user's conditions add to a hit."""
    attacker, varying = fight.fighters[user], 0.0
    if rarely(attacker.features >> Channel.DAMAGE & 1 == 1):
        varying = average(book, fight, book.builds[attacker.build].variable[Channel.DAMAGE], user, who)
    return attacker.modifiers[Channel.DAMAGE] + varying


@compiled
def _set_off(book: Book, fight: Fight, mind: Mind, user: int, who: int) -> float:
    """The worth to the user of the lists that a hit sets off."""
    attacker, defender = fight.fighters[user], fight.fighters[who]
    triggered = 0.0
    for place in range(attacker.condition_count):
        borne = attacker.conditions[place]
        if in_force(book, fight, user, book.conditions[borne.condition]) & BEARS_ON_HIT:
            triggered += borne.stacks * mind.boons[borne.condition].of[user].on_hit
    for place in range(defender.condition_count):
        borne = defender.conditions[place]
        if in_force(book, fight, who, book.conditions[borne.condition]) & BEARS_ON_DAMAGED:
            triggered -= borne.stacks * mind.boons[borne.condition].of[who].on_damaged
    return triggered


@compiled
def _other(
    book: Book, fight: Fight, mind: Mind, effect: PackedEffect, user: int, who: int, target: int, sign: float
) -> float:
    appraisal = mind.appraisal
    if EffectKind.CHECK <= effect.kind <= EffectKind.SAVE:
        inner = mind.branches[effect.depth + 1]
        clash = effect.kind == EffectKind.CLASH
        opponent = mind.provoker if clash and target == user and mind.provoker != NOBODY else target
        advantage = average(book, fight, effect.advantage, user, target)
        if effect.kind == EffectKind.SAVE:
            odds = save_odds(book, fight, user, who, effect.amount, effect.against, advantage)
        else:
            odds = check_odds(book, fight, user, opponent, effect.amount, effect.against, advantage, clash)
        chance, inner.best_margin, inner.worst_margin = odds
        inner.success, inner.failure = inner.success * chance, inner.success * (1 - chance)
        return 0.0
    if effect.kind == EffectKind.FOIL:
        return mind.caution * mind.incoming * in_time(mind, appraisal.halts, appraisal.ticks)
    if effect.kind == EffectKind.REDIRECT:
        return of_redirecting(fight, mind, user) * in_time(mind, appraisal.halts, appraisal.ticks)
    if effect.kind == EffectKind.SUMMON:
        return of_summoning(book, fight, mind, effect, user, who) * (
            1 if fight.fighters[user].side == appraisal.side else -1
        )
    if effect.kind == EffectKind.REVIVE:
        appraisal.lasting = True
        return sign * of_reviving(book, fight, mind, who, average(book, fight, effect.amount, user, target))
    worth = of_effect(book, fight, mind, effect, user, who, target, appraisal.halts)
    if effect.kind == EffectKind.DASH:
        sign = 1.0 if fight.fighters[user].side == appraisal.side else -1.0
    lasts, moves = effect.kind != EffectKind.HEAL, (effect.kind == EffectKind.PUSH) | (effect.kind == EffectKind.DASH)
    appraisal.lasting |= lasts & (worth != 0)
    appraisal.prepares |= lasts & (not moves) & (sign * worth > 0)
    return sign * worth
