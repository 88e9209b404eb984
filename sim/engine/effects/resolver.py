"""Resolves effect lists."""

from sim.engine.dice.evaluator import place_of, roll, value
from sim.engine.effects.checks import check, clash, save
from sim.engine.effects.conditions import apply_condition, end_condition, lapse
from sim.engine.effects.frames import open_branch
from sim.engine.effects.health_triggers import open_aftermath
from sim.engine.effects.hits import deal_damage
from sim.engine.effects.to_hit import spare_the_missed
from sim.engine.space.areas import take_in
from sim.engine.space.movement import complete_travel, dash, lift, push, push_object
from sim.engine.state.book import FORMULA_ONE, Book, PackedEffect
from sim.engine.state.codes import (
    NOBODY,
    NOTHING,
    Does,
    Fact,
    Fault,
    Given,
    Gone,
    Hits,
    Log,
    Loss,
    Outcome,
    Phase,
    Purpose,
    Test,
    Thing,
    To,
    Until,
)
from sim.engine.state.events import fail, log
from sim.engine.state.fight import Fight, Frame, TargetList
from sim.engine.turns.activations import active, find_active, lose_skills
from sim.engine.turns.arrivals import revive, summon
from sim.game.limits import EFFECT_RUNS, TIMES
from sim.jit.decorators import compiled, inlined, seldom
from sim.jit.records import rarely

_DONE = -1  # a cursor that has been through all its targets


@inlined
def judge(book: Book, fight: Fight) -> None:
    """After a skill or a triggered list."""
    lapse(book, fight)
    if rarely(fight.standing[0] * fight.standing[1] == 0) and fight.outcome == Outcome.UNDECIDED:
        fight.outcome = (
            Outcome.WIN if fight.standing[0] > 0 else Outcome.LOSS if fight.standing[1] > 0 else Outcome.DRAW
        )


@compiled
def resolve(book: Book, fight: Fight) -> None:
    """`run_lists`, for callers off the hottest path."""
    run_lists(book, fight)


@inlined
def run_lists(book: Book, fight: Fight) -> None:
    """Run the waiting lists. Each effect is done for all its targets before the next begins."""
    runs = 0
    while fight.outcome == Outcome.UNDECIDED:
        if fight.shaken:
            open_aftermath(book, fight)
        if fight.depth == 0:
            break
        frame = fight.frames[fight.depth - 1]
        if frame.bearer != NOBODY:
            _drop_if_lapsed(fight, frame)
        if frame.effect == frame.end:
            _close(book, fight, frame)
            continue
        runs += 1
        if rarely(runs > EFFECT_RUNS):
            _stop_runaway(fight, frame)
            break
        effect = book.effects[frame.effect]
        fight.given[Given.MARGIN], fight.cause = frame.margin, frame.condition
        if frame.times == 0:
            _next_recipient(book, fight, frame, effect)
        fight.given[Given.NTH] = frame.nth
        due = frame.times > 0
        frame.times -= due
        if frame.times == 0 and frame.cursor == _DONE:
            frame.effect, frame.cursor = effect.after, 0
        if due:
            _perform(book, fight, frame, effect)
    fight.depth, fight.cause = 0, NOTHING


@seldom
def _stop_runaway(fight: Fight, frame: Frame) -> None:
    """Loading refuses what fixed numbers put past the limit. Formulas and areas are known only now."""
    if frame.condition == NOTHING:
        fail(fight, Fault.SKILL_RUNS_TOO_LONG, frame.credit)
    else:
        fail(fight, Fault.CONDITION_RUNS_TOO_LONG, frame.condition)


@inlined
def _drop_if_lapsed(fight: Fight, frame: Frame) -> None:
    bearer = fight.fighters[frame.bearer]
    frame.bearer = NOBODY
    if frame.judged:
        fight.actor, fight.given[Given.DEALT] = frame.user, 0
    if bearer.health == 0 or place_of(bearer, frame.condition) == NOTHING:
        frame.effect, frame.repeats = frame.end, 0


@inlined
def _close(book: Book, fight: Fight, frame: Frame) -> None:
    if frame.judged:
        judge(book, fight)
        fight.actor, fight.given[Given.DEALT] = frame.user, 0
    if frame.repeats != 0:
        frame.repeats -= 1
        frame.effect = frame.first
    else:
        fight.depth -= 1


