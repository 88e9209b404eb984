"""The compiled function that plays fights, which is the only way from Python into the engine."""

from sim.agents.mind import Mind
from sim.agents.search import play_out
from sim.agents.tactical.sizing_up import size_up
from sim.engine.state.book import Book
from sim.engine.state.codes import Outcome
from sim.engine.state.fight import Fight
from sim.engine.turns.starting import begin_fight, prepare, take_places
from sim.jit.decorators import EntryPoint, compiled
from sim.jit.pointers import declare
from sim.jit.records import Memory, Word, view
from sim.simulation.fights.tally import LATEST, Tally, bring_party, count_fight

for _record in (Book, Fight, Mind, Tally):
    declare(_record)


@compiled
def play_fights(
    book: Book, fight: Fight, mind: Mind, tally: Tally, seed: Word, first: int, count: int, step: int
) -> int:
    """Plays `count` fights, numbered from `first` in steps of `step`. Returns 0, or the number of one with a fault."""
    if not mind.sized_up:
        prepare(book, fight)
        size_up(book, fight, mind)
    for place in range(count):
        number = first + place * step
        if tally.party_size > 0 and tally.brought[number % LATEST].members[0].health == 0:
            continue
        take_places(book, fight)
        bring_party(fight, tally, number)
        begin_fight(book, fight, seed, number)
        play_out(book, fight, mind)
        if fight.outcome == Outcome.FAULT:
            return number
        count_fight(book, fight, tally, number)
    return 0


def _play(
    book: Memory, fight: Memory, mind: Memory, tally: Memory, seed: Word, first: int, count: int, step: int
) -> int:
    return play_fights(
        view(Book, book), view(Fight, fight), view(Mind, mind), view(Tally, tally), seed, first, count, step
    )


engine = EntryPoint(_play, "the engine", "under a minute")
