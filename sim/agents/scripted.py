"""The scripted agent. At each decision it takes the first legal entry of the character's priority list."""

import math

from sim.agents.mind import Mind, Script, ScriptEntry, TargetPick
from sim.engine.dice.evaluator import place_of, value
from sim.engine.dice.rng import below
from sim.engine.effects.conditions import stamina_for, taunter
from sim.engine.navigation.steering import approach, jump_in_move, retreat
from sim.engine.space.geometry import nearest_enemy, squared_to
from sim.engine.space.throwables import can_throw, count_of
from sim.engine.state.book import FORMULA_ONE, Action, Book
from sim.engine.state.codes import NOBODY, NOTHING, Decision, Ending, Purpose, Refusal, Thing, Travel
from sim.engine.state.fight import REQUEST_HELP, Fight
from sim.engine.turns.choosing import choose, decline
from sim.engine.turns.legality import can_join, fits_in_turn, in_range, is_available, is_free_for, is_usable, try_choice
from sim.engine.turns.reactions import answers
from sim.jit.decorators import compiled, inlined
from sim.jit.records import lowest_bit

_TIED = 1e-5


@inlined
def choose_by_script(book: Book, fight: Fight, mind: Mind) -> None:
    who = fight.chooser
    fighter = fight.fighters[who]
    script = mind.scripts[fighter.build]
    ending: int = Ending.CHOICE
    for index in range(script.first, script.end):
        entry = mind.entries[index]
        action = book.actions[entry.action]
        if not (
            answers(book, fight, action)
            and is_free_for(book, fight, who, action)
            and is_available(book, fight, who, action)
        ):
            continue
        if entry.simple:
            target = pick_target(book, fight, entry, action)
            if target == NOBODY:
                continue
            choose(fight, entry.action, target)
            refusal: int = Refusal.NONE
            if not fits_in_turn(book, fight, who, action, entry.ticks):
                refusal = Refusal.TIME
            elif stamina_for(book, fight, who, action) > fighter.stamina:
                refusal = Refusal.STAMINA
        else:
            refusal = _try_entry(book, fight, mind, script, entry, action)
        if refusal == Refusal.NONE:
            fight.choice.keep = entry.keep
            return
        if refusal == Refusal.STAMINA:
            ending = Ending.STAMINA
        elif refusal == Refusal.TIME and ending == Ending.CHOICE:
            ending = Ending.TIME
    decline(fight, Ending.TIME if fight.ticks_left == 0 else ending)


@inlined
def pick_target(book: Book, fight: Fight, entry: ScriptEntry, action: Action) -> int:
    who = fight.chooser
    left = in_range(book, fight, action)
    chosen, best, ties = NOBODY, math.inf, 0
    while left != 0:
        target, left = lowest_bit(left), left & (left - 1)
        if is_usable(book, fight, who, action, target) and (
            entry.simple or _suits_entry(book, fight, entry, action, target)
        ):
            if left == 0 and chosen == NOBODY and entry.pick != TargetPick.SELF:
                return target
            chosen, best, ties = _prefer(book, fight, entry.pick, target, chosen, best, ties)
    return chosen


@inlined
def _prefer(
    book: Book, fight: Fight, pick: int, target: int, chosen: int, best: float, ties: int
) -> tuple[int, float, int]:
    """Returns the better of `target` and `chosen`, with its score and the count of ties. Ties are broken evenly."""
    me, other = fight.fighters[fight.chooser], fight.fighters[target]
    score = 0.0
    if pick == TargetPick.NEAREST:
        score = squared_to(me, other.x, other.y, other.z)
    elif pick == TargetPick.WEAKEST or pick == TargetPick.STRONGEST:
        score = float(other.health if pick == TargetPick.WEAKEST else -other.health)
    elif pick == TargetPick.SELF and target != fight.chooser:
        return chosen, best, ties
    if score < best - _TIED:
        return target, score, 1
    if score > best + _TIED:
        return chosen, best, ties
    return target if below(book, fight, fight.chooser, Purpose.CHOICE, ties + 1) == 0 else chosen, best, ties + 1


