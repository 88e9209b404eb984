"""What the fighter being asked may do."""

from sim.combat.activations import active, is_listed, known_skill
from sim.combat.book import FORMULA_ONE, Action, Book
from sim.combat.clock import busy_for
from sim.combat.codes import NOBODY, NOTHING, Aim, Decision, Refusal, Thing, Travel
from sim.combat.conditions import granter, is_forbidden, stamina_for, taunter
from sim.combat.formulas import simplest, value_for
from sim.combat.movement import at_ledge, plan_travel
from sim.combat.offers import answers, reaction_target
from sim.combat.space import within
from sim.combat.state import PATH_POINTS, Choice, Fight
from sim.combat.things import can_throw, is_at_hand
from sim.compiled.decorators import compiled, inlined
from sim.game.limits import TANDEMS


@inlined
def is_available(book: Book, fight: Fight, who: int, action: Action) -> bool:
    """Not used up, cooling down, forbidden, or waiting to be granted."""
    fighter = fight.fighters[who]
    if action.limited:
        known = fight.skills[known_skill(fight, who, action)]
        if known.used >= action.uses or fighter.turns_ended < known.ready_after:
            return False
    if action.granted and granter(book, fighter, action) == NOBODY:
        return False
    return not is_forbidden(book, fighter, action)


@inlined
def is_free_for(book: Book, fight: Fight, who: int, action: Action) -> bool:
    """One skill at a time, apart from what Multitask and Halt allow."""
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
    """A bit for each fighter of the kind that the action is for."""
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
    """A bit for each fighter that the chooser could aim the action at, `usable_if` apart."""
    first, end = candidates(book, fight, action)
    near = 0
    for target in range(first, end):
        near |= int(within(fight.fighters[fight.chooser], fight.fighters[target], action.reach)) << target
    return near & suitable(fight, fight.chooser, action)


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
def can_target(book: Book, fight: Fight, who: int, action: Action, target: int) -> bool:
    return (
        suitable(fight, who, action) >> target & 1 == 1
        and within(fight.fighters[who], fight.fighters[target], action.reach)
        and is_usable(book, fight, who, action, target)
    )


@inlined
def candidates(book: Book, fight: Fight, action: Action) -> tuple[int, int]:
    """The range of fighters among whom the chooser could find a target for the action."""
    who = fight.chooser
    if action.aim == Aim.SELF:
        return who, who + 1
    bound = taunter(book, fight, who) if action.aim == Aim.ENEMY else NOBODY
    if fight.decision == Decision.REACTION:
        target = reaction_target(fight, action)
        return max(0, target), target + 1 if bound == NOBODY or bound == target else 0
    if bound != NOBODY:
        return bound, bound + 1
    if (fight.fighters[who].side == 0) == (action.aim == Aim.ENEMY):
        return book.party_count, book.fighter_count
    return 0, book.party_count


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
def cost(book: Book, fight: Fight, choice: Choice) -> tuple[int, int]:
    """The stamina and ticks of a choice whose travel, if any, has been planned."""
    action, fighter = book.actions[choice.action], fight.fighters[fight.chooser]
    stamina, ticks = stamina_for(book, fight, fight.chooser, action), action.ticks
    if action.travel == Travel.JUMP and fighter.moving:
        ticks = 0
    elif action.travel == Travel.MOVE and fighter.trip.climbed > 0:
        stamina, ticks = stamina + book.rules.climb_stamina, ticks + book.rules.climb_ticks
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
    """Why the chooser may not activate this, or Refusal.NONE."""
    who = fight.chooser
    if not knows(book, fight, choice.action):
        return Refusal.UNAVAILABLE
    action = book.actions[choice.action]
    if not (answers(book, fight, action) and is_available(book, fight, who, action)):
        return Refusal.UNAVAILABLE
    if not is_free_for(book, fight, who, action):
        return Refusal.BUSY
    if action.travel != Travel.NONE or action.throws or choice.thing != Thing.NONE:
        aimed = _is_aimed_specially(book, fight, choice, action)
    else:
        aimed = _is_aimed(book, fight, action, choice.target)
    if not aimed:
        return Refusal.TARGET
    if choice.tandem_count != 0 and not _tandems_join(book, fight, choice, action):
        return Refusal.UNAVAILABLE
    stamina, ticks = cost(book, fight, choice)
    if not fits_in_turn(book, fight, who, action, ticks):
        return Refusal.TIME
    return Refusal.STAMINA if stamina > fight.fighters[who].stamina else Refusal.NONE


@compiled
def try_choice(book: Book, fight: Fight) -> int:
    """`refusal` of the fight's own choice, for callers off the hottest path."""
    return refusal(book, fight, fight.choice)


@inlined
def _is_aimed(book: Book, fight: Fight, action: Action, target: int) -> bool:
    first, end = candidates(book, fight, action)
    return first <= target < end and can_target(book, fight, fight.chooser, action, target)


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
    return True


@compiled
def may_request_help(book: Book, fight: Fight) -> bool:
    """Once in its turn, an idle fighter at the foot of a ledge may ask for a lift."""
    who = fight.chooser
    idle = fight.decision == Decision.TURN and fight.fighters[who].busy == 0
    return idle and not fight.requested and fight.ticks_left > 0 and at_ledge(book, fight, who)
