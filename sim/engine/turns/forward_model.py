"""The forward model: `advance` plays on to the next decision, and `take` carries out the choice made."""

import numpy as np

from sim.engine.dice.evaluator import value
from sim.engine.dice.rng import STEP, mix
from sim.engine.effects.conditions import expire, granter, lapse, stamina_for, use_up_discounts
from sim.engine.effects.frames import has_list, open_moment
from sim.engine.effects.resolver import resolve, settle_zones
from sim.engine.effects.resources import pay, refill
from sim.engine.effects.zones import expire_zones
from sim.engine.space.geometry import direction, face, faces
from sim.engine.space.throwables import pick_up, weight_of
from sim.engine.state.book import FORMULA_ZERO, Action, Book, Feature
from sim.engine.state.codes import (
    NOBODY,
    NOTHING,
    Decision,
    Ending,
    Fact,
    Fault,
    Given,
    Log,
    Moment,
    Occasion,
    Outcome,
    Phase,
    Purpose,
    Refill,
    Refusal,
    Thing,
    Travel,
)
from sim.engine.state.events import fail, log
from sim.engine.state.fight import PASS, REQUEST_HELP, Activation, Fight
from sim.engine.state.standing import after, note_anytime, upright_ranks
from sim.engine.turns.activations import active, known_skill
from sim.engine.turns.clock import advance_clock, carry_over, is_any_due, ticks_left
from sim.engine.turns.fleeing import try_to_flee
from sim.engine.turns.legality import may_request_help, refusal
from sim.engine.turns.reactions import (
    ON_ACTIVATION,
    ask_next,
    has_open_offer,
    open_offer,
    put_earliest_first,
    raise_offer,
)
from sim.game.limits import ACTIVE_SKILLS
from sim.jit.decorators import compiled, inlined, seldom
from sim.jit.records import lowest_bit, rarely


@inlined
def advance(book: Book, fight: Fight) -> bool:
    """Plays on until `fight.chooser` has a decision to make, and returns True. Returns False once the fight is over."""
    while fight.outcome == Outcome.UNDECIDED:
        if fight.phase == Phase.BETWEEN_TURNS:
            _begin_turn(book, fight)
        elif has_open_offer(fight):
            if ask_next(book, fight) and not _is_at_limit(book, fight, fight.chooser):
                fight.ticks_left = ticks_left(book, fight)
                return True
        elif fight.anytime_due:
            fight.anytime_due = False
            raise_offer(fight, Occasion.ANYTIME, NOBODY, NOBODY, NOTHING, 0)
        elif fight.may_choose and fight.phase == Phase.ACTING and fight.halt == 0 and not is_any_due(book, fight):
            fight.may_choose = False
            if _ask_turn(book, fight):
                return True
        elif not (fight.active_count > 0 and advance_clock(book, fight)):
            _next_phase(book, fight)
    return False


@inlined
def _is_at_limit(book: Book, fight: Fight, who: int) -> bool:
    fighter = fight.fighters[who]
    return rarely(fighter.activations >= book.rules.activation_limit) and fighter.activations_turn == fight.turn_number


@inlined
def _begin_turn(book: Book, fight: Fight) -> None:
    waiting = upright_ranks(fight) & after(fight.turn_rank)
    if waiting == 0:
        if fight.round_number == book.rules.max_rounds:
            fight.outcome = Outcome.TIMEOUT
            return
        fight.round_number, fight.tick, waiting = fight.round_number + 1, 0, upright_ranks(fight)
        for who in range(book.fighter_count if book.triggers else 0):
            fight.fighters[who].reactions = 0
        for who in range(book.fighter_count if book.has_resources else 0):
            refill(book, fight, who, Refill.ROUND)
    fight.turn_rank = lowest_bit(waiting)
    who = fight.order[fight.turn_rank]
    fighter = fight.fighters[who]
    build = book.builds[fighter.build]
    fight.turn, fight.phase, fight.tick = who, Phase.STARTING, 0
    fight.turn_number += 1
    fight.turn_key = mix(fight.key + np.uint64(fight.round_number) * STEP + book.entrants[who].keys[Purpose.INITIATIVE])
    fight.extra_ticks, fighter.spare_ticks = fighter.spare_ticks, 0
    fight.turn_ticks = book.formulas[build.turn_ticks].plus if book.formulas[build.turn_ticks].fixed else NOTHING
    fight.requested, fight.turn_waits = False, build.waits
    fighter.turns_started += 1
    before = fighter.stamina
    regained = value(book, fight, build.stamina_regain, who, who)
    fighter.stamina = max(0, min(before + regained, build.facts[Fact.MAX_STAMINA]))
    if fight.recording:
        log(fight, Log.TURN, who, NOBODY, NOTHING, fighter.stamina - before, ticks_left(book, fight), 0)
    if book.has_resources:
        refill(book, fight, who, Refill.TURN)
    if rarely(fight.zone_count > 0):
        _pass_zones(book, fight, False)
        if fight.outcome != Outcome.UNDECIDED:
            return
    if rarely(fight.active_count > 0):
        carry_over(fight, who)
    lapse(book, fight)
    if rarely(build.flee_if != FORMULA_ZERO) and fighter.health > 0 and try_to_flee(book, fight, who):
        fight.phase = Phase.BETWEEN_TURNS
        return
    if fighter.condition_count > 0:
        _pass_moment(book, fight, who, Moment.TURN_START)
    if rarely(fight.offer_count > 1):
        put_earliest_first(fight, 0)
    fight.phase, fight.may_choose, fight.anytime_due = Phase.ACTING, True, fight.anytime_ranks != 0


