"""Keeps bit sets of who is standing, who has fallen and who can react, to save looping over the fighters."""

from sim.engine.state.book import Book
from sim.engine.state.fight import Fight
from sim.engine.turns.activations import known_skill
from sim.jit.decorators import inlined, seldom
from sim.jit.records import either


@inlined
def side_of(book: Book, side: int) -> tuple[int, int]:
    """The first fighter of a side, and the one after its last."""
    return either(side == 0, 0, book.party_count), either(side == 0, book.party_count, book.fighter_count)


@inlined
def note_standing(fight: Fight, who: int) -> None:
    """Call this when a fighter enters the fight or is revived."""
    fighter = fight.fighters[who]
    fight.standing[fighter.side] += 1
    fight.upright[fighter.side] |= 1 << who
    fight.fallen[fighter.side] &= ~(1 << who)
    fight.upright_ranks[fighter.side] |= 1 << fighter.rank


@inlined
def note_gone(fight: Fight, who: int) -> None:
    """Call this when a fighter flees. It is then neither standing nor fallen."""
    fighter = fight.fighters[who]
    fight.standing[fighter.side] -= 1
    fight.upright[fighter.side] &= ~(1 << who)
    fight.upright_ranks[fighter.side] &= ~(1 << fighter.rank)


@inlined
def note_fallen(fight: Fight, who: int) -> None:
    note_gone(fight, who)
    fight.fallen[fight.fighters[who].side] |= 1 << who


@seldom
def note_anytime(book: Book, fight: Fight, who: int) -> None:
    """Updates whether the fighter is offered Anytime decisions, which stop once it has used up those skills."""
    fighter = fight.fighters[who]
    fight.anytime_ranks &= ~(1 << fighter.rank)
    for index in range(book.builds[fighter.build].first_action, book.builds[fighter.build].end_action):
        action = book.actions[index]
        if action.anytime and not (
            action.limited and fight.skills[known_skill(fight, who, action)].used >= action.uses
        ):
            fight.anytime_ranks |= 1 << fighter.rank


@inlined
def init_standing(book: Book, fight: Fight) -> None:
    """Sets up the bit sets, once initiative has been rolled."""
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
    """The bits of all ranks after this one."""
    return -2 << rank
