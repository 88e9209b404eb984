"""Plays one fight of a batch again, with its events recorded."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from sim.agents.learning.play import Play
from sim.engine.state.fight import EVENTS
from sim.errors import InputError
from sim.jit.records import Ints, as_array
from sim.simulation.fights.packed_scenario import PackedScenario
from sim.simulation.fights.simulator import Simulator
from sim.simulation.fights.tally import LATEST

MOST_EVENTS = 1_000_000


def record_events(
    packed: PackedScenario, play: Play | None, seed: int, number: int, party: Ints | None = None
) -> Iterator[dict[str, Any]]:
    """Yields the fight's events.

    The engine's log holds only so many, so a long fight is played once for each logful.
    """
    simulator = Simulator(packed, play)
    fight = simulator.fight
    fight.recording = True
    if party is not None:
        simulator.set_starting_party(np.array([number % LATEST]), party[None])
    while True:
        simulator.play(seed, number, 1)
        if fight.event_count > MOST_EVENTS:
            problem = f"fight {number} has more than the limit of {MOST_EVENTS:,} events to replay."
            raise InputError(f"{packed.lineup.title}: {problem} Shorten it with --set rules.max_rounds=5.")
        events = as_array(fight.events)[: fight.event_count - fight.events_skipped]
        names = events.dtype.names or ()
        yield from (dict(zip(names, values, strict=True)) for values in events.tolist())
        fight.events_skipped += EVENTS
        if fight.events_skipped >= fight.event_count:
            return
