"""The start of a fight: positions, initiative, and `combat_start` effects."""

import numpy as np

from sim.engine.dice.evaluator import roll, value
from sim.engine.dice.rng import STEP, draw, mix
from sim.engine.effects.conditions import net_advantage
from sim.engine.effects.frames import has_list, open_moment
from sim.engine.effects.resolver import resolve, settle_zones
from sim.engine.effects.zones import place_fixed_zones
from sim.engine.space.geometry import face, put_at
from sim.engine.state.book import A_DISADVANTAGE, Book, Feature
from sim.engine.state.codes import NOBODY, NOTHING, Channel, Fault, Given, Log, Moment, Outcome, Phase, Purpose
from sim.engine.state.events import log
from sim.engine.state.fight import Fight, Fighter
from sim.engine.state.standing import init_standing
from sim.engine.turns.arrivals import fill_passive_wards, reset_fighter, set_starting_stamina
from sim.game.limits import ACTIVE_SKILLS
from sim.jit.decorators import compiled, inlined
from sim.jit.records import Word, rarely


@compiled
def prepare(book: Book, fight: Fight) -> None:
    """Fills in what is the same in every fight. Call it once, on fresh memory."""
    for slot in range(ACTIVE_SKILLS):
        fight.active[slot] = slot
    for who in range(book.fighter_count):
        fighter, entrant = fight.fighters[who], book.entrants[who]
        fighter.side, fighter.build, fighter.first_skill = entrant.side, entrant.build, entrant.first_skill


@compiled
def take_places(book: Book, fight: Fight) -> None:
    """Resets the state to before any die is rolled. Fighters to be summoned stay until they have rolled initiative."""
    fight.outcome, fight.fault, fight.phase = Outcome.UNDECIDED, Fault.NONE, Phase.BETWEEN_TURNS
    fight.features = fight.round_number = fight.turn_number = fight.tick = fight.serial = fight.halt = 0
    fight.active_count = fight.offer_count = fight.event_count = fight.depth = fight.pool_size = fight.zone_count = 0
    fight.turn = fight.actor = fight.advantage_keeper = NOBODY
    fight.finishing = fight.cause = fight.action = NOTHING
    fight.has_extra = fight.anytime_due = fight.aftermath_due = False
    fight.turn_rank = book.fighter_count - 1
    fight.upright[0] = fight.upright[1] = fight.given[Given.DEALT] = 0
    fight.standing[0], fight.standing[1] = book.starters[0], book.starters[1]
    for index in range(book.object_count):
        thing, prop = fight.objects[index], book.objects[index]
        thing.x, thing.y, thing.z, thing.gone = prop.x, prop.y, prop.z, False
    for who in range(book.fighter_count):
        _reset(book, fight, who)


@inlined
def _reset(book: Book, fight: Fight, who: int) -> None:
    fighter, entrant = fight.fighters[who], book.entrants[who]
    fight.upright[entrant.side] |= int(not entrant.summoned) << who  # initiative may count who is near
    put_at(fight, fighter, entrant.x, entrant.y, entrant.z)
    face(fighter, entrant.face_x, entrant.face_y)
    fighter.busy = fighter.turns_started = fighter.turns_ended = fighter.reactions = 0
    fighter.dealt = fighter.overkill = fighter.taken = fighter.activations = fighter.falls = fighter.tried = 0
    for purpose in range(Purpose.CHOICE + 1):
        fighter.streams[purpose].turn = np.uint64(0)
    reset_fighter(book, fight, who)


@compiled
def begin_fight(book: Book, fight: Fight, seed: Word, number: int) -> None:
    """Rolls initiative and runs the `combat_start` lists. Call `take_places` first."""
    fight.key = fight.turn_key = mix(mix(seed + STEP) + np.uint64(number) * STEP)
    for who in range(book.fighter_count):
        _roll_initiative(book, fight, who)
    for rank in range(book.fighter_count):
        fight.fighters[fight.order[rank]].rank = rank
        log(fight, Log.ORDER, fight.order[rank], NOBODY, NOTHING, rank + 1, 0, 0)
    init_standing(book, fight)
    for who in range(book.fighter_count):
        if fight.fighters[who].features & Feature.ABSORBS and not book.entrants[who].summoned:
            fill_passive_wards(book, fight, who)
    if rarely(book.fixed_zone_count > 0):
        place_fixed_zones(book, fight)
        settle_zones(book, fight)
    for rank in range(book.fighter_count):
        who = fight.order[rank]
        if has_list(fight.fighters[who], Moment.COMBAT_START) and not book.entrants[who].summoned:
            open_moment(book, fight, who, Moment.COMBAT_START, NOBODY, 0, True)
            resolve(book, fight)


@inlined
def _roll_initiative(book: Book, fight: Fight, who: int) -> None:
    fighter = fight.fighters[who]
    build = book.builds[fighter.build]
    set_starting_stamina(book, fight, who)
    surprise = book.entrants[who].surprised * (A_DISADVANTAGE if book.rules.flat_advantage else -1)
    advantage = net_advantage(book, fighter.modifiers[Channel.INITIATIVE_ADVANTAGE] + surprise)
    fighter.tie_break = draw(book, fight, who, Purpose.INITIATIVE)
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
    return one.speed > other.speed if one.speed != other.speed else bool(one.tie_break > other.tie_break)
