"""How well a fight is going for one side."""

from sim.engine.state.book import Book
from sim.engine.state.codes import Fact
from sim.engine.state.fight import Fight
from sim.jit.decorators import compiled


@compiled
def lead_of(book: Book, fight: Fight, side: int) -> float:
    """The share of its health that the side has left, less the other side's share. Summons do not count."""
    own = own_most = every = most = 0
    for who in range(book.fighter_count):
        fighter, counts = fight.fighters[who], not book.entrants[who].summoned
        health, full = counts * fighter.health, counts * book.builds[fighter.build].facts[Fact.MAX_HEALTH]
        own, own_most = own + (fighter.side == side) * health, own_most + (fighter.side == side) * full
        every, most = every + health, most + full
    return own / own_most - (every - own) / (most - own_most)
