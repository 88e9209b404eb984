"""Searches a few dials for the smallest change that meets some goals."""

import math
from collections.abc import Sequence
from itertools import product
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.errors import InputError
from sim.game.dials import Dial
from sim.game.game import Game
from sim.game.loading import load
from sim.runs.ledger import Edition, Ledger
from sim.runs.plan import affordable
from sim.studies.goals import Goal
from sim.studies.shifts import RATES, per_fight

Point = tuple[int, ...]  # a place among each dial's settings
SCAN, CLOSER, FINAL = 400, 1_500, 6_000  # fights for each goal
_ROUNDS, _EACH_ROUND, _FINALISTS = 5, 2, 4
_POOL = 20_000
_MISS = 200.0  # missing a goal by a point is as bad as tripling a value


class Tuner:
    """All settings are played on the same luck. A smooth guess through those played says which to try next."""

    def __init__(self, game: Game, dials: Sequence[Dial], aims: Sequence[Goal], ledger: Ledger) -> None:
        self.game, self.dials, self.aims, self.ledger = game, dials, aims, ledger
        self.editions: dict[Point, Edition] = {}
        self.refused: dict[Point, InputError] = {}
        self.figures: dict[Point, NDArray[Any]] = {}
        self.scales = [
            np.array(dial.settings if dial.is_numeric else range(len(dial.settings)), float) for dial in dials
        ]
        self.origins = [self._origin(dial) for dial in dials]
        self.start = tuple(
            int(np.abs(scale - origin).argmin()) for scale, origin in zip(self.scales, self.origins, strict=True)
        )

    @staticmethod
    def _origin(dial: Dial) -> float:
        if dial.is_numeric:
            return float(dial.current if isinstance(dial.current, int | float) else dial.settings[0])
        return float(dial.settings.index(dial.current) if dial.current in dial.settings else 0)

    def values(self, point: Point) -> dict[str, Any]:
        """Those that it changes."""
        settings = ((dial, dial.settings[place]) for dial, place in zip(self.dials, point, strict=True))
        return {dial.path: setting for dial, setting in settings if setting != dial.current}

    def search(self) -> Point:
        self._play([self.start, *self._scan()], SCAN, 0.3)
        if not self.figures:
            raise InputError(str(next(iter(self.refused.values()))).replace("--set:", "--vary:"))
        closer: set[Point] = set()
        for number in range(_ROUNDS * len(self.dials)):
            chosen = [point for point in self._promising() if point not in closer][:_EACH_ROUND]
            closer.update(chosen)
            self._play(chosen, CLOSER, 0.3 + 0.35 * (number + 1) / _ROUNDS / len(self.dials))
        finalists = self.ranked(list(self.figures))[:_FINALISTS]
        self._play(finalists, FINAL, 0.85)
        return self.ranked(finalists)[0]

    def ranked(self, points: list[Point]) -> list[Point]:
        costs = self._cost(np.array(points), np.array([self.figures[point] for point in points]))
        return [points[place] for place in np.argsort(costs, kind="stable")]

    def _scan(self) -> list[Point]:
        """Along each dial alone, more closely near the start, and then all together."""
        shares = (0.08, 0.25, 0.55, 1.0)
        ways = [
            tuple(sign * (axis == own) for axis in range(len(self.dials)))
            for own in range(len(self.dials))
            for sign in (-1, 1)
        ]
        points = [self._toward(way, share) for way in ways for share in shares]
        corners = product((-1, 1), repeat=len(self.dials)) if len(self.dials) > 1 else ()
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
            if point not in self.editions and point not in self.refused:
                try:
                    edition = Edition(load(self.game, self.values(point)))
                    for aim in self.aims:
                        edition.lineup(aim.case)
                    self.editions[point] = edition
                except InputError as error:
                    self.refused[point] = error
        legal, count = (
            {point: self.editions[point] for point in points if point in self.editions},
            affordable(fights, self.ledger.plan.agents),
        )
        self.ledger.fill(((edition, aim.case, count) for edition in legal.values() for aim in self.aims), until)
        for point, edition in legal.items():
            self.figures[point] = np.array(
                [per_fight(self.ledger.record(edition, aim.case), aim.metric).mean() for aim in self.aims]
            )
            edition.release()

    def _changes(self, points: NDArray[Any]) -> NDArray[Any]:
        """For each point and dial, as a share of the dial's value."""
        columns = [
            (scale[points[:, axis]] - origin)
            / (max(abs(origin), float(np.diff(scale).min())) if dial.is_numeric else len(scale))
            for axis, (dial, scale, origin) in enumerate(zip(self.dials, self.scales, self.origins, strict=True))
        ]
        return np.stack(columns, axis=1)

    def _cost(self, points: NDArray[Any], figures: NDArray[Any]) -> NDArray[Any]:
        cost: NDArray[Any] = np.abs(self._changes(points)).sum(axis=1)
        for column, aim in zip(figures.T, self.aims, strict=True):
            miss = np.maximum(0, np.maximum(aim.least - column, column - aim.most))
            cost += _MISS * miss / (1 if aim.metric in RATES else 2 * max(1.0, aim.most))
        return cost

    def _promising(self) -> list[Point]:
        from scipy.interpolate import RBFInterpolator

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
        best = (tuple(pool[place].tolist()) for place in np.argsort(costs, kind="stable")[:50])
        return [point for point in dict.fromkeys(best) if point not in self.refused]

    def _sample(self, sizes: list[int]) -> NDArray[Any]:
        """Near the start and near the best so far, at several scales, with some dials left alone."""
        luck = np.random.default_rng([self.ledger.seed, len(self.figures)])
        centres = np.array([self.start, self.ranked(list(self.figures))[0]])[luck.integers(2, size=_POOL)]
        spread = np.array(sizes) * 10 ** luck.uniform(-2.5, -0.3, (_POOL, 1)) + 0.7
        points = np.where(luck.random((_POOL, len(sizes))) < 0.25, self.start, np.rint(luck.normal(centres, spread)))
        return np.clip(points, 0, np.array(sizes) - 1).astype(int)
