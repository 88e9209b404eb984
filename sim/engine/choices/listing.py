"""Lists what the chooser may do: pass, or use each skill on each target, with each missile and each Tandem."""

from sim.engine.choices.choice_list import EVERY_TANDEM, ChoiceList, LegalChoice, Manner, add_choice, add_copy, adopt
from sim.engine.choices.moves import list_jump, list_moves
from sim.engine.effects.conditions import stamina_for
from sim.engine.navigation.steering import Navigator
from sim.engine.space.geometry import distance, within
from sim.engine.space.throwables import can_throw, count_of, is_at_hand
from sim.engine.state.book import Action, Book, Feature
from sim.engine.state.codes import NOBODY, NOTHING, Aim, Ending, Refusal, Thing, Travel, Trigger, Until
from sim.engine.state.fight import PASS, REQUEST_HELP, Fight, Fighter
from sim.engine.turns.legality import (
    can_join,
    fits_in_turn,
    is_available,
    is_free_for,
    is_usable,
    may_request_help,
    targets_of,
    try_choice,
)
from sim.engine.turns.reactions import answers
from sim.game import limits
from sim.jit.decorators import compiled, inlined, seldom
from sim.jit.records import lowest_bit, rarely


@compiled
def list_choices(book: Book, fight: Fight, navigator: Navigator, legal: ChoiceList) -> None:
    """Passing comes first, and then the choices of each action together. It may overwrite `fight.choice`."""
    legal.most_targets = limits.FIGHTERS
    while True:
        _list_all(book, fight, navigator, legal)
        if not rarely(legal.count == limits.CHOICES) or legal.most_targets == 1:
            return
        if legal.most_targets == limits.FIGHTERS:
            _sort_by_distance(book, fight, legal)
        legal.most_targets >>= 1


@inlined
def _list_all(book: Book, fight: Fight, navigator: Navigator, legal: ChoiceList) -> None:
    who, fighter = fight.chooser, fight.fighters[fight.chooser]
    build, own = book.builds[fighter.build], legal.repertoires[who]
    legal.count, legal.ending = 0, Ending.CHOICE
    legal.may_keep = fighter.features & Feature.IS_USED_UP != 0 and _has_optional_advantage(book, fighter)
    add_choice(legal, PASS, Manner.PASS, NOBODY)
    for index in range(build.first_action, build.end_action):
        action = book.actions[index]
        if not (
            answers(book, fight, action)
            and is_free_for(book, fight, who, action)
            and is_available(book, fight, who, action)
        ):
            continue
        first = legal.count
        if action.travel == Travel.JUMP:
            list_jump(book, fight, legal, index)
        elif _is_affordable(book, fight, legal, action):
            if action.travel == Travel.MOVE:
                list_moves(book, fight, navigator, legal, action)
            else:
                _list_uses(book, fight, legal, action)
        if own.end_tandem > 0 and legal.count > first:
            _list_with_tandems(book, fight, legal, action, first)
        if legal.may_keep and action.travel == Travel.NONE:
            for place in range(first, legal.count):
                add_copy(legal, legal.choices[place]).keep = True
        for place in range(first, legal.count):
            legal.choices[place].alike = legal.count - first
        if rarely(legal.count == limits.CHOICES):
            return
    if book.area_count > 0 and may_request_help(book, fight) and _could_be_helped(book, fight):
        add_choice(legal, REQUEST_HELP, Manner.ASK_FOR_HELP, NOBODY)
    if fight.ticks_left == 0:
        legal.ending = Ending.TIME


@seldom
def _could_be_helped(book: Book, fight: Fight) -> bool:
    """Whether an ally within range has a reaction to a request for help, and the stamina for it."""
    fighter = fight.fighters[fight.chooser]
    left = fight.upright[fighter.side] & ~(1 << fight.chooser)
    while left != 0:
        other, left = lowest_bit(left), left & (left - 1)
        ally = fight.fighters[other]
        for index in range(book.builds[ally.build].first_action, book.builds[ally.build].end_action):
            action = book.actions[index]
            if (
                action.trigger == Trigger.HELP_REQUESTED
                and (action.aim == Aim.SELF or action.aim == Aim.NOBODY or within(ally, fighter, action.reach))
                and is_available(book, fight, other, action)
                and stamina_for(book, fight, other, action) <= ally.stamina
            ):
                return True
    return False