@seldom
def _pass_zones(book: Book, fight: Fight, turn_is_over: bool) -> None:
    """Ends the zones whose time is up. A fighter whose immunity has ended is found to be in a zone now."""
    expire_zones(book, fight, turn_is_over)
    settle_zones(book, fight)


@compiled
def _pass_moment(book: Book, fight: Fight, who: int, moment: int) -> None:
    fighter = fight.fighters[who]
    if has_list(fighter, moment):
        open_moment(book, fight, who, moment, NOBODY, 0, True)
        resolve(book, fight)
    if fighter.features & Feature.EXPIRES and fighter.health > 0 and fight.outcome == Outcome.UNDECIDED:
        expire(book, fight, who, moment == Moment.TURN_START)
    lapse(book, fight)


@inlined
def _ask_turn(book: Book, fight: Fight) -> bool:
    """Whether the fighter whose turn it is has anything to decide."""
    who = fight.turn
    fighter = fight.fighters[who]
    build = book.builds[fighter.build]
    fight.ticks_left = ticks_left(book, fight)
    if fighter.busy > 0:
        asked = build.overlaps and not _is_at_limit(book, fight, who)
    elif fighter.health == 0 or fight.ticks_left < build.shortest or _is_at_limit(book, fight, who):
        _end_actions(fight, Ending.TIME if fight.ticks_left < build.shortest else Ending.CHOICE)
        asked = False
    else:
        asked = not (fight.requested and _is_being_lifted(book, fight, who))
    fight.decision, fight.chooser, fight.given[Given.MARGIN] = Decision.TURN, who, 0
    return asked


@compiled
def _is_being_lifted(book: Book, fight: Fight, who: int) -> bool:
    for place in range(fight.active_count):
        if active(fight, place).target == who and book.actions[active(fight, place).action].lifts:
            return True
    return False


@inlined
def _end_actions(fight: Fight, ending: int) -> None:
    fighter = fight.fighters[fight.turn]
    fight.phase, fight.anytime_due = Phase.FINISHING, fight.anytime_ranks != 0
    if fighter.health > 0:
        fighter.total_endings[ending] += 1
        log(fight, Log.END_TURN, fight.turn, NOBODY, NOTHING, fight.ticks_left, ending, 0)


@inlined
def _next_phase(book: Book, fight: Fight) -> None:
    """Moves the turn on to its next phase, once no skill is running."""
    fighter = fight.fighters[fight.turn]
    if fight.phase == Phase.ACTING:
        fight.ticks_left = 0
        _end_actions(fight, Ending.TIME)
    elif fight.phase == Phase.FINISHING:
        fight.phase = Phase.ENDED
        fighter.turns_ended += 1
        if rarely(fight.active_count > 0):
            carry_over(fight, NOBODY)
        if fighter.condition_count > 0:
            _pass_moment(book, fight, fight.turn, Moment.TURN_END)
        if rarely(fight.zone_count > 0) and fight.outcome == Outcome.UNDECIDED:
            _pass_zones(book, fight, True)
        if rarely(fight.offer_count > 1):
            put_earliest_first(fight, 0)
        if fight.offer_count == 0:
            fight.phase = Phase.BETWEEN_TURNS
    else:
        fight.phase = Phase.BETWEEN_TURNS


@inlined
def take(book: Book, fight: Fight) -> None:
    """Carry out `fight.choice`. An illegal one, whoever made it, stops the fight with a fault."""
    choice, who = fight.choice, fight.chooser
    if choice.action == PASS:
        if fight.decision == Decision.TURN and fight.fighters[who].busy == 0:
            _end_actions(fight, choice.ending)
    elif rarely(choice.action == REQUEST_HELP) and may_request_help(book, fight):
        fight.requested = fight.may_choose = True
        log(fight, Log.REQUEST, who, NOBODY, NOTHING, 0, 0, 0)
        raise_offer(fight, Occasion.HELP_REQUESTED, who, who, NOTHING, 0)
    elif rarely(refusal(book, fight, choice) != Refusal.NONE):
        fail(fight, Fault.ILLEGAL_CHOICE, choice.action)
    elif rarely(fight.active_count == ACTIVE_SKILLS):
        fail(fight, Fault.TOO_MANY_SKILLS, who)
    else:
        _activate(book, fight)


