"""The resources with which each fighter enters a replayed fight."""

from typing import NamedTuple

from sim.engine.state.book import Book
from sim.engine.state.codes import Refill
from sim.jit.records import Ints, view
from sim.simulation.adventures import STATE
from sim.simulation.fights.packed_scenario import PackedScenario


class Pool(NamedTuple):
    start: int
    most: int
    is_per_turn: bool


def pools_of(packed: PackedScenario, party: Ints | None = None) -> list[dict[str, Pool]]:
    """By fighter, each resource that it has and the fight can use. `party` is what an adventure's party brings."""
    book, found = view(Book, packed.book.write()), []
    for who in range(len(packed.names.fighters)):
        build, own = book.builds[book.entrants[who].build], {}
        for pool in (book.pools[index] for index in range(build.first_pool, build.end_pool)):
            start = pool.start
            if party is not None and who < len(party) and pool.refill >= Refill.SHORT_REST:
                start = min(party[who, len(STATE) + pool.resource], pool.most)
            own[packed.names.resources[pool.resource]] = Pool(int(start), int(pool.most), pool.refill == Refill.TURN)
        found.append(own)
    return found
