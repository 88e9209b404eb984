"""What happens as a skill finishes: who is missed, and the effects of it and its Tandems."""

from sim.engine.dice.evaluator import gather, value
from sim.engine.effects.frames import open_list
from sim.engine.effects.resolver import check_outcome, repetitions, resolve, run_lists
from sim.engine.effects.to_hit import drop_missed, hold_the_hit, miss, still_strikes, strikes
from sim.engine.space.areas import list_in_area
from sim.engine.space.geometry import within
from sim.engine.space.movement import land_thrown
from sim.engine.space.sight import has_line
from sim.engine.space.throwables import is_at_hand
from sim.engine.state.book import Action, Book
from sim.engine.state.codes import NOBODY, NOTHING, Aim, EffectKind, Given, Log, Miss, Purpose, Thing, Trigger
from sim.engine.state.events import log
from sim.engine.state.fight import Activation, Fight
from sim.engine.turns.activations import active, known_skill, retire
from sim.jit.decorators import compiled, inlined
from sim.jit.records import rarely


@inlined
def finish(book: Book, fight: Fight, place: int) -> bool:
    """Returns False if the skill has hit a fighter that may react to that. It then finishes after the reaction."""
    activation = active(fight, place)
    fight.finishing = fight.active[place]
    user, action = activation.user, book.actions[activation.action]
    credit = known_skill(fight, user, action)
    log(fight, Log.FINISH, user, activation.target, credit, 0, activation.has_hit, 0)
    fight.advantage_keeper, fight.damaged = user if activation.keep else NOBODY, 0
    fight.given[Given.WEIGHT], fight.given[Given.DEALT] = activation.weight, 0
    fight.action, fight.actor = activation.action, user

    aimed = user if activation.target == NOBODY else activation.target
    target = aimed if activation.target != NOBODY and _lands(book, fight, activation, action) else NOBODY
    if rarely(book.triggers & Trigger.HIT != 0) and _waits_for_a_reaction(book, fight, activation, target):
        return False
    retire(book, fight, place)
    area = rarely(action.area.radius >= 0) and activation.target != NOBODY
    if area:
        list_in_area(book, fight, action.area, user, aimed, fight.in_area)
        drop_missed(book, fight, fight.in_area, True)
    adds_damage = action.adds_damage
    if activation.tandem_count != 0:
        adds_damage |= _open_tandems(book, fight, activation, aimed, target, area)
    if activation.thing == Thing.OBJECT and not action.throws:
        _open_on_object(book, fight, activation, action, credit)
    else:
        frame = open_list(fight, action.effects, user, aimed, credit)
        frame.target, frame.area = target, area
    if adds_damage:
        _gather_extra_damage(book, fight, user, aimed)
    run_lists(book, fight)

    if activation.thing == Thing.CREATURE and fight.fighters[activation.thing_index].health > 0:
        land_thrown(book, fight, user, activation.thing_index, aimed, credit)
        resolve(book, fight)
    fight.action = NOTHING
    fight.finishing, fight.advantage_keeper, fight.has_extra, fight.pool_size = NOTHING, NOBODY, False, 0
    check_outcome(book, fight)
    return True


@compiled
def _waits_for_a_reaction(book: Book, fight: Fight, activation: Activation, target: int) -> bool:
    if activation.has_hit or target == NOBODY:
        return False
    fighter = fight.fighters[target]
    if book.builds[fighter.build].triggers & Trigger.HIT == 0 or fighter.side == fight.fighters[activation.user].side:
        return False
    hold_the_hit(book, fight, activation)
    log(fight, Log.AWAIT_REACTION, activation.user, target, NOTHING, 0, 0, 0)
    activation.elapsed += activation.remaining
    activation.remaining, activation.running = 0, True
    fight.action, fight.finishing, fight.advantage_keeper = NOTHING, NOTHING, NOBODY
    return True


@compiled
def _open_tandems(book: Book, fight: Fight, activation: Activation, aimed: int, target: int, area: bool) -> bool:
    """Opens the effect lists of the skill's Tandems, and returns whether any of them adds damage."""
    adds_damage = False
    for tandem in range(activation.tandem_count - 1, -1, -1):
        joined = book.actions[activation.tandems[tandem]]
        adds_damage = adds_damage or joined.adds_damage
        frame = open_list(fight, joined.effects, activation.user, aimed, known_skill(fight, activation.user, joined))
        frame.target, frame.area = target, area
    return adds_damage


@inlined
def _lands(book: Book, fight: Fight, activation: Activation, action: Action) -> bool:
    target = activation.target
    if activation.thing == Thing.CREATURE and not _still_held(book, fight, activation, action):
        why = Miss.RANGE
    elif rarely(fight.fighters[target].health == 0) and fight.fighters[target].fled_with > 0:
        why = Miss.FLED
    elif (fight.fighters[target].health == 0) != (action.aim == Aim.FALLEN_ALLY):
        why = Miss.RISEN if action.aim == Aim.FALLEN_ALLY else Miss.FALLEN
    elif rarely(fight.moves != activation.moves) and not _is_still_in_range(fight, activation, action):
        why = Miss.RANGE
    elif book.blocks_sight and not has_line(book, fight, activation.user, activation.first_target):
        why = Miss.SIGHT
    elif activation.foiled:
        why = Miss.FOILED
    elif activation.has_hit:
        return still_strikes(book, fight, activation)
    else:
        return not action.rolls_to_hit or strikes(book, fight, target)
    miss(book, fight, target, why)
    return False


@inlined
def _is_still_in_range(fight: Fight, activation: Activation, action: Action) -> bool:
    return within(fight.fighters[activation.user], fight.fighters[activation.first_target], action.reach)


@compiled
def _still_held(book: Book, fight: Fight, activation: Activation, action: Action) -> bool:
    """Whether the throw of a creature goes ahead. It does not if the creature or the target has moved out of range."""
    user = activation.user
    held = is_at_hand(book, fight, user, Thing.CREATURE, activation.thing_index, book.rules.melee_range)
    if held and _is_still_in_range(fight, activation, action):
        return True
    activation.thing = Thing.NONE
    return False


@compiled
def _open_on_object(book: Book, fight: Fight, activation: Activation, action: Action, credit: int) -> None:
    user = activation.user
    if is_at_hand(book, fight, user, Thing.OBJECT, activation.thing_index, action.reach):
        fight.given[Given.PUSH_DC] = book.objects[activation.thing_index].push_dc
        open_list(fight, action.on_object, user, user, credit)
    else:
        log(fight, Log.MISS, user, NOBODY, credit, 0, Miss.RANGE, 0)


@compiled
def _gather_extra_damage(book: Book, fight: Fight, user: int, target: int) -> None:
    """Collects every `extra_damage`. Its dice stay unrolled at the bottom of the pool until the first hit."""
    fight.extra_damage, fight.has_extra, fight.given[Given.NTH] = 0, True, 1
    for depth in range(fight.depth - 1, -1, -1):
        for index in range(fight.frames[depth].first, fight.frames[depth].end):
            effect = book.effects[index]
            if effect.kind != EffectKind.EXTRA_DAMAGE:
                continue
            for _ in range(repetitions(book, fight, effect, user, target)):
                if value(book, fight, effect.when, user, target) != 0:
                    fight.extra_damage += gather(book, fight, effect.amount, user, target, user, Purpose.DAMAGE)
