"""What happens as a skill finishes: who is missed, and the effects of it and its Tandems."""

from sim.combat.activations import active, known_skill, retire
from sim.combat.book import Action, Book
from sim.combat.checks import check, clash
from sim.combat.codes import NOBODY, NOTHING, Does, Given, Log, Miss, Purpose, Test, Thing, ToHit
from sim.combat.effects import judge, repetitions, resolve
from sim.combat.events import log
from sim.combat.formulas import gather, value
from sim.combat.frames import open_list
from sim.combat.movement import land_thrown
from sim.combat.space import within
from sim.combat.state import Activation, Fight
from sim.combat.things import is_at_hand
from sim.compiled.decorators import compiled, inlined


@inlined
def finish(book: Book, fight: Fight, place: int) -> None:
    activation = active(fight, place)
    fight.finishing = fight.active[place]
    retire(book, fight, place)
    user, action = activation.user, book.actions[activation.action]
    credit = known_skill(fight, user, action)
    log(fight, Log.FINISH, user, activation.target, credit, 0, 0, 0)
    fight.keeper, fight.damaged = user if activation.keep else NOBODY, 0
    fight.given[Given.WEIGHT] = activation.weight

    aimed = user if activation.target == NOBODY else activation.target
    target = aimed if activation.target != NOBODY and _lands(book, fight, activation, action, credit) else NOBODY
    area = 0
    if action.radius >= 0 and activation.target != NOBODY:
        area = _area(book, fight, activation, action, target != NOBODY, credit)
    adds_damage = action.adds_damage
    for tandem in range(activation.tandem_count - 1, -1, -1):
        joined = book.actions[activation.tandems[tandem]]
        adds_damage = adds_damage or joined.adds_damage
        frame = open_list(fight, joined.effects, user, aimed, known_skill(fight, user, joined))
        frame.target, frame.area = target, area
    if activation.thing == Thing.OBJECT and not action.throws:
        _open_on_object(book, fight, activation, action, credit)
    else:
        frame = open_list(fight, action.effects, user, aimed, credit)
        frame.target, frame.area = target, area
    if adds_damage:
        _gather_extra_damage(book, fight, user, aimed)
    resolve(book, fight)

    if activation.thing == Thing.CREATURE and fight.fighters[activation.thing_index].health > 0:
        land_thrown(book, fight, user, activation.thing_index, aimed, credit)
    fight.finishing, fight.keeper, fight.has_extra, fight.pool_size = NOTHING, NOBODY, False, 0
    judge(fight)


@inlined
def _lands(book: Book, fight: Fight, activation: Activation, action: Action, credit: int) -> bool:
    user, target = activation.user, activation.target
    if activation.thing == Thing.CREATURE and not _still_held(book, fight, activation, action):
        miss = Miss.RANGE
    elif fight.fighters[target].health == 0:
        miss = Miss.FALLEN
    elif not within(fight.fighters[user], fight.fighters[target], action.reach):
        miss = Miss.RANGE
    elif activation.foiled:
        miss = Miss.FOILED
    else:
        return not action.rolls_to_hit or _roll_to_hit(book, fight, action, user, target, credit)
    log(fight, Log.MISS, user, target, credit, 0, miss, 0)
    return False


@compiled
def _still_held(book: Book, fight: Fight, activation: Activation, action: Action) -> bool:
    """A creature is not thrown at all if it has got away, or the target has."""
    user = activation.user
    held = is_at_hand(book, fight, user, Thing.CREATURE, activation.thing_index, book.rules.melee_range)
    if held and within(fight.fighters[user], fight.fighters[activation.target], action.reach):
        return True
    activation.thing = Thing.NONE
    return False


@compiled
def _roll_to_hit(book: Book, fight: Fight, action: Action, user: int, target: int, credit: int) -> bool:
    if target == user:
        return True
    if book.rules.to_hit == ToHit.CHECK:
        hit = check(book, fight, user, target, action.to_hit, action.evade, 0, credit, Test.TO_HIT) >= 0
    else:
        hit, _ = clash(book, fight, user, target, action.to_hit, action.evade, 0, credit, Test.TO_HIT)
    if not hit:
        log(fight, Log.MISS, user, target, credit, 0, Miss.ROLL, 0)
    return hit


@inlined
def in_area(fight: Fight, action: Action, centre: int, who: int) -> bool:
    fighter, middle = fight.fighters[who], fight.fighters[centre]
    return fighter.health > 0 and fighter.side == middle.side and within(middle, fighter, action.radius)


@compiled
def _area(book: Book, fight: Fight, activation: Activation, action: Action, centre_hit: bool, credit: int) -> int:
    """A miss spares only the fighter missed. The others around it are each rolled for."""
    area = int(centre_hit) << activation.target
    for rank in range(book.fighter_count):
        who = fight.order[rank]
        if who == activation.target or not in_area(fight, action, activation.target, who):
            continue
        if not action.rolls_to_hit or _roll_to_hit(book, fight, action, activation.user, who, credit):
            area |= 1 << who
    return area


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
    """Its dice wait at the bottom of the pool until the first hit takes them."""
    fight.extra_damage, fight.has_extra = 0, True
    for depth in range(fight.depth - 1, -1, -1):
        for index in range(fight.frames[depth].first, fight.frames[depth].end):
            effect = book.effects[index]
            if effect.does != Does.EXTRA_DAMAGE:
                continue
            for _ in range(repetitions(book, fight, effect, user, target)):
                if value(book, fight, effect.when, user, target) != 0:
                    fight.extra_damage += gather(book, fight, effect.amount, user, target, user, Purpose.DAMAGE)
