"""What the engine counts as each fight ends. Totals are whole numbers, so the order of adding never matters."""

from typing import Annotated

import numpy as np

from sim.engine.state.book import Book
from sim.engine.state.codes import Fact, Outcome, Refill
from sim.engine.state.fight import Fight
from sim.game import limits
from sim.jit.decorators import inlined
from sim.jit.records import Record, Slots

OUTCOMES = Outcome.TIMEOUT + 1
MARGINS = 201  # the party's share of its health less the foes', in per cent from -100 to 100
HALF_WORD = 32
LATEST = 1024


class Moments(Record):
    """A sum, and the sum of squares in two halves so that it cannot overflow."""

    total: int
    squares_low: int
    squares_high: int


class FighterTally(Record):
    deaths: int
    fled: int
    overkill: int
    taken: int
    stamina: int
    dealt: Moments
    health: Moments


class FightResult(Record):
    """How one fight ended, kept so that it can be paired with the same fight in another version of the game."""

    outcome: int
    rounds: int
    party_fell: bool
    party: float  # the share of its health that each side has left
    foes: float


class Member(Record):
    health: int
    stamina: int
    morale: int
    resources: Annotated[Slots[np.uint32], limits.RESOURCES]  # narrow, as every simulator reserves 2 * LATEST parties


class Party(Record):
    """The state of an adventure's party. A trial whose first member has no health here skips the fight."""

    members: Annotated[Slots[Member], limits.PARTY]


class Tally(Record):
    outcomes: Annotated[Slots[int], 2 * OUTCOMES]  # when the party goes first, then when the foes do
    any_death: Annotated[Slots[int], 3]  # in the party, among the foes, on either side
    fighters: Annotated[Slots[FighterTally], limits.FIGHTERS]
    margins: Annotated[Slots[int], OUTCOMES * MARGINS]
    examples: Annotated[Slots[int], OUTCOMES * MARGINS]  # the first fight to end with each outcome and margin
    latest: Annotated[Slots[FightResult], LATEST]  # a ring buffer, by fight number modulo LATEST
    rounds: Annotated[Slots[int], limits.ROUNDS + 1]
    party_size: int  # 0 outside an adventure
    brought: Annotated[Slots[Party], LATEST]
    left: Annotated[Slots[Party], LATEST]


@inlined
def bring_party(book: Book, fight: Fight, tally: Tally, number: int) -> None:
    for who in range(tally.party_size):
        fighter, member = fight.fighters[who], tally.brought[number % LATEST].members[who]
        fighter.health, fighter.stamina, fighter.morale = member.health, member.stamina, member.morale
        for index in range(book.builds[fighter.build].first_pool, book.builds[fighter.build].end_pool):
            pool = book.pools[index]
            if pool.refill >= Refill.SHORT_REST:
                fighter.resources[pool.resource] = min(int(member.resources[pool.resource]), pool.most)


@inlined
def _add(figure: Moments, amount: int) -> None:
    square = min(amount, 1 << 31) * min(amount, 1 << 31)
    figure.total += amount
    figure.squares_low += square & ((1 << HALF_WORD) - 1)
    figure.squares_high += square >> HALF_WORD


@inlined
def count_fight(book: Book, fight: Fight, tally: Tally, number: int) -> None:
    first = 0
    while book.entrants[fight.order[first]].summoned:
        first += 1
    tally.outcomes[fight.fighters[fight.order[first]].side * OUTCOMES + fight.outcome] += 1
    tally.rounds[fight.round_number] += 1
    party_fell = foes_fell = False
    party = foes = party_most = foes_most = 0
    for who in range(book.fighter_count):
        fighter, counts = fight.fighters[who], tally.fighters[who]
        health = fighter.health + fighter.fled_with
        counts.deaths += health == 0 and fighter.present
        counts.fled += fighter.fled_with > 0
        counts.overkill += fighter.overkill
        counts.taken += fighter.taken
        counts.stamina += fighter.stamina * fighter.present
        _add(counts.dealt, fighter.dealt)
        _add(counts.health, health)
        if book.entrants[who].summoned:
            continue
        most = book.builds[fighter.build].facts[Fact.MAX_HEALTH]
        if fighter.side == 0:
            party, party_most, party_fell = party + health, party_most + most, party_fell or health == 0
        else:
            foes, foes_most, foes_fell = foes + health, foes_most + most, foes_fell or health == 0
    tally.any_death[0] += party_fell
    tally.any_death[1] += foes_fell
    tally.any_death[2] += party_fell or foes_fell
    for who in range(tally.party_size):
        fighter, member = fight.fighters[who], tally.left[number % LATEST].members[who]
        member.health, member.stamina, member.morale = (
            fighter.health + fighter.fled_with,
            fighter.stamina,
            fighter.morale,
        )
        for index in range(book.builds[fighter.build].first_pool, book.builds[fighter.build].end_pool):
            resource = book.pools[index].resource
            member.resources[resource] = np.uint32(fighter.resources[resource])
    close = tally.latest[number % LATEST]
    close.outcome, close.rounds, close.party_fell = fight.outcome, fight.round_number, party_fell
    close.party, close.foes = party / party_most, foes / foes_most
    bucket = fight.outcome * MARGINS + 100 + int(100 * (close.party - close.foes))
    if tally.margins[bucket] == 0 or number < tally.examples[bucket]:
        tally.examples[bucket] = number
    tally.margins[bucket] += 1
