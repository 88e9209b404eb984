"""What the tactical agent notes once about each fighter's actions: how it moves, and what each is good for."""

from sim.agents.mind import ActionKind, Mind
from sim.agents.tactical.estimates import average
from sim.engine.effects.wards import ANY_DAMAGE
from sim.engine.space.movement import feet_of
from sim.engine.state.book import FORMULA_ONE, FORMULA_ZERO, Action, Book
from sim.engine.state.codes import (
    NOTHING,
    Aim,
    Channel,
    EffectKind,
    Given,
    Hits,
    To,
    Travel,
    Trigger,
)
from sim.engine.state.fight import Fight
from sim.jit.decorators import compiled, inlined


@compiled
def note_actions(book: Book, fight: Fight, mind: Mind, who: int) -> None:
    fighter, style = fight.fighters[who], mind.styles[who]
    build = book.builds[fighter.build]
    style.twin = who
    for other in range(who - 1, -1, -1):
        if fight.fighters[other].build == fighter.build and fight.fighters[other].side == fighter.side:
            style.twin = other
    style.move = style.jump = style.shove = style.counter = style.guard = NOTHING
    style.turn_ticks = max(1, turn_ticks(book, fight, who))
    style.feet, style.strikes, style.strike_ticks, style.strike_stamina = 1.0, 1, 1, 1
    fight.given[Given.FEET] = 100
    style.fall_damage = max(1e-3, average(book, fight, build.fall_damage, who, who) / 100)
    pace = 0.0
    for kind in range(ActionKind.TANDEM + 1):
        style.first[kind] = NOTHING
    for index in range(build.end_action - 1, build.first_action - 1, -1):
        action = book.actions[index]
        _note_knack(book, mind, index)
        style.watches_health = style.watches_health or _reads_health(book, action)
        if mind.knacks[index].shoves and (style.shove == NOTHING or action.ticks > book.actions[style.shove].ticks):
            style.shove = index
        if action.trigger == Trigger.ENEMY_ACTIVATES and _has_effect(book, action, EffectKind.INTERRUPT):
            style.counter = index
        if action.trigger == Trigger.TARGETED and action.limited and _has_effect(book, action, EffectKind.FOIL):
            style.guard = index
        style.pauses = style.pauses or (action.is_action and (action.pause or action.halt))
        for kind in range(ActionKind.TANDEM + 1):
            if _is_of_kind(action, kind):
                mind.knacks[index].later[kind], style.first[kind] = style.first[kind], index
        if action.tandem:
            continue
        if action.travel == Travel.JUMP and action.is_action and not action.granted:
            style.jump = index
        elif action.travel == Travel.MOVE and action.is_action and not (action.limited or action.granted):
            feet = feet_of(book, fight, who, action)
            mind.paces_vary = mind.paces_vary or not book.formulas[action.feet].fixed
            if feet > 0 and feet / (action.ticks + action.stamina + 1) >= pace:
                pace = feet / (action.ticks + action.stamina + 1)
                style.move, style.feet, style.move_ticks, style.move_stamina = index, feet, action.ticks, action.stamina


@inlined
def _is_of_kind(action: Action, kind: int) -> bool:
    if kind == ActionKind.TANDEM:
        return action.tandem
    if kind == ActionKind.OFF_TURN:
        return action.trigger != 0 or action.anytime
    overlaps = action.multitask or action.halt or action.tandem
    return action.is_action and action.travel == Travel.NONE and (kind == ActionKind.ON_TURN or overlaps)


@compiled
def _has_effect(book: Book, action: Action, kind: int) -> bool:
    found = False
    for index in range(action.effects.first, action.effects.end):
        found = found or book.effects[index].kind == kind
    return found


@inlined
def _reads_health(book: Book, action: Action) -> bool:
    reads = book.formulas[action.usable_if].reads_health
    for index in range(action.effects.first, action.effects.end):
        effect = book.effects[index]
        reads = reads or book.formulas[effect.when].reads_health or book.formulas[effect.amount].reads_health
    return reads


@inlined
def turn_ticks(book: Book, fight: Fight, who: int) -> int:
    fighter = fight.fighters[who]
    return (
        int(average(book, fight, book.builds[fighter.build].turn_ticks, who, who))
        + fighter.modifiers[Channel.TURN_SECONDS]
    )


@inlined
def _note_knack(book: Book, mind: Mind, index: int) -> None:
    action, knack = book.actions[index], mind.knacks[index]
    knack.plain = action.aim == Aim.ENEMY and action.zone.radius < 0 and not action.throws
    sweeps = action.zone.hits == Hits.ENEMIES or action.zone.hits == Hits.ALL
    knack.strikes = action.aim == Aim.ENEMY or (action.aim == Aim.SELF and sweeps)
    knack.needs_conditions = book.formulas[action.usable_if].unconditioned == FORMULA_ZERO
    knack.tags = 0
    knack.steady = action.aim == Aim.ENEMY and action.usable_if == FORMULA_ONE and not (action.limited or action.throws)
    knack.steady = knack.steady and not action.granted
    for place in range(action.effects.first, action.effects.end):
        effect = book.effects[place]
        varies = effect.when != FORMULA_ONE or book.formulas[effect.amount].reads_target or effect.zone.radius >= 0
        knack.tags |= effect.tags & ~ANY_DAMAGE
        knack.plain = knack.plain and (effect.to == To.SELF or (effect.kind == EffectKind.DAMAGE and not varies))
    knack.one_hit = knack.plain and action.effects.end == action.effects.first + 1
    if knack.one_hit:
        hit = book.effects[action.effects.first]
        simple = hit.to == To.TARGET and hit.times == FORMULA_ONE
        knack.one_hit = simple and (book.formulas[hit.amount].cacheable or book.formulas[hit.amount].measured)
    pushes, harms = _has_effect(book, action, EffectKind.PUSH), _has_effect(book, action, EffectKind.DAMAGE)
    knack.shoves = pushes and not harms and book.area_count == 0 and action.reach <= book.rules.melee_range