@inlined
def _next_recipient(book: Book, fight: Fight, frame: Frame, effect: PackedEffect) -> None:
    """Choose who gets the effect next, if anyone, and how many times."""
    who = frame.target
    if rarely(effect.zone.radius >= 0):
        who = _next_in_own_area(book, fight, frame, effect)
    elif effect.to == To.TARGET and frame.area:
        who = _next_of(fight, frame, fight.crowd)
    else:
        frame.cursor = _DONE
        frame.nth = fight.given[Given.NTH] = frame.outer_nth
        if effect.to == To.SELF:
            who = frame.user
        elif effect.to == To.THROWN:
            thrown = fight.activations[fight.finishing]
            who = thrown.thing_index if thrown.thing == Thing.CREATURE and who != NOBODY else NOBODY
    frame.recipient = who
    if who != NOBODY:
        frame.times = (
            1
            if effect.times == FORMULA_ONE
            else repetitions(book, fight, effect, frame.user, _spoken_of(frame, effect))
        )


@inlined
def _next_of(fight: Fight, frame: Frame, crowd: TargetList) -> int:
    who = crowd.fighters[frame.cursor] if crowd.count > 0 else NOBODY
    frame.nth = fight.given[Given.NTH] = frame.cursor + 1
    frame.cursor = _DONE if frame.nth >= crowd.count else frame.nth
    return who


@seldom
def _next_in_own_area(book: Book, fight: Fight, frame: Frame, effect: PackedEffect) -> int:
    crowd = fight.crowds[fight.depth - 1]
    if frame.cursor == 0:
        take_in(book, fight, effect.zone, frame.user, frame.aimed, crowd)
        if frame.condition == NOTHING and not frame.chained:
            spare_the_missed(book, fight, crowd, effect.zone.hits == Hits.ALL)
    return _next_of(fight, frame, crowd)


@compiled
def repetitions(book: Book, fight: Fight, effect: PackedEffect, user: int, target: int) -> int:
    times = value(book, fight, effect.times, user, target)
    if times > TIMES:
        fail(fight, Fault.TOO_MANY_TIMES, effect.times)
    return max(0, min(times, TIMES))


@inlined
def _spoken_of(frame: Frame, effect: PackedEffect) -> int:
    """Whom the effect's formulas call the target."""
    return frame.aimed if effect.to == To.SELF else frame.recipient


@inlined
def _perform(book: Book, fight: Fight, frame: Frame, effect: PackedEffect) -> None:
    target = _spoken_of(frame, effect)
    if effect.when != FORMULA_ONE and value(book, fight, effect.when, frame.user, target) == 0:
        return
    if rarely(effect.does >= Does.SUMMON):
        _bring_in(book, fight, frame, effect, target)
    elif rarely(fight.fighters[frame.recipient].health == 0) and not effect.zone.fallen:
        return
    elif effect.does == Does.DAMAGE:
        deal_damage(book, fight, frame, effect, target)
    elif effect.does <= Does.SECONDS:
        _adjust(book, fight, frame, effect, target)
    elif Does.CHECK <= effect.does <= Does.SAVE:
        _test(book, fight, frame, effect, target)
    elif effect.does >= Does.PUSH:
        _displace(book, fight, frame, effect, target)
    else:
        _affect(book, fight, frame, effect, target)


@compiled
def _adjust(book: Book, fight: Fight, frame: Frame, effect: PackedEffect, target: int) -> None:
    """Health, stamina, morale and seconds. Extra damage was gathered before the list began."""
    if effect.does == Does.EXTRA_DAMAGE:
        return
    user, who = frame.user, frame.recipient
    fighter = fight.fighters[who]
    facts = book.builds[fighter.build].facts
    amount = roll(book, fight, effect.amount, user, target, user, Purpose.OTHER, 0)
    if effect.does == Does.HEAL:
        change = max(0, min(amount, facts[Fact.MAX_HEALTH] - fighter.health))
        fighter.health += change
        log(fight, Log.HEAL, user, who, frame.credit, change, fighter.health, 0)
    elif effect.does == Does.STAMINA:
        change = max(-fighter.stamina, min(amount, facts[Fact.MAX_STAMINA] - fighter.stamina))
        fighter.stamina += change
        log(fight, Log.STAMINA, user, who, frame.credit, change, fighter.stamina, 0)
    elif effect.does == Does.MORALE:
        limit = book.rules.morale_limit
        change = max(-limit, min(fighter.morale + amount, limit)) - fighter.morale
        fighter.morale += change
        log(fight, Log.MORALE, user, who, frame.credit, change, fighter.morale, 0)
    elif effect.does == Does.SECONDS:
        now = who == fight.turn and (fight.phase == Phase.STARTING or fight.phase == Phase.ACTING)
        if now:
            fight.extra_ticks += amount
        else:
            fighter.spare_ticks += amount
        log(fight, Log.SECONDS, user, who, frame.credit, amount, now, 0)


