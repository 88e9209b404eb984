"""The random agent, which is the baseline for the others. It picks evenly among the legal skills and passing."""

import math

from sim.agents.choices import choose, decline
from sim.agents.mind import Mind
from sim.agents.navigation.routes import aim_straight
from sim.engine.dice.rng import below
from sim.engine.space.throwables import can_throw, count_of, is_at_hand
from sim.engine.state.book import Action, Book
from sim.engine.state.codes import NOBODY, Drops, Ending, Purpose, Refusal, Thing, Travel
from sim.engine.state.fight import REQUEST_HELP, Fight
from sim.engine.turns.legality import may_request_help, targets_of, try_choice
from sim.game.limits import TANDEMS
from sim.jit.decorators import compiled

_FAR = 1000.0


@compiled
def _pick(book: Book, fight: Fight, count: int) -> int:
    return below(book, fight, fight.chooser, Purpose.CHOICE, count)


@compiled
def choose_at_random(book: Book, fight: Fight, mind: Mind) -> None:
    """Draws without replacement until it comes to something legal, or to doing nothing."""
    build = book.builds[fight.fighters[fight.chooser].build]
    count = build.end_action - build.first_action + 2
    for place in range(count):
        mind.undrawn[place] = build.first_action + place
    ending: int = Ending.TIME if fight.ticks_left == 0 else Ending.CHOICE
    for left in range(count, 0, -1):
        place = _pick(book, fight, left)
        index, mind.undrawn[place] = mind.undrawn[place], mind.undrawn[left - 1]
        if index == build.end_action:
            break
        if index > build.end_action:
            choose(fight, REQUEST_HELP, NOBODY)
            if may_request_help(book, fight):
                return
        elif _aim(book, fight, index) and try_choice(book, fight) == Refusal.NONE:
            _add_tandems(book, fight, build.first_action, build.end_action)
            fight.choice.keep = _pick(book, fight, 2) == 0
            return
    decline(fight, ending)


@compiled
def _aim(book: Book, fight: Fight, index: int) -> bool:
    action = book.actions[index]
    choose(fight, index, NOBODY)
    if action.travel != Travel.NONE:
        _wander(book, fight)
        return True
    targets, seen = targets_of(book, fight, action), 0
    for target in range(book.fighter_count):
        if targets >> target & 1:
            seen += 1
            if _pick(book, fight, seen) == 0:
                fight.choice.target = target
    if action.throws:
        return seen > 0 and _take_thing(book, fight, action, 0) > 0
    if action.on_object.first < action.on_object.end:
        seen = _take_thing(book, fight, action, seen)
        if fight.choice.thing != Thing.NONE:
            fight.choice.target = NOBODY
    return seen > 0


@compiled
def _take_thing(book: Book, fight: Fight, action: Action, seen: int) -> int:
    who = fight.chooser
    for thing in range(Thing.ITEM, Thing.CREATURE + 1):
        for index in range(count_of(book, fight, who, thing)):
            if action.throws:
                fit = can_throw(book, fight, who, action, thing, index)
            else:
                fit = thing == Thing.OBJECT and is_at_hand(book, fight, who, thing, index, action.reach)
            if fit and not (thing == Thing.CREATURE and index == fight.choice.target):
                seen += 1
                if _pick(book, fight, seen) == 0:
                    fight.choice.thing, fight.choice.thing_index = thing, index
    return seen


@compiled
def _wander(book: Book, fight: Fight) -> None:
    """Picks a path: toward an enemy three times in four, so that fights get going, or else in any direction."""
    fighter, path = fight.fighters[fight.chooser], fight.choice.path
    if _pick(book, fight, 4) == 0:
        angle = _pick(book, fight, 360) * math.pi / 180
        aim_straight(
            path, fighter.x + _FAR * math.cos(angle), fighter.y + _FAR * math.sin(angle), fighter.z, 0.0, Drops.HARMLESS
        )
    else:
        skip = _pick(book, fight, fight.standing[1 - fighter.side])
        for other in range(book.fighter_count):
            enemy = fight.fighters[other]
            if enemy.side != fighter.side and enemy.health > 0:
                if skip == 0:
                    aim_straight(path, enemy.x, enemy.y, enemy.z, book.rules.melee_range, Drops.HARMLESS)
                skip -= 1
    path.climbs = _pick(book, fight, 2) == 0


@compiled
def _add_tandems(book: Book, fight: Fight, first: int, end: int) -> None:
    choice = fight.choice
    for index in range(first, end):
        if book.actions[index].tandem and choice.tandem_count < TANDEMS and _pick(book, fight, 2) == 0:
            choice.tandems[choice.tandem_count] = index
            choice.tandem_count += 1
            if try_choice(book, fight) != Refusal.NONE:
                choice.tandem_count -= 1