@inlined
def _activate(book: Book, fight: Fight) -> None:
    choice, who = fight.choice, fight.chooser
    fighter, action, target = fight.fighters[who], book.actions[choice.action], choice.target
    stamina, ticks = choice.stamina, choice.ticks
    fighter.stamina -= stamina
    fighter.busy += 1
    fight.serial += 1
    fight.total_activations += 1
    activation = active(fight, fight.active_count)
    fight.active_count += 1
    activation.serial, activation.user, activation.action, activation.target = fight.serial, who, choice.action, target
    activation.remaining, activation.elapsed, activation.keep = ticks, 0, choice.keep
    activation.foiled = activation.carried_over = activation.in_move = activation.has_hit = False
    activation.trigger, activation.first_target, activation.moves = 0, target, fight.moves
    activation.provoker = granter(book, fighter, action) if action.granted else who
    activation.thing, activation.tandem_count = choice.thing, choice.tandem_count
    action_and_decision = choice.action * 4 + fight.decision
    log(fight, Log.ACTIVATE, who, target, known_skill(fight, who, action), stamina, ticks, action_and_decision)
    _count_use(book, fight, who, action)
    if choice.tandem_count != 0:
        _join_tandems(book, fight, activation)
    if book.has_resources:
        pay(book, fight, activation, known_skill(fight, who, action))
    _count_toward_limit(book, fight, who, action)
    if rarely(fighter.features & Feature.IS_USED_UP != 0):
        for part in range(-1, choice.tandem_count):
            use_up_discounts(book, fight, who, choice.action if part < 0 else choice.tandems[part])

    if fight.decision == Decision.REACTION:
        fighter.reactions += 1
        activation.trigger, activation.provoker = open_offer(fight).activation, open_offer(fight).actor
    if action.travel != Travel.NONE:
        activation.in_move, fighter.moving = fighter.moving, True
    elif target != NOBODY and target != who:
        fighter.facing = target
    if choice.thing != Thing.NONE:
        _take_thing(book, fight, activation, action)
    if action.halt:
        fight.halt = fight.serial
    fight.may_choose = who != fight.turn or book.builds[fighter.build].overlaps
    fight.anytime_due = fight.anytime_due or (fight.anytime_ranks != 0 and fight.phase == Phase.ACTING)
    if book.triggers & ON_ACTIVATION:
        unseen = action.needs_facing and target != NOBODY and not faces(fight, fight.fighters[target], fighter)
        if not unseen:
            raise_offer(fight, Occasion.ACTIVATION, who, target, choice.action, fight.serial)


@compiled
def _join_tandems(book: Book, fight: Fight, activation: Activation) -> None:
    for tandem in range(activation.tandem_count):
        activation.tandems[tandem] = fight.choice.tandems[tandem]
        joined = book.actions[activation.tandems[tandem]]
        log(fight, Log.TANDEM, activation.user, activation.target, known_skill(fight, activation.user, joined), 0, 0, 0)
        _count_use(book, fight, activation.user, joined)


@inlined
def _count_use(book: Book, fight: Fight, who: int, action: Action) -> None:
    known = fight.skills[known_skill(fight, who, action)]
    known.total_uses += 1
    known.total_stamina += stamina_for(book, fight, who, action)
    known.total_ticks += action.ticks
    if action.limited:
        known.used += 1
        if action.anytime:
            note_anytime(book, fight, who)
        if action.cooldown > 0:
            known.ready_after = fight.fighters[who].turns_started + action.cooldown


@inlined
def _count_toward_limit(book: Book, fight: Fight, who: int, action: Action) -> None:
    fighter = fight.fighters[who]
    fighter.activations = fighter.activations * (fighter.activations_turn == fight.turn_number) + 1
    fighter.activations_turn = fight.turn_number
    if rarely(fighter.activations == book.rules.activation_limit):
        fight.skills[known_skill(fight, who, action)].total_limited += 1
        log(fight, Log.LIMIT, who, NOBODY, known_skill(fight, who, action), fighter.activations, 0, 0)


@compiled
def _take_thing(book: Book, fight: Fight, activation: Activation, action: Action) -> None:
    who, thing, index = activation.user, activation.thing, fight.choice.thing_index
    activation.thing_index, activation.weight = index, int(weight_of(book, fight, who, thing, index))
    log(fight, Log.THING, who, NOBODY, known_skill(fight, who, action), activation.weight, thing, index)
    if action.throws:
        pick_up(book, fight, who, thing, index)
    else:
        dx, dy = direction(fight, fight.fighters[who], fight.objects[index].x, fight.objects[index].y)
        face(fight.fighters[who], dx, dy)