@compiled
def _test(book: Book, fight: Fight, frame: Frame, effect: PackedEffect, target: int) -> None:
    user = frame.user
    advantage = value(book, fight, effect.advantage, user, target)
    won, margin = False, 0
    if effect.does == Does.CHECK:
        margin = check(book, fight, user, target, effect.amount, effect.against, advantage, frame.credit, Test.EFFECT)
        won = margin >= 0
    elif effect.does == Does.SAVE:
        margin = save(book, fight, user, frame.recipient, effect.amount, effect.against, advantage, frame.credit)
        won = margin >= 0
    elif effect.does == Does.CLASH:
        if target == user and fight.finishing != NOTHING and frame.condition == NOTHING:
            # A reaction on oneself clashes with whoever provoked it, and a granted skill with the condition's source.
            target = fight.activations[fight.finishing].provoker
        won, margin = clash(
            book, fight, user, target, effect.amount, effect.against, advantage, frame.credit, Test.EFFECT
        )
    spoken_of = _spoken_of(frame, effect)
    open_branch(fight, frame, effect.success if won else effect.failure, spoken_of, margin, frame.chained)


@compiled
def _affect(book: Book, fight: Fight, frame: Frame, effect: PackedEffect, target: int) -> None:
    user, who = frame.user, frame.recipient
    if effect.does == Does.APPLY:
        turns = max(0, value(book, fight, effect.amount, user, target))
        if (
            turns > 0
            or effect.until != Until.TURNS
            or fight.fighters[who].turns_started > fight.fighters[who].turns_ended
        ):
            apply_condition(book, fight, who, effect.condition, user, frame.credit, effect.until, turns)
    elif effect.does == Does.REMOVE:
        end_condition(book, fight, who, place_of(fight.fighters[who], effect.condition), Gone.REMOVED)
    elif effect.does == Does.INTERRUPT:
        lose_skills(book, fight, who, Loss.INTERRUPTED)
    elif effect.does == Does.REDIRECT:
        place = find_active(fight, fight.activations[fight.finishing].trigger)
        in_time = place != NOTHING and _can_shield(fight, user, active(fight, place).target)
        if in_time:
            active(fight, place).target = user
        log(fight, Log.REDIRECT, user, fight.activations[fight.finishing].provoker, frame.credit, in_time, 0, 0)
    elif effect.does == Does.FOIL:
        place = find_active(fight, fight.activations[fight.finishing].trigger)
        if place != NOTHING:
            active(fight, place).foiled = True
        log(fight, Log.FOIL, user, fight.activations[fight.finishing].provoker, frame.credit, place != NOTHING, 0, 0)


@inlined
def _can_shield(fight: Fight, user: int, aimed: int) -> bool:
    """A Tandem skill can bring `redirect` to any reaction, even one to a skill that is aimed at no ally."""
    return (
        aimed != NOBODY and fight.fighters[user].health > 0 and fight.fighters[aimed].side == fight.fighters[user].side
    )


@seldom
def _bring_in(book: Book, fight: Fight, frame: Frame, effect: PackedEffect, target: int) -> None:
    user, who = frame.user, frame.recipient
    if effect.does == Does.SUMMON:
        summon(book, fight, user, who, effect.condition, book.formulas[effect.amount].plus, frame.credit)
    elif effect.does == Does.REVIVE and fight.fighters[who].health == 0:
        health = roll(book, fight, effect.amount, user, target, user, Purpose.OTHER, 0)
        revive(book, fight, user, who, health, frame.credit)


@compiled
def _displace(book: Book, fight: Fight, frame: Frame, effect: PackedEffect, target: int) -> None:
    user, who, credit = frame.user, frame.recipient, frame.credit
    if effect.does == Does.LIFT:
        lift(book, fight, user, who, credit)
    elif effect.does == Does.MOVE or effect.does == Does.JUMP:
        complete_travel(book, fight, user, fight.activations[fight.finishing].in_move, credit)
    elif effect.does == Does.DASH:
        if fight.fighters[user].health > 0:
            dash(book, fight, user, target, value(book, fight, effect.amount, user, target), credit)
    elif effect.does == Does.PUSH and effect.on_object:
        index = fight.activations[fight.finishing].thing_index
        push_object(book, fight, user, index, value(book, fight, effect.amount, user, target), credit)
    elif effect.does == Does.PUSH:
        away_from = target if who == user else user  # a fighter that pushes itself recoils from its target
        push(book, fight, user, away_from, who, value(book, fight, effect.amount, user, target), credit)
