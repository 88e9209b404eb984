"""Keeps track of whether a fighter sustains anything."""

from sim.engine.state.book import Book
from sim.engine.state.codes import NOBODY
from sim.engine.state.fight import Fight
from sim.jit.decorators import compiled, inlined


@inlined
def note_less_sustained(book: Book, fight: Fight, who: int) -> None:
    """Call this when something ends that `who`, who may be NOBODY, might have sustained."""
    if who != NOBODY and fight.fighters[who].sustaining != 0 and not _sustains_anything(book, fight, who):
        fight.fighters[who].sustaining = 0


@compiled
def _sustains_anything(book: Book, fight: Fight, who: int) -> bool:
    for index in range(fight.zone_count):
        if fight.zones[index].sustained and fight.zones[index].maker == who:
            return True
    for other in range(book.fighter_count):
        fighter = fight.fighters[other]
        if fighter.sustainer == who and fighter.health > 0:
            return True
        for place in range(fighter.condition_count):
            if fighter.conditions[place].sustainer == who:
                return True
    return False
