"""Decides whether a choice is legal for `fight.chooser`, the fighter being asked."""

from sim.engine.dice.evaluator import simplest, value_for
from sim.engine.effects.conditions import granter, is_forbidden, stamina_for, taunter
from sim.engine.effects.resources import can_pay, can_pay_together
from sim.engine.space.geometry import within
from sim.engine.space.movement import at_ledge, plan_travel
from sim.engine.space.sight import in_sight
from sim.engine.space.throwables import can_throw, is_at_hand
from sim.engine.state.book import FORMULA_ONE, Action, Book
from sim.engine.state.codes import NOBODY, NOTHING, Aim, Decision, Refusal, Thing, Travel
from sim.engine.state.fight import PATH_POINTS, Choice, Fight, Nearby
from sim.engine.state.standing import side_of
from sim.engine.turns.activations import active, is_listed, known_skill
from sim.engine.turns.clock import busy_for
from sim.engine.turns.reactions import answers, reaction_target
from sim.game.limits import TANDEMS
from sim.jit.decorators import compiled, inlined
from sim.jit.records import lowest_bit, rarely


@inlined
def is_available(book: Book, fight: Fight, who: int, action: Action) -> bool:
    """Whether the skill is neither used up, cooling down, forbidden, short of a resource, nor waiting to be granted."""
    fighter = fight.fighters[who]
    if action.limited:
        known = fight.skills[known_skill(fight, who, action)]
        if known.used >= action.uses or fighter.turns_ended < known.ready_after:
            return False
    if action.granted and granter(book, fighter, action) == NOBODY:
        return False
    if action.costly and not can_pay(book, fight, who, action):
        return False
    return not is_forbidden(book, fighter, action)


@inlined
def is_free_for(book: Book, fight: Fight, who: int, action: Action) -> bool:
    """A fighter performs one skill at a time, except where Multitask or Halt allows more."""
    if fight.fighters[who].busy == 0:
        return True
    return (action.multitask or action.halt or action.tandem) and _may_overlap(book, fight, who, action)


@compiled
def _may_overlap(book: Book, fight: Fight, who: int, action: Action) -> bool:
    for place in range(fight.active_count):
        activation = active(fight, place)
        if activation.user != who:
            continue
        other = book.actions[activation.action]
        if other.skill == action.skill:
            return False
        for tandem in range(activation.tandem_count):
            if book.actions[activation.tandems[tandem]].skill == action.skill:
                return False
        if (action.pause and other.focus) or activation.elapsed < action.multitask_after:
            return False
    return True


@inlined
def fits_in_turn(book: Book, fight: Fight, who: int, action: Action, ticks: int) -> bool:
    """On its own turn a fighter must have time for the skill, and for whatever that delays."""
    if who != fight.turn:
        return True
    if action.may_outlast:
        return fight.ticks_left > 0
    if (action.pause or action.halt) and fight.fighters[who].busy > 0:
        ticks += busy_for(book, fight, who, False)
    return ticks <= fight.ticks_left


@inlined
def suitable(fight: Fight, who: int, action: Action) -> int:
    """A bit for each fighter that the action's `target` key allows, such as each standing enemy."""
    side = fight.fighters[who].side
    if action.aim == Aim.ENEMY:
        return fight.upright[1 - side]
    if action.aim == Aim.FALLEN_ALLY:
        return fight.fallen[side]
    if action.aim == Aim.SELF:
        return fight.upright[side] & 1 << who
    return fight.upright[side] & ~(int(action.aim == Aim.OTHER_ALLY) << who)


