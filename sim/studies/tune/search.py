"""Searches the settings of a few values for the smallest change that meets some goals."""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise, product
from operator import itemgetter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.agents.learning.play import Play
from sim.errors import InputError
from sim.game.editing.parameters import Parameter
from sim.game.game import Game
from sim.game.loading.loader import load
from sim.simulation.result_store import ResultStore
from sim.simulation.run_options import affordable
from sim.simulation.scenarios import GameVersion, Scenario
from sim.studies.common.comparison.metrics import RATES, estimate_of, per_fight
from sim.studies.common.comparison.targets import MET, MISSED, Goal

Point = tuple[int, ...]  # for each varied value, the index of its setting
SCAN, CLOSER, FINAL = 300, 1_500, 6_000  # fights for each goal
_ROUNDS, _EACH_ROUND, _FINALISTS = 4, 2, 2
_FEW = 24  # with no more settings than this, all are played
_POOL = 20_000
_MISS = 100.0  # missing an aim by a point is as bad as nearly tripling a value
_FAIL = 10_000.0  # missing a goal is worse than any change


def _moved(point: Point, axis: int, place: int) -> Point:
    return (*point[:axis], place, *point[axis + 1 :])


class Tuner:
    """Plays every setting on the same luck, and interpolates between those played to choose the next.

    `goals` must be met. `aims` are the same ranges made narrower, so that the answer still holds on fresh seeds.
    """

    def __init__(
        self,
        game: Game,
        parameters: Sequence[Parameter],
        goals: Sequence[Goal],
        aims: Sequence[Goal],
        store: ResultStore,
        plays: Mapping[Scenario, Play],
    ) -> None:
        """Every changed setting uses `plays`, since adapting to each would take too long."""
        self.plays = plays
        self.game, self.parameters, self.goals, self.aims, self.store = game, parameters, goals, aims, store
        self.final = max(FINAL, store.options.fights * 3 // 5)
        self.versions: dict[Point, GameVersion] = {}
        self.refused: dict[Point, InputError] = {}
        self.figures: dict[Point, NDArray[Any]] = {}
        self.first_results: set[bytes] = set()  # how each setting's first fights went
        self.scales = [
            np.array(parameter.settings if parameter.is_numeric else range(len(parameter.settings)), float)
            for parameter in parameters
        ]
        self.origins = [self._origin(parameter) for parameter in parameters]
        self.start = tuple(
            int(np.abs(scale - origin).argmin()) for scale, origin in zip(self.scales, self.origins, strict=True)
        )

    @staticmethod
    def _origin(parameter: Parameter) -> float:
        if parameter.is_numeric:
            return float(parameter.current if isinstance(parameter.current, int | float) else parameter.settings[0])
        return float(parameter.settings.index(parameter.current) if parameter.current in parameter.settings else 0)

    def values(self, point: Point) -> dict[str, Any]:
        """The values that this setting changes, by path."""
        settings = (
            (parameter, parameter.settings[place]) for parameter, place in zip(self.parameters, point, strict=True)
        )
        return {parameter.path: setting for parameter, setting in settings if setting != parameter.current}

    def search(self) -> Point:
        if self._is_met_already():
            return self.start
        self._play([self.start, *self._scan()], SCAN, 0.2)
        if not self.figures:
            raise InputError(str(next(iter(self.refused.values()))).replace("--set:", "--vary:"))
        for axis, aim in product(range(len(self.parameters)), range(len(self.aims))):
            self._bisect(axis, aim)
        closer: set[Point] = set()
        for number in range(_ROUNDS * len(self.parameters)):
            chosen = [point for point in self._promising()[: 2 * _EACH_ROUND] if point not in closer][:_EACH_ROUND]
            closer.update(chosen)
            self._play(chosen, CLOSER, 0.25 + 0.25 * (number + 1) / _ROUNDS / len(self.parameters))
        # A setting may lead on the luck of a few fights, so go on until the leader has had them all.
        finalists: list[Point] = []
        while len(finalists) < 4 * _FINALISTS and (order := self.ranked(list(self.figures)))[0] not in finalists:
            fresh = [point for point in order[:_FINALISTS] if point not in finalists]
            finalists += fresh
            self._play(fresh, self.final, 0.7)
        best = self.ranked(finalists)[0]
        for axis in range(len(self.parameters)):
            best = self._undo_needless_change(best, axis)
        return best

    def misses(self, point: Point) -> bool:
        return bool(self._miss(self.figures[point][None], self.goals)[0])

    def ends(self) -> list[Point]:
        """For each value, the settings played that have it highest and lowest."""
        axes = range(len(self.parameters))
        return list(dict.fromkeys(end(self.figures, key=itemgetter(axis)) for axis in axes for end in (max, min)))

    def _is_met_already(self) -> bool:
        """The game need not reach the narrower aims if it clearly meets the goals."""
        if self.values(self.start):
            return False
        for fights in (SCAN, self.final):
            self._play([self.start], fights, 0.02)
            all_played = [self.store.results_of(self.versions[self.start], goal.scenario) for goal in self.goals]
            pairs = zip(self.goals, all_played, strict=True)
            verdicts = {goal.judge(*estimate_of(own, goal.metric).figure[1:]) for goal, own in pairs}
            if verdicts == {MET} or MISSED in verdicts:
                return MISSED not in verdicts
        return False

    def _bisect(self, axis: int, aim: int) -> None:
        """Along one value, halves each gap in which an end of the aim lies. Interpolation would miss a sudden step."""
        least, most = self.aims[aim].least, self.aims[aim].most
        small = 0.05 if self.aims[aim].metric in RATES else 0.05 * least
        while True:
            line = sorted(point for point in self.figures if point == _moved(self.start, axis, point[axis]))
            middles = []
            for one, other in pairwise(line):
                low, high = sorted(self.figures[point][aim] for point in (one, other))
                free = [_moved(one, axis, place) for place in range(one[axis] + 1, other[axis])]
                if high - low > small and (low < least <= high or low <= most < high) and free:
                    middles.append(free[len(free) // 2])
            if not (middles := [point for point in middles if point not in self.refused]):
                return
            self._play(middles, SCAN, 0.25)

    def _undo_needless_change(self, best: Point, axis: int) -> Point:
        """Moves one value back toward its old setting, as far as that does no harm."""

        def is_better(place: int) -> bool:
            point = _moved(best, axis, place)
            self._play([point], SCAN, 0.85)
            if point not in self.figures:
                return False
            if self._miss(self.figures[point][None], self.aims) > 0.08 + self._miss(
                self.figures[best][None], self.aims
            ):
                return False
            self._play([point], self.final, 0.85)
            return self.ranked([best, point])[0] == point

        near = self.start[axis]
        if best[axis] == near or is_better(near):
            return _moved(best, axis, near)
        place = best[axis] - (1 if best[axis] > near else -1)
        while place not in (near, best[axis]):
            best, near = (_moved(best, axis, place), near) if is_better(place) else (best, place)
            place = (near + best[axis]) // 2
        return best

    def ranked(self, points: list[Point]) -> list[Point]:
        costs = self._cost(np.array(points), np.array([self.figures[point] for point in points]))
        return [points[place] for place in np.argsort(costs, kind="stable")]

    def _scan(self) -> list[Point]:
        """The first settings to try: each value alone, more closely near the start, and then all together."""
        if math.prod(map(len, self.scales)) <= _FEW:
            return list(product(*(range(len(scale)) for scale in self.scales)))
        shares = (0.08, 0.25, 0.55, 1.0)
        ways = [
            tuple(sign * (axis == own) for axis in range(len(self.parameters)))
            for own in range(len(self.parameters))
            for sign in (-1, 1)
        ]
        points = [self._toward(way, share) for way in ways for share in shares]
        corners = product((-1, 1), repeat=len(self.parameters)) if len(self.parameters) > 1 else ()
        return points + [self._toward(way, share) for way in corners for share in (0.25, 1.0)]

    def _toward(self, way: Sequence[int], share: float) -> Point:
        rooms = [
            (len(scale) - 1 - start if sign > 0 else start)
            for scale, start, sign in zip(self.scales, self.start, way, strict=True)
        ]
        return tuple(
            start + sign * math.ceil(room * share) for start, sign, room in zip(self.start, way, rooms, strict=True)
        )

    def _play(self, points: Sequence[Point], fights: int, until: float) -> None:
        for point in points:
            if point not in self.versions and point not in self.refused:
                try:
                    version = GameVersion(load(self.game, self.values(point)))
                    for aim in self.aims:
                        version.fingerprint(aim.scenario)
                    self.versions[point] = version
                except InputError as error:
                    self.refused[point] = error
        legal, count = (
            {point: self.versions[point] for point in points if point in self.versions},
            affordable(fights, self.store.options.agents),
        )
        for (point, version), (scenario, play) in product(legal.items(), self.plays.items()):
            if self.values(point):
                self.store.set_play(version, scenario, play)
        self.store.fill(((version, aim.scenario, count) for version in legal.values() for aim in self.aims), until)
        for point, version in legal.items():
            self.figures[point] = np.array(
                [per_fight(self.store.results_of(version, aim.scenario), aim.metric).mean() for aim in self.aims]
            )
            first = affordable(SCAN, self.store.options.agents)
            self.first_results.add(
                b"".join(self.store.results_of(version, aim.scenario).results[:first].tobytes() for aim in self.aims)
            )
            version.release()

    def _changes(self, points: NDArray[Any]) -> NDArray[Any]:
        """How far each point moves each value, as a share of the old value."""
        columns = [
            (scale[points[:, axis]] - origin)
            / (max(abs(origin), float(np.diff(scale).min())) if parameter.is_numeric else len(scale))
            for axis, (parameter, scale, origin) in enumerate(
                zip(self.parameters, self.scales, self.origins, strict=True)
            )
        ]
        return np.stack(columns, axis=1)

    @staticmethod
    def _miss(figures: NDArray[Any], goals: Sequence[Goal]) -> NDArray[Any]:
        """How far each point is from the goals. Rounds that are 2% out count as much as a rate that is a point out."""
        total = np.zeros(len(figures))
        for column, goal in zip(figures.T, goals, strict=True):
            for end, gap in ((goal.least, goal.least - column), (goal.most, column - goal.most)):
                total += np.maximum(0, gap) / (1 if goal.metric in RATES else 2 * max(1.0, end))
        return total

    def _cost(self, points: NDArray[Any], figures: NDArray[Any]) -> NDArray[Any]:
        cost: NDArray[Any] = np.log1p(np.abs(self._changes(points)).sum(axis=1))
        cost += _MISS * self._miss(figures, self.aims) + _FAIL * self._miss(figures, self.goals)
        return cost

    def _promising(self) -> list[Point]:
        from scipy.interpolate import RBFInterpolator

        if len(self.figures) <= len(self.parameters) + 1:  # too few to guess from
            return self.ranked(list(self.figures))
        known, sizes = list(self.figures), [len(scale) for scale in self.scales]
        pool = np.array(list(product(*map(range, sizes)))) if math.prod(sizes) <= _POOL else self._sample(sizes)
        rates = np.array([aim.metric in RATES for aim in self.aims])
        seen = np.array([self.figures[point] for point in known])
        odds = np.clip(seen, 0.003, 0.997)
        spots = self._changes(np.array(known))
        flat = np.linalg.matrix_rank(np.c_[spots, np.ones(len(spots))]) <= len(sizes)
        guess = RBFInterpolator(
            spots, np.where(rates, np.log(odds / (1 - odds)), seen), kernel="linear", degree=int(not flat)
        )
        guessed = guess(self._changes(pool))
        costs = self._cost(pool, np.where(rates, 1 / (1 + np.exp(-np.clip(guessed, -30, 30))), guessed))
        best = (tuple(pool[place].tolist()) for place in np.argsort(costs, kind="stable")[:500])
        return [point for point in dict.fromkeys(best) if point not in self.refused]

    def _sample(self, sizes: list[int]) -> NDArray[Any]:
        """Random settings near the start and near the best so far, for when there are too many to list."""
        luck = np.random.default_rng([self.store.seed, len(self.figures)])
        centres = np.array([self.start, self.ranked(list(self.figures))[0]])[luck.integers(2, size=_POOL)]
        spread = np.array(sizes) * 10 ** luck.uniform(-2.5, -0.3, (_POOL, 1)) + 0.7
        points = np.where(luck.random((_POOL, len(sizes))) < 0.25, self.start, np.rint(luck.normal(centres, spread)))
        return np.clip(points, 0, np.array(sizes) - 1).astype(int)
