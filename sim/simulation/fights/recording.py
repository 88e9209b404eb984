"""Plays fights of a batch again, with their events recorded."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.agents.learning.play import Play
from sim.engine.state.codes import Log
from sim.engine.state.fight import EVENTS
from sim.errors import InputError
from sim.jit.records import Ints, as_array
from sim.simulation.fights.packed_scenario import PackedScenario
from sim.simulation.fights.simulator import Simulator
from sim.simulation.fights.tally import LATEST

MOST_EVENTS = 1_000_000
MOST_LOGFULS = 8  # of each fight in a sample
Events = NDArray[Any]  # of the record `Event`


def record_events(
    packed: PackedScenario, play: Play | None, seed: int, number: int, party: Ints | None = None
) -> Iterator[dict[str, Any]]:
    """Yields the fight's events."""
    simulator = Simulator(packed, play)
    if party is not None:
        simulator.set_starting_party(np.array([number % LATEST]), party[None])
    for events in _logfuls(simulator, seed, number):
        if simulator.fight.event_count > MOST_EVENTS:
            problem = f"fight {number} has more than the limit of {MOST_EVENTS:,} events to replay."
            raise InputError(f"{packed.lineup.title}: {problem} Shorten it with --set rules.max_rounds=5.")
        names = events.dtype.names or ()
        yield from (dict(zip(names, values, strict=True)) for values in events.tolist())


def play_for_events(kinds: Sequence[int], simulator: Simulator, seed: int, first: int, count: int) -> list[Events]:
    """Keeps each fight's events of these kinds, from among its first `MOST_LOGFULS` logfuls."""
    wanted = np.isin(np.arange(len(Log)), kinds)
    fights = []
    for number in range(first, first + count):
        logfuls = islice(_logfuls(simulator, seed, number), MOST_LOGFULS)
        parts = [events[wanted[events["kind"]]] for events in logfuls]
        fights.append(parts[0] if len(parts) == 1 else np.concatenate(parts))
    return fights


def _logfuls(simulator: Simulator, seed: int, number: int) -> Iterator[Events]:
    """The engine's log holds only so many events, so a long fight is played once for each logful."""
    fight = simulator.fight
    fight.recording, fight.events_skipped = True, 0
    while True:
        simulator.play(seed, number, 1)
        yield as_array(fight.events)[: fight.event_count - fight.events_skipped]
        fight.events_skipped += EVENTS
        if fight.events_skipped >= fight.event_count:
            return