@inlined
def in_range(book: Book, fight: Fight, action: Action) -> int:
    """A bit for each fighter that the chooser could aim the action at, without checking `usable_if`."""
    who, fighter = fight.chooser, fight.fighters[fight.chooser]
    allowed = suitable(fight, who, action) & _open_to(book, fight, action)
    if action.aim == Aim.SELF:
        return allowed
    side = fighter.side ^ (action.aim == Aim.ENEMY)
    near = fighter.near[side]
    if not _knows_who_is_near(fight, near, action):
        first, end = side_of(book, side)
        near.fighters, near.reach, near.as_of = 0, action.reach, fight.moves
        for other in range(first, end):
            near.fighters |= int(within(fighter, fight.fighters[other], action.reach)) << other
    return in_sight(book, fight, who, near.fighters & allowed) if book.limits_sight else near.fighters & allowed


@inlined
def _knows_who_is_near(fight: Fight, near: Nearby, action: Action) -> bool:
    return (near.as_of == fight.moves) & (near.reach == action.reach)


@inlined
def _open_to(book: Book, fight: Fight, action: Action) -> int:
    """A mask of the allowed targets. A reaction has only one, and so does a taunted fighter's attack."""
    bound = taunter(book, fight, fight.chooser) if action.aim == Aim.ENEMY else NOBODY
    bits = -1 if bound == NOBODY else 1 << bound
    if fight.decision == Decision.REACTION and action.aim != Aim.SELF:
        target = reaction_target(fight, action)
        bits &= 0 if target == NOBODY else 1 << target
    return bits


@inlined
def is_usable(book: Book, fight: Fight, who: int, action: Action, target: int) -> bool:
    if action.usable_if == FORMULA_ONE:
        return True
    target = who if target == NOBODY else target
    formula = simplest(book, fight, action.usable_if, who, target)
    if book.formulas[formula].fixed:
        return book.formulas[formula].plus != 0
    return value_for(book, fight, action.index, formula, who, target) != 0


@inlined
def can_target(book: Book, fight: Fight, action: Action, target: int) -> bool:
    who, fighter = fight.chooser, fight.fighters[fight.chooser]
    if (suitable(fight, who, action) & _open_to(book, fight, action)) >> target & 1 == 0:
        return False
    known = fighter.near[fighter.side ^ (action.aim == Aim.ENEMY)]
    if _knows_who_is_near(fight, known, action):
        near = known.fighters >> target & 1 == 1
    else:
        near = within(fighter, fight.fighters[target], action.reach)
    if book.limits_sight:
        near = near and in_sight(book, fight, who, 1 << target) != 0
    return near and is_usable(book, fight, who, action, target)


@inlined
def targets_of(book: Book, fight: Fight, action: Action) -> int:
    """A bit for each fighter that the chooser may aim the action at."""
    found = in_range(book, fight, action)
    return found if action.usable_if == FORMULA_ONE or found == 0 else _usable_on(book, fight, action, found)


@compiled
def _usable_on(book: Book, fight: Fight, action: Action, targets: int) -> int:
    left = found = targets
    while left != 0:
        target, left = lowest_bit(left), left & (left - 1)
        found &= ~(int(not is_usable(book, fight, fight.chooser, action, target)) << target)
    return found


@compiled
def can_join(book: Book, fight: Fight, who: int, host: Action, tandem: Action, target: int) -> bool:
    return (
        tandem.tandem
        and (tandem.hosts == NOTHING or is_listed(host, tandem.hosts))
        and (tandem.weapon == NOTHING or tandem.weapon == max(0, host.weapon))
        and is_available(book, fight, who, tandem)
        and is_free_for(book, fight, who, tandem)
        and is_usable(book, fight, who, tandem, target)
    )


@inlined
def _cost(book: Book, fight: Fight, choice: Choice) -> tuple[int, int]:
    """The stamina and ticks of a choice whose travel, if any, has been planned."""
    action, fighter = book.actions[choice.action], fight.fighters[fight.chooser]
    stamina, ticks = stamina_for(book, fight, fight.chooser, action), action.ticks
    if action.travel == Travel.JUMP and fighter.moving:
        ticks = 0
    elif action.travel == Travel.MOVE and fighter.trip.climbed > 0:
        stamina, ticks = stamina + book.rules.climb_stamina, ticks + book.rules.climb_ticks
    if choice.tandem_count != 0:
        for tandem in range(choice.tandem_count):
            stamina += stamina_for(book, fight, fight.chooser, book.actions[choice.tandems[tandem]])
            ticks += book.actions[choice.tandems[tandem]].ticks
    return stamina, ticks


