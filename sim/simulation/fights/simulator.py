"""Each thread's own copy of a scenario's fight state, and the call into the engine that plays on it."""

import threading
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from queue import Empty, SimpleQueue
from typing import Any, cast

import numpy as np
from numpy.typing import NDArray

from sim.agents.kinds import Agent
from sim.agents.learning.play import Play
from sim.agents.learning.records import Evaluation
from sim.agents.mind import Mind
from sim.engine.state.fight import Fight
from sim.jit.records import Ints, Memory, allocate, as_array, view
from sim.simulation.fights.entry_point import engine
from sim.simulation.fights.faults import fault_of
from sim.simulation.fights.packed_scenario import PackedScenario
from sim.simulation.fights.tally import Tally

_SCRIPTED = int(Agent.SCRIPTED)  # NumPy is slow with an enumeration
_ABSENT: Memory = np.zeros(0, np.uint8)  # in place of a network, a trainer or a tally


class _ThreadMemory(threading.local):
    def __init__(self) -> None:
        self.evaluation = allocate(Evaluation)


_own = _ThreadMemory()


class Simulator:
    """The memory in which one thread plays one scenario. Its counts keep adding up until they are collected."""

    def __init__(self, packed: PackedScenario, play: Play | None = None) -> None:
        self.packed, self.policies = packed, packed.policies
        self.memory = (packed.book.write(), allocate(Fight), packed.mind.write())
        self.fight = view(Fight, self.memory[1])
        self.skills = as_array(self.fight.skills)[: len(packed.names.skills)]  # those whose totals are collected
        self.mind, self._play = view(Mind, self.memory[2]), cast(Play | None, None)
        self._agents = as_array(self.mind.agents)
        self.use(play)

    @cached_property
    def _counts(self) -> Memory:
        """Practice counts nothing, and keeps many simulators open, so this is reserved only when it is needed."""
        return allocate(Tally)

    @cached_property
    def tally(self) -> Tally:
        return view(Tally, self._counts)

    @cached_property
    def latest(self) -> NDArray[Any]:
        """The results of the latest fights, by number modulo LATEST."""
        return as_array(self.tally.latest)

    def use(self, play: Play | None, practising: bool = False, sides: tuple[int, int] | None = None) -> None:
        """Sets the tactical agent's play. For a match, `sides` gives the policy of the party and that of the foes.

        In practice, the tactical agent plays everyone who does not follow a priority list.
        """
        if play is not None and play is not self._play:
            play.write_places(self.packed.blocks, self.mind.places)
        if sides is not None:
            self.mind.places.policy_count = 1
            as_array(self.mind.places.later_policy)[:] = sides
        if practising:
            self._agents[self._agents != _SCRIPTED] = int(Agent.TACTICAL)
        self._play = play

    def make_casual(self, side: int) -> None:
        """From now on, the casual agent plays those on this side whom the tactical agent played."""
        for who, entrant in enumerate(self.packed.lineup.entrants):
            if entrant.side == side and self.mind.agents[who] == Agent.TACTICAL:
                self._agents[who] = int(Agent.CASUAL)

    def practise(self, network: Memory, trainer: Memory, seed: int, batches: int) -> None:
        """Changes `network`, which must be laid out as the play in use is."""
        if engine()(*self.memory, _ABSENT, _own.evaluation, network, trainer, np.uint64(seed), 0, batches, 1):
            raise self._fault_in("a practice fight")

    def set_starting_party(self, slots: Ints, parties: Ints) -> None:
        """Sets each party member's health, stamina, morale and resources, for the fights in these slots of `latest`."""
        self.tally.party_size = size = parties.shape[1]
        members = as_array(self.tally.brought)["members"]
        members["health"][:, 0] = 0
        for column, name in enumerate(("health", "stamina", "morale")):
            members[name][slots, :size] = parties[:, :, column]
        members["resources"][slots, :size, : parties.shape[2] - 3] = parties[:, :, 3:]

    def play(self, seed: int, first: int, count: int, step: int = 1) -> None:
        """Plays `count` fights, numbered from `first` in steps of `step`. Raises InputError if one has a fault."""
        assert self._play or self.policies == 1, "the tactical agent needs a play"
        network = self._play.memory if self._play else _ABSENT
        records = *self.memory, self._counts, _own.evaluation
        if number := engine()(*records, network, _ABSENT, np.uint64(seed), first, count, step):
            raise self._fault_in(f"fight {number}")

    def play_by_policy(self, seed: int, first: int, count: int) -> Iterator[int]:
        """Plays `count` consecutive fights, one policy's at a time. Yields each policy when its fights are counted."""
        step = self.policies
        for start in range(first, first + min(count, step)):
            self.play(seed, start, len(range(start, first + count, step)), step)
            yield start % step

    def take_activations(self) -> int:
        activations, self.fight.total_activations = int(self.fight.total_activations), 0
        return activations

    def _fault_in(self, fight: str) -> Exception:
        packed = self.packed
        return fault_of(self.fight, packed.game, packed.names, f"in {fight} of {packed.lineup.title}")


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
