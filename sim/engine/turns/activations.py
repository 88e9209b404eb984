"""The list of skills that are being performed, oldest first."""

from sim.engine.state.book import Action, Book
from sim.engine.state.codes import NOBODY, NOTHING, Log, Loss, Travel
from sim.engine.state.events import log
from sim.engine.state.fight import Activation, Fight
from sim.jit.decorators import compiled, inlined


@inlined
def active(fight: Fight, place: int) -> Activation:
    return fight.activations[fight.active[place]]


@inlined
def known_skill(fight: Fight, who: int, action: Action) -> int:
    return fight.fighters[who].first_skill + action.skill


@inlined
def part_of(activation: Activation, part: int) -> int:
    """The action of the skill itself for 0, and then those of its Tandems."""
    return activation.action if part == 0 else activation.tandems[part - 1]


@inlined
def is_listed(action: Action, skill_list: int) -> bool:
    return (action.listed[skill_list >> 5] >> (skill_list & 31)) & 1 == 1


@inlined
def is_in_use(book: Book, fight: Fight, skill_list: int) -> bool:
    """Whether the list names the damage being dealt or, when there is none, the skill in use."""
    if fight.damage_tags != 0:
        return book.list_tags[skill_list] & fight.damage_tags != 0
    return fight.action != NOTHING and is_listed(book.actions[fight.action], skill_list)


@inlined
def is_acting(fight: Fight, who: int) -> bool:
    """Whether this fighter is dealing the current damage or, when there is none, using the current skill."""
    return who == (fight.damage_source if fight.damage_tags != 0 else fight.actor)


@compiled
def find_active(fight: Fight, serial: int) -> int:
    for place in range(fight.active_count):
        if active(fight, place).serial == serial:
            return place
    return NOTHING


@inlined
def retire(book: Book, fight: Fight, place: int) -> None:
    """Take a skill off the clock. Its record stays readable until the next activation."""
    slot = fight.active[place]
    activation = fight.activations[slot]
    fight.active_count -= 1
    for later in range(place, fight.active_count):
        fight.active[later] = fight.active[later + 1]
    fight.active[fight.active_count] = slot
    user = fight.fighters[activation.user]
    user.busy -= 1
    if book.actions[activation.action].travel != Travel.NONE and not activation.in_move:
        user.moving = False
    if activation.serial == fight.halt:
        fight.halt = 0
        for other in range(fight.active_count):
            if book.actions[active(fight, other).action].halt:
                fight.halt = active(fight, other).serial


@compiled
def is_focusing(book: Book, fight: Fight, who: int) -> bool:
    for place in range(fight.active_count):
        if active(fight, place).user == who and book.actions[active(fight, place).action].focus:
            return True
    return False


@compiled
def lose_skills(book: Book, fight: Fight, who: int, loss: int) -> None:
    """Cancels the fighter's active skills: its Focus if that is broken, its Moves if it fell, and otherwise all.

    Unless it only fell from a height, what it sustains ends too, before the next effect.
    """
    if fight.fighters[who].sustaining != 0 and loss != Loss.FELL:
        fight.fighters[who].lets_go = fight.aftermath_due = True
    place = 0
    while place < fight.active_count:
        activation = active(fight, place)
        action = book.actions[activation.action]
        spared = (loss == Loss.FOCUS_BROKEN and not action.focus) or (
            loss == Loss.FELL and action.travel == Travel.NONE
        )
        if activation.user != who or spared:
            place += 1
            continue
        retire(book, fight, place)
        fight.may_choose = True
        log(fight, Log.LOST, who, NOBODY, known_skill(fight, who, action), 0, loss, 0)
