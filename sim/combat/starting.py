"""The start of a fight: everyone to their places, initiative, and start-of-combat effects."""

import numpy as np

from sim.combat.book import Book
from sim.combat.codes import NOBODY, NOTHING, Channel, Fact, Fault, Log, Moment, Outcome, Phase, Purpose
from sim.combat.conditions import bear
from sim.combat.effects import resolve
from sim.combat.events import log
from sim.combat.formulas import roll, value
from sim.combat.frames import open_moment
from sim.combat.luck import STEP, draw, mix
from sim.combat.space import face
from sim.combat.state import Fight, Fighter
from sim.compiled.decorators import compiled, inlined
from sim.compiled.records import Word
from sim.game.limits import ACTIVE_SKILLS


@compiled
def prepare(book: Book, fight: Fight) -> None:
    """Once, on fresh memory: what is the same in every fight."""
    for slot in range(ACTIVE_SKILLS):
        fight.active[slot] = slot
    for who in range(book.fighter_count):
        fighter, entrant = fight.fighters[who], book.entrants[who]
        fighter.side, fighter.build, fighter.first_skill = entrant.side, entrant.build, entrant.first_skill


@compiled
def take_places(book: Book, fight: Fight) -> None:
    """The state before any die is rolled."""
    fight.outcome, fight.fault, fight.phase = Outcome.UNDECIDED, Fault.NONE, Phase.BETWEEN_TURNS
    fight.round_number = fight.turn_number = fight.tick = fight.serial = fight.halt = 0
    fight.active_count = fight.offer_count = fight.event_count = fight.depth = fight.pool_size = 0
    fight.turn = fight.keeper = NOBODY
    fight.finishing = fight.cause = NOTHING
    fight.has_extra = fight.anytime_due = False
    fight.turn_rank = book.fighter_count
    fight.standing[0], fight.standing[1] = book.party_count, book.fighter_count - book.party_count
    for index in range(book.object_count):
        thing, prop = fight.objects[index], book.objects[index]
        thing.x, thing.y, thing.z, thing.gone = prop.x, prop.y, prop.z, False
    for who in range(book.fighter_count):
        _reset(book, fight, who)


@inlined
def _reset(book: Book, fight: Fight, who: int) -> None:
    fighter, entrant = fight.fighters[who], book.entrants[who]
    build = book.builds[entrant.build]
    fighter.health, fighter.stamina = build.facts[Fact.MAX_HEALTH], build.facts[Fact.MAX_STAMINA]
    fighter.morale, fighter.spare_load, fighter.moving = build.facts[Fact.MORALE], build.spare_load, False
    fighter.x, fighter.y, fighter.z = entrant.x, entrant.y, entrant.z
    face(fighter, entrant.face_x, entrant.face_y)
    fighter.busy = fighter.turns_started = fighter.turns_ended = fighter.reactions = fighter.spare_ticks = 0
    fighter.dealt = fighter.overkill = fighter.taken = fighter.activations = 0
    for purpose in range(Purpose.CHOICE + 1):
        fighter.streams[purpose].turn = np.uint64(0)
    for item in range(build.item_count):
        fighter.items[item] = build.items[item].count
    if build.has_limited:
        for skill in range(entrant.first_skill, entrant.first_skill + build.skills):
            fight.skills[skill].used = fight.skills[skill].ready_after = 0
    if fighter.condition_count > 0:
        fighter.condition_count = 0
        for channel in range(book.channel_count):
            fighter.modifiers[channel] = 0
    for index in range(build.first_passive, build.end_passive):
        passive = book.passives[index]
        credit = NOTHING if passive.skill == NOTHING else entrant.first_skill + passive.skill
        place = bear(book, fight, who, passive.condition, who, credit)
        if place != NOTHING:
            borne = fighter.conditions[place]
            borne.innate, borne.innate_credit = borne.stacks, credit


@compiled
def begin_fight(book: Book, fight: Fight, seed: Word, number: int) -> None:
    take_places(book, fight)
    fight.key = fight.turn_key = mix(mix(seed + STEP) + np.uint64(number) * STEP)
    for who in range(book.fighter_count):
        _roll_initiative(book, fight, who)
    for rank in range(book.fighter_count):
        fight.fighters[fight.order[rank]].rank = rank
        log(fight, Log.ORDER, fight.order[rank], NOBODY, NOTHING, rank + 1, 0, 0)
    for rank in range(book.fighter_count):
        if fight.fighters[fight.order[rank]].condition_count > 0:
            open_moment(book, fight, fight.order[rank], Moment.COMBAT_START, NOBODY, 0)
            resolve(book, fight)


@inlined
def _roll_initiative(book: Book, fight: Fight, who: int) -> None:
    fighter = fight.fighters[who]
    build = book.builds[fighter.build]
    fighter.stamina = max(0, min(value(book, fight, build.starting_stamina, who, who), fighter.stamina))
    advantage = fighter.modifiers[Channel.INITIATIVE_ADVANTAGE] - book.entrants[who].surprised
    fighter.lot = draw(book, fight, who, Purpose.INITIATIVE)
    fighter.initiative = roll(book, fight, build.initiative, who, who, who, Purpose.INITIATIVE, advantage)
    fighter.speed = value(book, fight, build.speed, who, who) if book.rules.speed_breaks_ties else 0
    log(fight, Log.INITIATIVE, who, NOBODY, NOTHING, fighter.initiative, 0, 0)
    rank = who
    while rank > 0 and _goes_before(fighter, fight.fighters[fight.order[rank - 1]]):
        fight.order[rank] = fight.order[rank - 1]
        rank -= 1
    fight.order[rank] = who


@inlined
def _goes_before(one: Fighter, other: Fighter) -> bool:
    if one.initiative != other.initiative:
        return one.initiative > other.initiative
    return one.speed > other.speed if one.speed != other.speed else bool(one.lot > other.lot)
