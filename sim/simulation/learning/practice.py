"""The job in which one policy practises some lessons, and then plays a match against its earlier self."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import cycle, islice
from random import Random
from typing import Any, NoReturn

import numpy as np
from numpy.typing import NDArray

from sim.agents.learning.gradients import BATCH, ScenarioState, Trainer
from sim.agents.learning.play import Play
from sim.agents.learning.settings import Schedule
from sim.execution.jobs import Job, Player
from sim.execution.monitoring import stop_if_cancelled
from sim.jit.records import Memory, allocate, dtype_of, view
from sim.simulation.fights.entry_point import engine
from sim.simulation.fights.job import FightSetup
from sim.simulation.fights.results import play_for_results
from sim.simulation.learning.lessons import Lesson, weight_of
from sim.simulation.option_values import derived_seed

_OPEN_AT_ONCE, _VISITS = 16, 8  # the scenarios that take turns, and the turns that each has before others are opened
_BATCHES = 2  # in one turn
_MATCH_SHARE, _FEWEST_IN_A_MATCH, _MOST_IN_A_MATCH = 0.05, 32, 500  # of the practice fights; and their limits
_LEAD = 0.25  # of health, which counts beside the score so that a one-sided fight can show a gain too


@dataclass(frozen=True)
class Practised:
    policy: Play
    gains: NDArray[Any]  # for each lesson: the pairs of fights in the match, and their gains' sum and sum of squares

    def __add__(self, later: "Practised") -> NoReturn:
        raise TypeError("practice is one trial, which is never cut into chunks")


class PracticeJob(Job[Practised]):
    """`policy` is a play of one policy, which has every block that the lessons use."""

    size, needs = 1, (engine,)

    def __init__(self, policy: Play, lessons: Sequence[Lesson], schedule: Schedule, decisions: int, seed: int) -> None:
        self.policy, self.lessons, self.schedule, self.decisions, self.seed = policy, lessons, schedule, decisions, seed
        self.key = "practice", policy.digest, tuple(each.fingerprint for each in lessons), schedule, decisions, seed
        self.kind, self.unit = ("practice", decisions), decisions
        shared = {id(each): each for lesson in lessons for setup in lesson.setups for each in setup.shared}
        self.shared = tuple(shared.values())

    def open(self) -> Player[Practised]:
        return lambda *_: self._run()

    def _run(self) -> Practised:
        network = self.policy.memory.copy()
        fights = self._practise(network)
        learned = self.policy.with_memory(network)
        return Practised(learned, self._match(learned, fights))

    def _turns(self, setups: Sequence[FightSetup]) -> Iterator[tuple[int, Any]]:
        """Yields the place of the scenario for each batch, and a way to borrow its simulator, without end."""
        tickets = [place for place, setup in enumerate(setups) for _ in range(weight_of(setup))]
        Random(self.seed).shuffle(tickets)
        if len(setups) <= _OPEN_AT_ONCE:
            borrows = [setup.open() for setup in setups]
            yield from ((place, borrows[place]) for place in cycle(tickets))
        waiting = cycle(tickets)
        while True:
            places = list(islice(waiting, _OPEN_AT_ONCE))
            opened = {place: setups[place].open() for place in places}
            visits = max(1, min(_VISITS, self.decisions // BATCH // _BATCHES // len(tickets)))
            yield from ((place, opened[place]) for place in places * visits)

    def _practise(self, network: Memory) -> int:
        """Changes `network`, and returns the number of fights that it played."""
        setups = [setup for lesson in self.lessons for setup in lesson.setups]
        memory, batches = allocate(Trainer), 8 if len(setups) == 1 else _BATCHES
        size = dtype_of(ScenarioState).itemsize
        for row in self.policy.rows_of_known_skills() if self.schedule.keeps_known_skills else ():
            view(Trainer, memory).histories[row].is_touched = True  # so it is never listed for a change
        state, states = memory[:size], np.zeros((len(setups), size), np.uint8)
        turns = max(1, self.decisions // BATCH // batches)
        for turn, (place, borrow) in zip(range(turns), self._turns(setups), strict=False):
            if turn % max(1, turns // 50) == 0:
                self.schedule.apply(view(Trainer, memory), turn / turns)
            stop_if_cancelled()
            state[:] = states[place]
            with borrow() as simulator:
                simulator.use(self.policy, practising=True)
                simulator.practise(network, memory, self.seed + place, batches)
            states[place] = state
        return int(states.view(dtype_of(ScenarioState))["fights"].sum())

    def _match(self, learned: Play, practised: int) -> NDArray[Any]:
        """Each fight is played twice on the same luck: with the new policy for the party, and then for the foes."""
        both, gains = Play.joined([learned, self.policy]), np.zeros((len(self.lessons), 3))
        setups = [(place, setup) for place, lesson in enumerate(self.lessons) for setup in lesson.setups]
        Random(self.seed).shuffle(setups)
        fights = max(_FEWEST_IN_A_MATCH, int(practised * _MATCH_SHARE))
        each = min(_MOST_IN_A_MATCH, max(2, fights // len(setups)))
        for place, setup in setups[: fights // each]:
            with setup.open()() as simulator:
                scores = []
                for party in (0, 1):
                    simulator.use(both, practising=True, sides=(party, 1 - party))
                    played = play_for_results(simulator, derived_seed(self.seed, "match", place), 1, each)
                    scores.append(played.scores.astype(float) + _LEAD * played.leads)
            gain = (scores[0] - scores[1]) / 2
            gains[place] += each, gain.sum(), (gain * gain).sum()
        return gains