@seldom
def _sort_by_distance(book: Book, fight: Fight, legal: ChoiceList) -> None:
    """Rank settles ties."""
    chooser, order = fight.fighters[fight.chooser], legal.by_distance
    for rank in range(book.fighter_count):
        place, apart = rank, distance(chooser, fight.fighters[fight.order[rank]])
        while place > 0 and distance(chooser, fight.fighters[order[place - 1]]) > apart:
            order[place] = order[place - 1]
            place -= 1
        order[place] = fight.order[rank]


@seldom
def _nearest_of(book: Book, legal: ChoiceList, targets: int) -> int:
    kept = count = 0
    for place in range(book.fighter_count):
        if targets >> legal.by_distance[place] & 1:
            kept, count = kept | 1 << legal.by_distance[place], count + 1
            if count == legal.most_targets:
                break
    return kept


@seldom
def _has_optional_advantage(book: Book, fighter: Fighter) -> bool:
    for place in range(fighter.condition_count):
        borne = fighter.conditions[place]
        if borne.until == Until.USED and book.conditions[borne.condition].optional:
            return True
    return False


@inlined
def _is_affordable(book: Book, fight: Fight, legal: ChoiceList, action: Action) -> bool:
    """Whether the chooser has the time and stamina. If not, and the skill has a target, it notes which is lacking."""
    who = fight.chooser
    fits = fits_in_turn(book, fight, who, action, action.ticks)
    if fits and stamina_for(book, fight, who, action) <= fight.fighters[who].stamina:
        return True
    lack = Ending.STAMINA if fits else Ending.TIME
    is_news = legal.ending != Ending.STAMINA and legal.ending != lack and who == fight.turn
    if is_news and action.travel == Travel.NONE and targets_of(book, fight, action) != 0:
        legal.ending = lack
    return False


@inlined
def _list_uses(book: Book, fight: Fight, legal: ChoiceList, action: Action) -> None:
    targets = targets_of(book, fight, action)
    if legal.most_targets != limits.FIGHTERS:
        targets = _nearest_of(book, legal, targets)
    if action.throws:
        _list_throws(book, fight, legal, action, targets)
        return
    while targets != 0:
        target, targets = lowest_bit(targets), targets & (targets - 1)
        add_choice(legal, action.index, Manner.SKILL, target)
    if rarely(book.object_count > 0) and action.on_object.first < action.on_object.end:
        _list_objects(book, fight, legal, action)


@compiled
def _list_throws(book: Book, fight: Fight, legal: ChoiceList, action: Action, targets: int) -> None:
    for thing in range(Thing.ITEM, Thing.CREATURE + 1 if targets != 0 else 0):
        for index in range(count_of(book, fight, fight.chooser, thing)):
            left = targets if can_throw(book, fight, fight.chooser, action, thing, index) else 0
            while left != 0:
                target, left = lowest_bit(left), left & (left - 1)
                if thing != Thing.CREATURE or index != target:
                    added = add_choice(legal, action.index, Manner.SKILL, target)
                    added.thing, added.thing_index = thing, index


@compiled
def _list_objects(book: Book, fight: Fight, legal: ChoiceList, action: Action) -> None:
    who = fight.chooser
    for index in range(book.object_count):
        at_hand = is_at_hand(book, fight, who, Thing.OBJECT, index, action.reach)
        if at_hand and is_usable(book, fight, who, action, NOBODY):
            added = add_choice(legal, action.index, Manner.SKILL, NOBODY)
            added.thing, added.thing_index = Thing.OBJECT, index


@compiled
def _list_with_tandems(book: Book, fight: Fight, legal: ChoiceList, action: Action, first: int) -> None:
    """Lists each of the action's choices again with each Tandem alone, and with all that can join together."""
    own = legal.repertoires[fight.chooser]
    for place in range(first, legal.count):
        plain, joined = legal.choices[place], 0
        for index in range(own.first_tandem, own.end_tandem if plain.action == action.index else 0):
            tandem, target = book.actions[index], plain.subject if plain.manner == Manner.SKILL else NOBODY
            if can_join(book, fight, fight.chooser, action, tandem, target):
                joined += _add_if_legal(book, fight, legal, plain, index, 1)
        if joined > 1:
            _add_if_legal(book, fight, legal, plain, EVERY_TANDEM, 2)


@inlined
def _add_if_legal(book: Book, fight: Fight, legal: ChoiceList, plain: LegalChoice, tandem: int, least: int) -> bool:
    plain.tandem = tandem
    adopt(book, fight, legal, plain)
    is_legal = fight.choice.tandem_count >= least and try_choice(book, fight) == Refusal.NONE
    if is_legal:
        add_copy(legal, plain)
    plain.tandem = NOTHING
    return is_legal
