"""Plays settings of the varied values on the same luck, and keeps each goal's figure at each."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np

from sim.agents.learning.play import Play
from sim.errors import InputError
from sim.game.editing.parameters import Parameter
from sim.game.loading.loader import load
from sim.simulation.run_options import affordable
from sim.simulation.scenarios import GameVersion, Scenario
from sim.stats.intervals import Z
from sim.studies.common.comparison.goal_meter import MOST_UNDECIDED, GoalMeter
from sim.studies.common.comparison.targets import Goal
from sim.studies.tune.model import Axis, Floats, Loss, Observation, Point

SCAN, CLOSER, FINAL = 300, 1_500, 6_000  # fights for each goal
_FOR_A_DUEL = 200  # the fewest fights, since packing one takes about as long
_AT_ONCE = 300  # scenarios that are packed


class Trials:
    """`goals` must be met. `aims` are the same ranges made narrower, so that an answer still holds on fresh seeds."""

    def __init__(
        self,
        meter: GoalMeter,
        parameters: Sequence[Parameter],
        goals: Sequence[Goal],
        aims: Sequence[Goal],
        plays: Mapping[Scenario, Play],
    ) -> None:
        """Every scenario that a setting changes uses `plays`, since adapting to each setting would take too long."""
        self.meter, self.store, self.now, self.plays = meter, meter.store, meter.first, plays
        self.parameters, self.goals, self.aims, self.loss = parameters, goals, aims, Loss(goals, aims)
        self.scenarios = list(dict.fromkeys(scenario for goal in goals for scenario in goal.scenarios))
        self.axes = [Axis.of(parameter) for parameter in parameters]
        self.start = tuple(axis.start for axis in self.axes)
        self.versions: dict[Point, GameVersion] = {}
        self.refused: dict[Point, InputError] = {}
        self.stalled: list[Point] = []  # legal, but no answer
        self.fights: dict[Point, int] = {}  # the most that each setting has had, and the figures from those
        self.figures: dict[Point, Floats] = {}
        self.seen: dict[Point, Observation] = {}

    def values(self, point: Point) -> dict[str, Any]:
        """The values that this setting changes, by path."""
        settings = zip(self.parameters, point, strict=True)
        return {each.path: each.settings[place] for each, place in settings if each.settings[place] != each.current}

    def fights_for(self, goal: Goal, fights: int) -> int:
        """A score gets more, as it is usually one of many goals and some of those would be unlucky."""
        fights = max(2 * fights, _FOR_A_DUEL * len(goal.duels)) if len(goal.duels) > 1 else fights
        return affordable(fights, self.store.options.agents)

    def is_legal(self, point: Point) -> bool:
        if point not in self.versions and point not in self.refused:
            try:
                version = GameVersion(load(self.now.game, values)) if (values := self.values(point)) else self.now
                for scenario in self.scenarios:
                    version.fingerprint(scenario)
                self.versions[point] = version
            except InputError as error:
                self.refused[point] = error
        return point in self.versions

    def play(self, points: Sequence[Point], fights: int, until: float, may_stall: bool = False) -> None:
        """A setting that is illegal, or that stalls the fights, gets no figures."""
        wanted = [
            each for each in dict.fromkeys(points) if self.fights.get(each, 0) < fights and each not in self.stalled
        ]
        start, batch = self.store.runner.done, max(1, _AT_ONCE // max(1, len(self.scenarios)))
        for first in range(0, len(wanted), batch):
            legal = {point: self.versions[point] for point in wanted[first : first + batch] if self.is_legal(point)}
            for version in legal.values():
                for scenario, play in self.plays.items():
                    if version.fingerprint(scenario) != self.now.fingerprint(scenario):
                        self.store.set_play(version, scenario, play)
            requests = [(each, goal, self.fights_for(goal, fights)) for each in legal.values() for goal in self.goals]
            self.meter.fill(requests, start + (until - start) * min(1, (first + batch) / len(wanted)))
            for point, version in legal.items():
                if not may_stall and point not in self.fights and self._stalls(version):
                    self.stalled.append(point)
                else:
                    self.figures[point], self.seen[point] = self.measured(point, fights)
                    self.fights[point] = fights
                version.release()

    @property
    def ruled_out(self) -> list[Point]:
        return [*self.refused, *self.stalled]

    @cached_property
    def _undecided_now(self) -> dict[Goal, float]:
        counts = {goal: self.fights_for(goal, SCAN) for goal in self.goals if goal.build}
        self.meter.fill(((self.now, *pair) for pair in counts.items()), self.store.runner.done)
        return {goal: self.meter.undecided(self.now, goal, fights) for goal, fights in counts.items()}

    def _stalls(self, version: GameVersion) -> bool:
        """If nobody can win, every build scores 50%, which is not the balance that was asked for."""
        return any(
            self.meter.undecided(version, goal, self.fights_for(goal, SCAN)) > now + MOST_UNDECIDED
            for goal, now in self._undecided_now.items()
        )

    def measured(self, point: Point, fights: int) -> tuple[Floats, Observation]:
        """The figures from a setting's first `fights`, as they are and on the model's scale."""
        found = [self.meter.estimate(self.versions[point], goal, self.fights_for(goal, fights)) for goal in self.goals]
        figures, lows, highs = np.array([each.figure for each in found]).T
        errors = (self.loss.scaled(highs) - self.loss.scaled(lows)) / (2 * Z)
        return figures, Observation(point, self.loss.scaled(figures), errors**2)

    def cost(self, point: Point) -> float:
        change = sum(axis.costs[place] for axis, place in zip(self.axes, point, strict=True))
        return float(change + self.loss.cost(self.seen[point].scaled))

    def best(self, fights: int = 0) -> Point:
        """Among the settings that have had that many fights."""
        return min((point for point, count in self.fights.items() if count >= fights), key=self.cost)

    def misses(self, point: Point) -> bool:
        return bool(self.loss.misses(self.seen[point].scaled, of_aims=False).any())

    def is_unmoved(self, goal: int) -> bool:
        """Whether the first fights of a goal went the same way at every setting."""
        scenarios, versions = self.goals[goal].scenarios, [self.versions[point] for point in self.fights]
        if not scenarios:
            return len({self.measured(point, SCAN)[0][goal] for point in self.fights}) == 1
        played = ([self.store.results_of(each, scenario).results for each in versions] for scenario in scenarios)
        return all(np.array_equal(each[: len(own[0])], own[0][: len(each)]) for own in played for each in own)
