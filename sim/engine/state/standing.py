"""Who stands and who has fallen, held as bits so that nobody has to go through the fighters to find out."""

from sim.engine.state.book import Book
from sim.engine.state.fight import Fight
from sim.engine.turns.activations import known_skill
from sim.jit.decorators import inlined, seldom
from sim.jit.records import either


@inlined
def side_of(book: Book, side: int) -> tuple[int, int]:
    return either(side == 0, 0, book.party_count), either(side == 0, book.party_count, book.fighter_count)


@inlined
def note_standing(fight: Fight, who: int) -> None:
    """The fighter has entered the fight, or risen."""
    fighter = fight.fighters[who]
    fight.standing[fighter.side] += 1
    fight.upright[fighter.side] |= 1 << who
    fight.fallen[fighter.side] &= ~(1 << who)
    fight.upright_ranks[fighter.side] |= 1 << fighter.rank


@inlined
def note_fallen(fight: Fight, who: int) -> None:
    fighter = fight.fighters[who]
    fight.standing[fighter.side] -= 1
    fight.upright[fighter.side] &= ~(1 << who)
    fight.fallen[fighter.side] |= 1 << who
    fight.upright_ranks[fighter.side] &= ~(1 << fighter.rank)


@seldom
def note_anytime(book: Book, fight: Fight, who: int) -> None:
    """One that has used up its Anytime skills is not offered them any more."""
    fighter = fight.fighters[who]
    fight.anytime_ranks &= ~(1 << fighter.rank)
    for index in range(book.builds[fighter.build].first_action, book.builds[fighter.build].end_action):
        action = book.actions[index]
        if action.anytime and not (
            action.limited and fight.skills[known_skill(fight, who, action)].used >= action.uses
        ):
            fight.anytime_ranks |= 1 << fighter.rank


@inlined
def call_the_roll(book: Book, fight: Fight) -> None:
    """Once initiative is known."""
    fight.reacting_ranks = fight.anytime_ranks = 0
    for side in range(2):
        fight.standing[side] = fight.upright[side] = fight.fallen[side] = fight.upright_ranks[side] = 0
    for who in range(book.fighter_count):
        fighter = fight.fighters[who]
        fight.reacting_ranks |= int(book.builds[fighter.build].triggers != 0) << fighter.rank
        fight.anytime_ranks |= int(book.builds[fighter.build].has_anytime) << fighter.rank
        if book.entrants[who].summoned:
            fighter.health, fighter.present = 0, False
        else:
            note_standing(fight, who)


@inlined
def upright_ranks(fight: Fight) -> int:
    return fight.upright_ranks[0] | fight.upright_ranks[1]


@inlined
def after(rank: int) -> int:
    """The bits of the later ranks."""
    return -2 << rank
