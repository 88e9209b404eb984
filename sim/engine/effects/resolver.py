"""Runs effect lists, and hands each kind of effect to its handler."""

from sim.engine.dice.evaluator import place_of, roll, value
from sim.engine.effects.checks import check, clash, save
from sim.engine.effects.conditions import apply_condition, end_condition, is_immune, lapse
from sim.engine.effects.frames import open_branch
from sim.engine.effects.health_triggers import open_health_lists
from sim.engine.effects.hits import deal_damage
from sim.engine.effects.resources import gain
from sim.engine.effects.sustain import let_go, make_room_to_sustain, note_sustained
from sim.engine.effects.to_hit import drop_missed
from sim.engine.effects.zones import make_zone, update_zones
from sim.engine.space.areas import list_in_area
from sim.engine.space.movement import complete_travel, dash, lift, push, push_object, teleport
from sim.engine.state.book import FORMULA_ONE, Book, PackedEffect
from sim.engine.state.codes import (
    NOBODY,
    NOTHING,
    EffectKind,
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
_LISTED = -2  # one whose targets are listed, and wait for the `on_miss` lists of those left out


@inlined
def check_outcome(book: Book, fight: Fight) -> None:
    """Ends lapsed conditions, and the fight if a side has nobody standing. It follows each skill and triggered list."""
    lapse(book, fight)
    if rarely(fight.standing[0] * fight.standing[1] == 0) and fight.outcome == Outcome.UNDECIDED:
        fight.outcome = (
            Outcome.WIN if fight.standing[0] > 0 else Outcome.LOSS if fight.standing[1] > 0 else Outcome.DRAW
        )


@compiled
def resolve(book: Book, fight: Fight) -> None:
    """The same as `run_lists`, but not inlined, for callers where speed matters less."""
    run_lists(book, fight)


@seldom
def settle_zones(book: Book, fight: Fight) -> None:
    """Updates the zones between skills and lists. Each `on_enter` list is then a triggered list in its own right."""
    update_zones(book, fight, 0)
    for depth in range(fight.depth):
        fight.frames[depth].judged, fight.frames[depth].bearer = True, fight.frames[depth].target
    resolve(book, fight)
    check_outcome(book, fight)


@inlined
def run_lists(book: Book, fight: Fight) -> None:
    """Run the waiting lists. Each effect is done for all its targets before the next begins."""
    runs = 0
    while fight.outcome == Outcome.UNDECIDED:
        if fight.aftermath_due:
            _open_aftermath(book, fight)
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
def _open_aftermath(book: Book, fight: Fight) -> None:
    """Deals with what damage or a broken Focus has left to do."""
    while fight.aftermath_due:  # a zone may topple one who sustains
        fight.aftermath_due = False
        let_go(book, fight)
        update_zones(book, fight, fight.depth)
    open_health_lists(book, fight)


@seldom
def _stop_runaway(fight: Fight, frame: Frame) -> None:
    """Loading refuses a list that is sure to pass the limit. This catches those that depend on formulas or areas."""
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
        check_outcome(book, fight)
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
    if rarely(effect.area.radius >= 0):
        who = _next_in_own_area(book, fight, frame, effect)
    elif effect.to == To.TARGET and frame.area:
        who = _next_of(fight, frame, fight.in_area)
    else:
        frame.cursor = _DONE
        frame.nth = fight.given[Given.NTH] = frame.outer_nth
        if effect.to == To.SELF:
            who = frame.user
        elif effect.to == To.THROWN:
            thrown = fight.activations[fight.finishing]
            who = thrown.thing_index if thrown.thing == Thing.CREATURE and who != NOBODY else NOBODY
    frame.recipient = who
    if who != NOBODY and effect.times == FORMULA_ONE:
        frame.times = 1
    elif who != NOBODY:
        frame.times = repetitions(book, fight, effect, frame.user, _formula_target(frame, effect))


@inlined
def _next_of(fight: Fight, frame: Frame, in_area: TargetList) -> int:
    who = in_area.fighters[frame.cursor] if in_area.count > 0 else NOBODY
    frame.nth = fight.given[Given.NTH] = frame.cursor + 1
    frame.cursor = _DONE if frame.nth >= in_area.count else frame.nth
    return who


@seldom
def _next_in_own_area(book: Book, fight: Fight, frame: Frame, effect: PackedEffect) -> int:
    depth = fight.depth
    in_area = fight.in_effect_area[depth - 1]
    if frame.cursor == 0:
        list_in_area(book, fight, effect.area, frame.user, frame.aimed, in_area)
        if frame.condition == NOTHING and not frame.chained:
            drop_missed(book, fight, in_area, effect.area.hits == Hits.ALL)
    if fight.depth > depth:
        frame.cursor = _LISTED
        return NOBODY
    frame.cursor = max(0, frame.cursor)
    return _next_of(fight, frame, in_area)


@compiled
def repetitions(book: Book, fight: Fight, effect: PackedEffect, user: int, target: int) -> int:
    times = value(book, fight, effect.times, user, target)
    if times > TIMES:
        fail(fight, Fault.TOO_MANY_TIMES, effect.times)
    return max(0, min(times, TIMES))


@inlined
def _formula_target(frame: Frame, effect: PackedEffect) -> int:
    """The fighter that the effect's formulas call the target."""
    return frame.aimed if effect.to == To.SELF else frame.recipient


@inlined
def _perform(book: Book, fight: Fight, frame: Frame, effect: PackedEffect) -> None:
    target = _formula_target(frame, effect)
    if effect.when != FORMULA_ONE and value(book, fight, effect.when, frame.user, target) == 0:
        return
    if rarely(fight.fighters[frame.recipient].health == 0) and not _reaches_one_who_is_out(fight, frame, effect):
        return
    if rarely(effect.kind >= EffectKind.SUMMON):
        _bring_in(book, fight, frame, effect, target)
    elif effect.kind == EffectKind.DAMAGE:
        deal_damage(book, fight, frame, effect, target)
    elif effect.kind <= EffectKind.SECONDS:
        _adjust(book, fight, frame, effect, target)
    elif EffectKind.CHECK <= effect.kind <= EffectKind.SAVE:
        _test(book, fight, frame, effect, target)
    elif effect.kind >= EffectKind.PUSH:
        _displace(book, fight, frame, effect, target)
    else:
        _affect(book, fight, frame, effect, target)


@inlined
def _reaches_one_who_is_out(fight: Fight, frame: Frame, effect: PackedEffect) -> bool:
    """A few effects reach a fighter that has fallen, and none reaches one that has fled."""
    return fight.fighters[frame.recipient].fled_with == 0 and (effect.kind >= EffectKind.SUMMON or effect.area.fallen)


@compiled
def _adjust(book: Book, fight: Fight, frame: Frame, effect: PackedEffect, target: int) -> None:
    """Handles heal, stamina, morale, gain and seconds. Extra damage was already gathered before the list began."""
    if effect.kind == EffectKind.EXTRA_DAMAGE:
        return
    user, who = frame.user, frame.recipient
    fighter = fight.fighters[who]
    facts = book.builds[fighter.build].facts
    amount = roll(book, fight, effect.amount, user, target, user, Purpose.OTHER, 0)
    if effect.kind == EffectKind.HEAL:
        change = max(0, min(amount, facts[Fact.MAX_HEALTH] - fighter.health))
        fighter.health += change
        log(fight, Log.HEAL, user, who, frame.credit, change, fighter.health, 0)
    elif effect.kind == EffectKind.STAMINA:
        change = max(-fighter.stamina, min(amount, facts[Fact.MAX_STAMINA] - fighter.stamina))
        fighter.stamina += change
        log(fight, Log.STAMINA, user, who, frame.credit, change, fighter.stamina, 0)
    elif effect.kind == EffectKind.MORALE:
        limit = book.rules.morale_limit
        change = max(-limit, min(fighter.morale + amount, limit)) - fighter.morale
        fighter.morale += change
        log(fight, Log.MORALE, user, who, frame.credit, change, fighter.morale, 0)
    elif effect.kind == EffectKind.GAIN:
        gain(book, fight, user, who, effect.condition, amount, frame.credit)
    elif effect.kind == EffectKind.SECONDS:
        now = who == fight.turn and (fight.phase == Phase.STARTING or fight.phase == Phase.ACTING)
        if now:
            fight.extra_ticks += amount
        else:
            fighter.spare_ticks += amount
        log(fight, Log.SECONDS, user, who, frame.credit, amount, now, 0)


@compiled
def _test(book: Book, fight: Fight, frame: Frame, effect: PackedEffect, target: int) -> None:
    """Handles check, save and clash, and opens the `success` or `failure` list."""
    user = frame.user
    advantage = value(book, fight, effect.advantage, user, target)
    won, margin = False, 0
    if effect.kind == EffectKind.CHECK:
        margin = check(book, fight, user, target, effect.amount, effect.against, advantage, frame.credit, Test.EFFECT)
        won = margin >= 0
    elif effect.kind == EffectKind.SAVE:
        margin = save(book, fight, user, frame.recipient, effect.amount, effect.against, advantage, frame.credit)
        won = margin >= 0
    elif effect.kind == EffectKind.CLASH:
        if target == user and fight.finishing != NOTHING and frame.condition == NOTHING:
            # A reaction on oneself clashes with whoever provoked it, and a granted skill with the condition's source.
            target = fight.activations[fight.finishing].provoker
        won, margin = clash(
            book, fight, user, target, effect.amount, effect.against, advantage, frame.credit, Test.EFFECT
        )
    aimed = _formula_target(frame, effect)
    open_branch(fight, frame, effect.success if won else effect.failure, aimed, margin, frame.chained)


@compiled
def _affect(book: Book, fight: Fight, frame: Frame, effect: PackedEffect, target: int) -> None:
    """Handles apply, remove, interrupt, redirect and foil."""
    user, who = frame.user, frame.recipient
    if effect.kind == EffectKind.APPLY:
        turns = max(0, value(book, fight, effect.amount, user, target))
        in_its_turn = fight.fighters[who].turns_started > fight.fighters[who].turns_ended
        if not (turns > 0 or effect.until != Until.TURNS or in_its_turn):
            return
        sustain = effect.sustain and not is_immune(book, fight.fighters[who], effect.condition)
        if not sustain or (make_room_to_sustain(book, fight, user) and fight.fighters[who].health > 0):
            apply_condition(book, fight, who, effect.condition, user, frame.credit, effect.until, turns, sustain)
        if sustain:
            note_sustained(book, fight, user)
    elif effect.kind == EffectKind.REMOVE:
        end_condition(book, fight, who, place_of(fight.fighters[who], effect.condition), Gone.REMOVED)
    elif effect.kind == EffectKind.INTERRUPT:
        lose_skills(book, fight, who, Loss.INTERRUPTED)
    elif effect.kind == EffectKind.REDIRECT:
        place = find_active(fight, fight.activations[fight.finishing].trigger)
        in_time = place != NOTHING and _can_shield(fight, user, active(fight, place).target)
        if in_time:
            active(fight, place).target = user
        log(fight, Log.REDIRECT, user, fight.activations[fight.finishing].provoker, frame.credit, in_time, 0, 0)
    elif effect.kind == EffectKind.FOIL:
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
    """Handles summon, zone and revive."""
    user, who = frame.user, frame.recipient
    if effect.sustain and not make_room_to_sustain(book, fight, user):
        return
    if effect.kind == EffectKind.SUMMON:
        build, count = value(book, fight, effect.against, user, target), book.formulas[effect.amount].plus
        summon(book, fight, user, who, build, count, frame.credit, effect.sustain)
    elif effect.kind == EffectKind.ZONE:
        turns = max(0, value(book, fight, effect.amount, user, target)) if effect.until == Until.TURNS else NOTHING
        make_zone(book, fight, effect, user, who, frame.credit, turns)
    elif effect.kind == EffectKind.REVIVE and fight.fighters[who].health == 0 and fight.fighters[who].present:
        health = roll(book, fight, effect.amount, user, target, user, Purpose.OTHER, 0)
        revive(book, fight, user, who, health, frame.credit)
    if effect.sustain:
        note_sustained(book, fight, user)
    update_zones(book, fight, fight.depth)


@compiled
def _displace(book: Book, fight: Fight, frame: Frame, effect: PackedEffect, target: int) -> None:
    """Handles lift, move, jump, dash, teleport and push."""
    user, who, credit = frame.user, frame.recipient, frame.credit
    if effect.kind == EffectKind.LIFT:
        lift(book, fight, user, who, credit)
    elif effect.kind == EffectKind.MOVE or effect.kind == EffectKind.JUMP:
        complete_travel(book, fight, user, fight.activations[fight.finishing].in_move, credit)
    elif effect.kind == EffectKind.DASH:
        if fight.fighters[user].health > 0:
            dash(book, fight, user, target, value(book, fight, effect.amount, user, target), credit)
    elif effect.kind == EffectKind.TELEPORT:
        if fight.fighters[user].health > 0:
            teleport(book, fight, user, target, value(book, fight, effect.amount, user, target), credit)
    elif effect.kind == EffectKind.PUSH and effect.on_object:
        index = fight.activations[fight.finishing].thing_index
        push_object(book, fight, user, index, value(book, fight, effect.amount, user, target), credit)
    elif effect.kind == EffectKind.PUSH:
        away_from = target if who == user else user  # a fighter that pushes itself recoils from its target
        push(book, fight, user, away_from, who, value(book, fight, effect.amount, user, target), credit)
