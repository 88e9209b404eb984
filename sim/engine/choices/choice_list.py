"""The `ChoiceList`: the legal choices at one decision, in short form."""

from enum import auto
from typing import Annotated

from sim.engine.state.book import Book
from sim.engine.state.codes import NOBODY, NOTHING, Aim, Around, Hits, Refusal, Shape, Thing, Travel
from sim.engine.state.fight import Fight, MovePath
from sim.engine.turns.choosing import choose
from sim.engine.turns.legality import can_join, try_choice
from sim.game import limits
from sim.jit.decorators import compiled, inlined
from sim.jit.records import Code, Rare, Record, Slots, Usually, copy

REACHES = 8
EVERY_TANDEM = -2


class Manner(Code):
    """What kind of choice it is. The ground has endless places, so a Move is listed once for each of these purposes."""

    SKILL = 0
    PASS = auto()
    ASK_FOR_HELP = auto()
    JUMP_ON = auto()  # a Jump that carries a Move past an edge
    TOWARD_ENEMY = auto()  # as far as the Move goes
    INTO_RANGE = auto()  # until one of its ranged skills reaches the enemy
    INTO_MELEE = auto()
    TOWARD_ALLY = auto()
    AWAY = auto()
    SIDEWAYS = auto()  # when the way back is blocked
    AMONG_ENEMIES = auto()  # to catch two in an area around itself
    LINE_UP_PUSH = auto()
    HIGH_GROUND = auto()
    LEAVE_EDGE = auto()
    TO_OBJECT = auto()
    LINE_UP_AREA = auto()  # to catch two in a cone or a line
    INTO_SIGHT = auto()
    TAKE_COVER = auto()
    OUT_OF_ZONE = auto()  # by the shortest way
    OUT_TOWARD_ENEMY = auto()
    INTO_ZONE = auto()
    BEHIND_ZONE = auto()  # so that it lies between the mover and the nearest enemy


class LegalChoice(Record):
    copied_until = "path"

    action: int
    manner: int
    subject: int  # the skill's target, or the fighter that a Move goes toward or away from; or NOBODY
    alike: int  # how many choices in the list have this action
    thing: Annotated[int, Usually(Thing.NONE)]
    thing_index: int
    tandem: Annotated[int, Usually(NOTHING)]  # an action, or EVERY_TANDEM that can join
    keep: Rare
    reach: float  # how near a Move goes to its subject
    path: MovePath


class Repertoire(Record):
    """What a fighter's skills have in common that bears on its choices."""

    jump: int  # its first Jump, or NOTHING
    first_tandem: int  # the span of its actions that holds all its Tandems
    end_tandem: int
    uses_objects: bool
    helps_allies: bool  # it has a skill with a range, for allies
    revives: bool
    radius: float  # of its largest area around itself, for enemies; or 0
    length: float  # of its longest cone or line, or 0
    reach_count: int
    reaches: Annotated[Slots[float], REACHES]  # of its skills for enemies beyond melee range, longest first


class ChoiceList(Record):
    count: int
    ending: int  # why the turn ends, if the chooser passes
    most_targets: Annotated[int, Usually(limits.FIGHTERS)]  # for one skill; fewer if the choices would not all fit
    may_keep: Rare  # the chooser has optional advantage
    repertoires: Annotated[Slots[Repertoire], limits.FIGHTERS]
    by_distance: Annotated[Slots[int], limits.FIGHTERS]  # from the chooser, while `most_targets` is lowered
    choices: Annotated[Slots[LegalChoice], limits.CHOICES + 1]  # the last slot takes whatever does not fit


@compiled
def note_repertoires(book: Book, legal: ChoiceList) -> None:
    """Call this once for a scenario, before any choices are listed."""
    for who in range(book.fighter_count):
        build, own = book.builds[book.entrants[who].build], legal.repertoires[who]
        own.jump, own.first_tandem, own.end_tandem, own.reach_count, own.radius = NOTHING, 0, 0, 0, 0.0
        own.uses_objects = own.helps_allies = own.revives = False
        own.length = 0.0
        for index in range(build.end_action - 1, build.first_action - 1, -1):
            action = book.actions[index]
            if action.tandem:
                own.first_tandem, own.end_tandem = index, max(own.end_tandem, index + 1)
                continue
            own.jump = index if action.travel == Travel.JUMP else own.jump
            own.uses_objects |= action.throws or action.on_object.first < action.on_object.end
            own.revives |= action.aim == Aim.FALLEN_ALLY
            for_allies = action.aim == Aim.ALLY or action.aim == Aim.OTHER_ALLY or action.footprint.radius > 0
            for_enemies = (
                action.aim == Aim.ENEMY or action.footprint.hits == Hits.ENEMIES or action.footprint.hits == Hits.ALL
            )
            own.helps_allies |= for_allies and not (for_enemies or action.lifts)
            if action.footprint.kind != Shape.SPHERE:
                own.length = max(own.length, action.footprint.radius)
            elif for_enemies and (action.footprint.around == Around.SELF or action.aim == Aim.SELF):
                own.radius = max(own.radius, action.footprint.radius)
                _note_reach(book, own, action.footprint.radius)
            if action.aim == Aim.ENEMY and action.is_action:
                _note_reach(book, own, action.reach)


@compiled
def _note_reach(book: Book, own: Repertoire, reach: float) -> None:
    if reach <= book.rules.melee_range:
        return
    for place in range(own.reach_count):
        if own.reaches[place] == reach:
            return
        if own.reaches[place] < reach:
            own.reaches[place], reach = reach, own.reaches[place]
    if own.reach_count < REACHES:
        own.reaches[own.reach_count] = reach
        own.reach_count += 1


@inlined
def add_choice(legal: ChoiceList, action: int, manner: int, subject: int) -> LegalChoice:
    added = legal.choices[legal.count]
    legal.count += legal.count < limits.CHOICES
    added.action, added.manner, added.subject, added.alike = action, manner, subject, 1
    added.thing, added.tandem, added.keep = Thing.NONE, NOTHING, False
    return added


@inlined
def add_copy(legal: ChoiceList, original: LegalChoice) -> LegalChoice:
    added = add_choice(legal, original.action, original.manner, original.subject)
    copy(original, added)
    if original.manner != Manner.SKILL:
        copy(original.path, added.path)
    return added


@inlined
def adopt(book: Book, fight: Fight, legal: ChoiceList, chosen: LegalChoice) -> None:
    """Writes a listed choice out in full, into `fight.choice`."""
    choice = fight.choice
    choose(fight, chosen.action, chosen.subject if chosen.manner == Manner.SKILL else NOBODY)
    choice.thing, choice.thing_index = chosen.thing, chosen.thing_index
    choice.keep, choice.ending = chosen.keep, legal.ending
    if chosen.manner >= Manner.JUMP_ON:
        copy(chosen.path, choice.path)
    if chosen.tandem == EVERY_TANDEM:
        _join_every_tandem(book, fight, legal.repertoires[fight.chooser])
    elif chosen.tandem != NOTHING:
        choice.tandems[0], choice.tandem_count = chosen.tandem, 1


@compiled
def _join_every_tandem(book: Book, fight: Fight, own: Repertoire) -> None:
    choice = fight.choice
    for index in range(own.first_tandem, own.end_tandem):
        tandem = book.actions[index]
        joins = can_join(book, fight, fight.chooser, book.actions[choice.action], tandem, choice.target)
        if joins and choice.tandem_count < limits.TANDEMS:
            choice.tandems[choice.tandem_count] = index
            choice.tandem_count += 1
            choice.tandem_count -= try_choice(book, fight) != Refusal.NONE