@compiled
def _suits_entry(book: Book, fight: Fight, entry: ScriptEntry, action: Action, target: int) -> bool:
    who = fight.chooser
    for tandem in range(entry.tandem_count):
        if not can_join(book, fight, who, action, book.actions[entry.tandems[tandem]], target):
            return False
    if action.lifts and fight.decision == Decision.TURN and not _needs_help(book, fight, target):
        return False
    if action.throws and not _pick_missile(book, fight, entry, action, target):
        return False
    return entry.when == FORMULA_ONE or value(book, fight, entry.when, who, target) != 0


@inlined
def _needs_help(book: Book, fight: Fight, ally: int) -> bool:
    """Whether to lift an ally unasked: only if it has the fall condition, or its nearest enemy is higher up."""
    fighter = fight.fighters[ally]
    enemy = nearest_enemy(fight, ally)
    return place_of(fighter, book.rules.fall_condition) != NOTHING or fight.fighters[enemy].z > fighter.z


@compiled
def _pick_missile(book: Book, fight: Fight, entry: ScriptEntry, action: Action, target: int) -> bool:
    who = fight.chooser
    for thing in range(Thing.ITEM, Thing.CREATURE + 1):
        for index in range(count_of(book, fight, who, thing)):
            if thing == Thing.CREATURE:
                enemy = fight.fighters[index].side != fight.fighters[who].side
                listed = index != target and (entry.creatures >> enemy) & 1 == 1
            else:
                listed = ((entry.items if thing == Thing.ITEM else entry.objects) >> index) & 1 == 1
            if listed and can_throw(book, fight, who, action, thing, index):
                fight.choice.thing, fight.choice.thing_index = thing, index
                return True
    return False


@compiled
def _try_entry(book: Book, fight: Fight, mind: Mind, script: Script, entry: ScriptEntry, action: Action) -> int:
    if action.travel != Travel.NONE:
        refusal = _try_travel(book, fight, mind, script, entry, action)
        if refusal != Refusal.NONE or entry.tandem_count == 0 or fight.choice.action == REQUEST_HELP:
            return refusal
    elif entry.objects != 0 and not action.throws:
        if not _pick_object(book, fight, entry):
            return Refusal.TARGET
    else:
        target = pick_target(book, fight, entry, action)
        if target == NOBODY:
            return Refusal.TARGET
        choose(fight, entry.action, target)
        if action.throws:
            _pick_missile(book, fight, entry, action, target)
    fight.choice.tandem_count = entry.tandem_count
    for tandem in range(entry.tandem_count):
        fight.choice.tandems[tandem] = entry.tandems[tandem]
    return try_choice(book, fight)


@inlined
def _pick_object(book: Book, fight: Fight, entry: ScriptEntry) -> bool:
    who = fight.chooser
    choose(fight, entry.action, NOBODY)
    fight.choice.thing = Thing.OBJECT
    for index in range(book.object_count):
        fight.choice.thing_index = index
        if (entry.objects >> index) & 1 == 1 and try_choice(book, fight) != Refusal.TARGET:
            return value(book, fight, entry.when, who, who) != 0
    return False


@inlined
def _try_travel(book: Book, fight: Fight, mind: Mind, script: Script, entry: ScriptEntry, action: Action) -> int:
    who = fight.chooser
    fighter = fight.fighters[who]
    enemy, best, ties = NOBODY, math.inf, 0
    bound = NOBODY if entry.away else taunter(book, fight, who)
    for other in range(max(0, bound), book.fighter_count if bound == NOBODY else bound + 1):
        if fight.fighters[other].side == fighter.side or fight.fighters[other].health == 0:
            continue
        if entry.pick == TargetPick.NEAREST or value(book, fight, entry.when, who, other) != 0:
            enemy, best, ties = _prefer(book, fight, entry.pick, other, enemy, best, ties)
    if enemy == NOBODY or (entry.pick == TargetPick.NEAREST and value(book, fight, entry.when, who, enemy) == 0):
        return Refusal.TARGET
    if entry.away:
        return retreat(book, fight, enemy, entry.action)
    if action.travel == Travel.JUMP and fighter.moving:
        return Refusal.NONE if jump_in_move(book, fight, entry.action) else Refusal.TARGET
    if action.travel == Travel.JUMP:
        return approach(book, fight, mind.navigator, enemy, script.reach, NOTHING, entry.action)
    return approach(book, fight, mind.navigator, enemy, script.reach, entry.action, script.jump)
