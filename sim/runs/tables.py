"""The tables at which threads play a scenario."""

from collections.abc import Callable
from queue import Empty, SimpleQueue

import numpy as np

from sim.combat.state import Fight
from sim.compiled.records import Ints, allocate, as_array, view
from sim.runs.engine import engine
from sim.runs.faults import fault_of
from sim.runs.jobs import P, Player
from sim.runs.scenario import Scenario
from sim.runs.tally import Tally


class Table:
    """The memory in which one thread plays one scenario. Its counts run on from call to call."""

    def __init__(self, scenario: Scenario) -> None:
        self.scenario = scenario
        self._memory = (scenario.book, allocate(Fight), scenario.mind_rows.write(), allocate(Tally))
        self.fight, self.tally = view(Fight, self._memory[1]), view(Tally, self._memory[3])

    def bring(self, slots: Ints, parties: Ints) -> None:
        """The health, stamina and morale of each member, for the fights with these numbers modulo LATEST."""
        self.tally.party_size = size = parties.shape[1]
        members = as_array(self.tally.brought)["members"]
        members["health"][:, 0] = 0
        for column, name in enumerate(("health", "stamina", "morale")):
            members[name][slots, :size] = parties[:, :, column]

    def play(self, seed: int, first: int, count: int) -> None:
        if number := engine()(*self._memory, np.uint64(seed), first, count):
            raise fault_of(
                self.fight,
                self.scenario.game,
                self.scenario.names,
                f"in fight {number} of {self.scenario.lineup.title}",
            )


def player_at_tables(scenario: Scenario, play: Callable[[Table, int, int], P]) -> Player[P]:
    """`play` must leave the table's counts at zero. A table with a fault at it is not used again."""
    idle = SimpleQueue[Table]()
    idle.put(Table(scenario))

    def player(start: int, length: int) -> P:
        try:
            table = idle.get_nowait()
        except Empty:
            table = Table(scenario)
        part = play(table, start, length)
        idle.put(table)
        return part

    return player