@inlined
def knows(book: Book, fight: Fight, index: int) -> bool:
    build = book.builds[fight.fighters[fight.chooser].build]
    return build.first_action <= index < build.end_action


@inlined
def refusal(book: Book, fight: Fight, choice: Choice) -> int:
    """Why the chooser may not make this choice, or Refusal.NONE. It also fills in the choice's cost."""
    who = fight.chooser
    if rarely(not knows(book, fight, choice.action)):
        return Refusal.UNAVAILABLE
    action = book.actions[choice.action]
    if rarely(not (answers(book, fight, action) and is_available(book, fight, who, action))):
        return Refusal.UNAVAILABLE
    if not is_free_for(book, fight, who, action):
        return Refusal.BUSY
    if action.travel != Travel.NONE or action.throws or choice.thing != Thing.NONE:
        aimed = _is_aimed_specially(book, fight, choice, action)
    else:
        aimed = _is_aimed(book, fight, action, choice.target)
    if rarely(not aimed):
        return Refusal.TARGET
    if choice.tandem_count != 0 and not _tandems_join(book, fight, choice, action):
        return Refusal.UNAVAILABLE
    choice.stamina, choice.ticks = stamina, ticks = _cost(book, fight, choice)
    if not fits_in_turn(book, fight, who, action, ticks):
        return Refusal.TIME
    return Refusal.STAMINA if stamina > fight.fighters[who].stamina else Refusal.NONE


@compiled
def try_choice(book: Book, fight: Fight) -> int:
    """The `refusal` of `fight.choice`, not inlined, for callers where speed matters less."""
    return refusal(book, fight, fight.choice)


@inlined
def _is_aimed(book: Book, fight: Fight, action: Action, target: int) -> bool:
    return 0 <= target < book.fighter_count and can_target(book, fight, action, target)


@compiled
def _is_aimed_specially(book: Book, fight: Fight, choice: Choice, action: Action) -> bool:
    who = fight.chooser
    if action.throws:
        return (
            _is_aimed(book, fight, action, choice.target)
            and can_throw(book, fight, who, action, choice.thing, choice.thing_index)
            and not (choice.thing == Thing.CREATURE and choice.thing_index == choice.target)
        )
    if choice.target != NOBODY or not is_usable(book, fight, who, action, NOBODY):
        return False
    if choice.thing == Thing.NONE:
        return 1 <= choice.path.count <= PATH_POINTS and plan_travel(book, fight, who, action, choice.path)
    return (
        choice.thing == Thing.OBJECT
        and action.on_object.first < action.on_object.end
        and is_at_hand(book, fight, who, Thing.OBJECT, choice.thing_index, action.reach)
    )


@compiled
def _tandems_join(book: Book, fight: Fight, choice: Choice, host: Action) -> bool:
    if choice.tandem_count < 0 or choice.tandem_count > TANDEMS:
        return False
    for place in range(choice.tandem_count):
        index = choice.tandems[place]
        if not (
            knows(book, fight, index) and can_join(book, fight, fight.chooser, host, book.actions[index], choice.target)
        ):
            return False
        for earlier in range(place):
            if book.actions[choice.tandems[earlier]].skill == book.actions[index].skill:
                return False
    return not book.has_resources or can_pay_together(book, fight, choice)


@compiled
def may_request_help(book: Book, fight: Fight) -> bool:
    """Once in its turn, an idle fighter at the foot of a ledge may ask for a lift."""
    who = fight.chooser
    idle = fight.decision == Decision.TURN and fight.fighters[who].busy == 0
    return idle and not fight.requested and fight.ticks_left > 0 and at_ledge(book, fight, who)
