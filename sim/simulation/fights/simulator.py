"""Each thread's own copy of a scenario's fight state, and the call into the engine that plays on it."""

from collections.abc import Iterator
from contextlib import contextmanager
from queue import Empty, SimpleQueue

import numpy as np

from sim.engine.state.fight import Fight
from sim.jit.records import Ints, allocate, as_array, view
from sim.simulation.fights.entry_point import engine
from sim.simulation.fights.faults import fault_of
from sim.simulation.fights.packed_scenario import PackedScenario
from sim.simulation.fights.tally import Tally


class Simulator:
    """The memory in which one thread plays one scenario. Its counts keep adding up until they are collected."""

    def __init__(self, packed: PackedScenario) -> None:
        self.packed, self.policies = packed, packed.policies
        self.memory = (packed.book.write(), allocate(Fight), packed.mind.write(), allocate(Tally))
        self.fight, self.tally = view(Fight, self.memory[1]), view(Tally, self.memory[3])
        self.latest = as_array(self.tally.latest)  # the results of the latest fights, by number modulo LATEST
        self.skills = as_array(self.fight.skills)[: len(packed.names.skills)]  # those whose totals are collected

    def set_starting_party(self, slots: Ints, parties: Ints) -> None:
        """Sets each party member's starting health, stamina and morale, for the fights in these slots of `latest`."""
        self.tally.party_size = size = parties.shape[1]
        members = as_array(self.tally.brought)["members"]
        members["health"][:, 0] = 0
        for column, name in enumerate(("health", "stamina", "morale")):
            members[name][slots, :size] = parties[:, :, column]

    def play(self, seed: int, first: int, count: int, step: int = 1) -> None:
        """Plays `count` fights, numbered from `first` in steps of `step`. Raises InputError if one has a fault."""
        if number := engine()(*self.memory, np.uint64(seed), first, count, step):
            raise self._fault_in(number)

    def play_by_policy(self, seed: int, first: int, count: int) -> Iterator[int]:
        """Plays `count` consecutive fights, one policy's at a time. Yields each policy when its fights are counted."""
        step = self.policies
        for start in range(first, first + min(count, step)):
            self.play(seed, start, len(range(start, first + count, step)), step)
            yield start % step

    def take_activations(self) -> int:
        activations, self.fight.total_activations = int(self.fight.total_activations), 0
        return activations

    def _fault_in(self, number: int) -> Exception:
        packed = self.packed
        return fault_of(self.fight, packed.game, packed.names, f"in fight {number} of {packed.lineup.title}")


class SimulatorPool:
    """Lends each thread a simulator of one scenario, and makes a new one only when all are in use."""

    def __init__(self, packed: PackedScenario) -> None:
        self._scenario, self._idle = packed, SimpleQueue[Simulator]()

    @contextmanager
    def borrow(self) -> Iterator[Simulator]:
        """The borrower must leave its counts at zero. One that was stopped by a fault is not lent again."""
        try:
            simulator = self._idle.get_nowait()
        except Empty:
            simulator = Simulator(self._scenario)
        yield simulator
        self._idle.put(simulator)
