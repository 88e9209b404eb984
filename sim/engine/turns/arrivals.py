"""How a fighter enters the fight: at its start, by being summoned, or by being revived."""

import numpy as np

from sim.engine.dice.evaluator import value
from sim.engine.effects.conditions import bear, count_stacks, fill_ward
from sim.engine.effects.frames import has_headroom, open_moment
from sim.engine.effects.resources import fill_resources
from sim.engine.effects.zones import forget_in_zones
from sim.engine.space.geometry import face, facing, put_at
from sim.engine.state.book import FORMULA_ZERO, Book
from sim.engine.state.codes import NOBODY, NOTHING, Fact, Log, Moment
from sim.engine.state.events import log
from sim.engine.state.fight import Fight
from sim.engine.state.standing import note_anytime, note_standing
from sim.engine.state.sustaining import note_less_sustained
from sim.jit.decorators import compiled, inlined, seldom


@inlined
def reset_fighter(book: Book, fight: Fight, who: int) -> None:
    """Gives the fighter full health, all its uses, items and resources, and no conditions but its passives."""
    fighter, entrant = fight.fighters[who], book.entrants[who]
    build = book.builds[entrant.build]
    fighter.health, fighter.stamina = build.facts[Fact.MAX_HEALTH], build.facts[Fact.MAX_STAMINA]
    fighter.morale, fighter.spare_load, fighter.spare_ticks = build.facts[Fact.MORALE], build.spare_load, 0
    fighter.present, fighter.moving, fighter.hurt, fighter.dying = True, False, False, False
    fighter.fled_with, fighter.sustaining, fighter.lets_go, fighter.sustainer = 0, 0, False, NOBODY
    if book.has_resources:
        fill_resources(book, fight, who)
    for item in range(build.item_count):
        fighter.items[item] = build.items[item].count
    if build.has_limited:
        for skill in range(entrant.first_skill, entrant.first_skill + build.skills):
            fight.skills[skill].used = fight.skills[skill].ready_after = 0
    if fighter.condition_count > 0:
        fighter.condition_count = fighter.condition_bits = fighter.features = fighter.resists = 0
        fighter.digest = np.uint64(0)
        for channel in range(book.channel_count):
            fighter.modifiers[channel] = 0
    for index in range(build.first_passive, build.end_passive):
        passive = book.passives[index]
        credit = NOTHING if passive.skill == NOTHING else entrant.first_skill + passive.skill
        place = bear(book, fight, who, passive.condition, who, credit)
        if place != NOTHING:
            borne = fighter.conditions[place]
            borne.innate, borne.innate_credit = min(borne.innate + 1, book.conditions[borne.condition].stacks), credit
            count_stacks(book, fighter, borne)


@inlined
def set_starting_stamina(book: Book, fight: Fight, who: int) -> None:
    fighter = fight.fighters[who]
    starting = value(book, fight, book.builds[fighter.build].starting_stamina, who, who)
    fighter.stamina = max(0, min(starting, fighter.stamina))


@seldom
def fill_passive_wards(book: Book, fight: Fight, who: int) -> None:
    for place in range(fight.fighters[who].condition_count):
        if book.conditions[fight.fighters[who].conditions[place].condition].absorb != FORMULA_ZERO:
            fill_ward(book, fight, who, place)


@compiled
def vacancy(book: Book, fight: Fight, side: int, build: int) -> int:
    """Finds a slot for a summoned fighter of this build: an unused one, or else that of one who is out, or NOBODY."""
    found = NOBODY
    for who in range(book.fighter_count):
        entrant, fighter = book.entrants[who], fight.fighters[who]
        if entrant.summoned and entrant.side == side and entrant.build == build and fighter.health == 0:
            if fighter.dying or _is_in_a_frame(fight, who):
                continue
            if not fighter.present:
                return who
            if found == NOBODY:
                found = who
    return found


@inlined
def _is_in_a_frame(fight: Fight, who: int) -> bool:
    found = who == fight.turn
    for depth in range(fight.depth):
        found = found or fight.frames[depth].user == who or fight.frames[depth].aimed == who
    return found


@compiled
def summon(
    book: Book, fight: Fight, user: int, beside: int, build: int, count: int, credit: int, sustain: bool
) -> None:
    """Brings in `count` fighters on the user's side, where `beside` stands. Each acts at its own initiative."""
    side, spot = fight.fighters[user].side, fight.fighters[beside]
    dx, dy = facing(fight, spot)
    base = fight.depth
    for _ in range(count):
        who = vacancy(book, fight, side, build)
        if who == NOBODY:
            log(fight, Log.SUMMON, user, NOBODY, credit, 0, build, 0)
            if credit != NOTHING:
                fight.skills[credit].total_crowded += 1
            return
        fighter = fight.fighters[who]
        forget_in_zones(book, fight, who)
        reset_fighter(book, fight, who)
        fighter.sustainer = user if sustain else NOBODY
        for other in range(book.fighter_count):  # what only the last holder of the place bore is gone
            note_less_sustained(book, fight, other)
        put_at(fight, fighter, spot.x, spot.y, spot.z)
        face(fighter, dx, dy)
        set_starting_stamina(book, fight, who)
        note_standing(fight, who)
        note_anytime(book, fight, who)
        log(fight, Log.SUMMON, user, who, credit, fighter.stamina, build, fighter.rank + 1)
        fill_passive_wards(book, fight, who)
        if has_headroom(fight, who):
            open_moment(book, fight, who, Moment.COMBAT_START, NOBODY, base, False)


@compiled
def revive(book: Book, fight: Fight, user: int, who: int, health: int, credit: int) -> None:
    """The fighter rises where it fell, with the stamina and conditions that it had."""
    fighter = fight.fighters[who]
    if health > 0:
        fighter.health = min(health, book.builds[fighter.build].facts[Fact.MAX_HEALTH])
        note_standing(fight, who)
    log(fight, Log.REVIVE, user, who, credit, fighter.health, 0, 0)
