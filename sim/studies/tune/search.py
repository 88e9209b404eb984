"""Searches the settings of some values for the smallest change that meets some goals."""

import math
from collections.abc import Sequence
from dataclasses import replace
from itertools import product
from operator import itemgetter

import numpy as np

from sim.errors import InputError
from sim.studies.common.comparison.targets import MET, MISSED
from sim.studies.tune.model import Observation, Planner, Point, fitted_effects, moved, strengths_of
from sim.studies.tune.trials import CLOSER, FINAL, SCAN, Trials

FEW_VALUES = 4  # with no more than this, there is time for a closer look at each
_FEW_SETTINGS = 24  # with no more than this, all are played
_CLOSE_PROBES, _PROBES = (0.08, 0.25, 0.55, 1.0), (0.15, 0.5)  # shares of the way to each end of a value's range
_ROUNDS, _LAST_ROUNDS, _PATIENCE = 24, 4, 4
_LEAST_DOUBT, _FIRST_DOUBT, _MOST_DOUBT = 0.03, 0.1, 0.6
_SURPRISE = 0.25  # on the model's scale
_NO_HARM = 0.04  # the most that a first look at a smaller change may add to the misses, if it is to get a second


class Tuner:
    """Probes each value, fits a model to all that was played, plays the model's best setting, and fits it again."""

    def __init__(self, trials: Trials, until: float) -> None:
        """`until` is the share of the study that is done after the search."""
        self.trials, self.progress = trials, (trials.store.runner.done, until)
        self.final = max(FINAL, trials.store.options.fights * 3 // 5)
        self.is_small = len(trials.parameters) <= FEW_VALUES
        self.centre, self.strengths = trials.start, np.zeros((len(trials.goals), len(trials.axes)))
        self.inherited: list[Observation] = []
        self.illegal: set[tuple[int, int]] = set()
        self.doubt = _FIRST_DOUBT

    def _done(self, share: float) -> float:
        return self.progress[0] + share * (self.progress[1] - self.progress[0])

    def search(self) -> Point:
        trials = self.trials
        if self._is_met_already():
            return trials.start
        self._probe()
        self._improve(CLOSER, _ROUNDS, 0.65)
        self._improve(self.final, _LAST_ROUNDS, 0.85)
        best = trials.best(self.final)
        for axis in range(len(best)):
            best = self._undo_needless_change(best, axis)
        if self.is_small and trials.misses(best):  # these show whether a breakpoint is to blame
            trials.play([each for axis in range(len(best)) for each in self._beside(best, axis)], SCAN, self._done(1))
        return best

    def carry_on(self, earlier: "Tuner", best: Point) -> Point:
        """Goes on from an earlier search's answer with other play. What that search found still shapes the model."""
        self.trials.play([best], self.final, self._done(0.2), may_stall=True)
        self.centre, self.strengths, self.illegal = earlier.centre, earlier.strengths, earlier.illegal
        shift = self.trials.seen[best].scaled - earlier.trials.seen[best].scaled
        self.inherited = [
            Observation(each.point, each.scaled + shift, each.variances + shift**2 / 4)
            for each in (*earlier.inherited, *earlier.trials.seen.values())
        ]
        if self.trials.misses(best):
            self._improve(CLOSER, _ROUNDS // 3, 0.6)
            self._improve(self.final, _LAST_ROUNDS // 2, 1.0)
        return self.trials.best(self.final)

    def ends(self) -> list[Point]:
        """For each value, the settings played that have it highest and lowest."""
        axes, played = range(len(self.centre)), self.trials.fights
        return list(dict.fromkeys(end(played, key=itemgetter(axis)) for axis in axes for end in (max, min)))

    def _is_met_already(self) -> bool:
        """The game need not reach the narrower aims if it clearly meets the goals."""
        trials = self.trials
        if trials.values(trials.start):
            return False
        for fights in (SCAN, self.final):
            trials.play([trials.start], fights, self._done(0.02))
            found = [trials.meter.estimate(trials.now, goal, trials.fights_for(goal, fights)) for goal in trials.goals]
            verdicts = {goal.judge(each.low, each.high) for goal, each in zip(trials.goals, found, strict=True)}
            if verdicts == {MET} or MISSED in verdicts:
                return MISSED not in verdicts
        return False

    def _beside(self, point: Point, axis: int) -> list[Point]:
        places = (point[axis] - 1, point[axis] + 1)
        return [moved(point, axis, place) for place in places if 0 <= place < len(self.trials.axes[axis].shares)]

    def _probe(self) -> None:
        """Tries each value alone, and a few values also together."""
        trials, shares = self.trials, _CLOSE_PROBES if self.is_small else _PROBES
        sizes, every = [len(axis.shares) for axis in trials.axes], range(len(trials.axes))
        if math.prod(sizes) <= _FEW_SETTINGS:
            points = list(product(*map(range, sizes)))
        else:
            points = probes(trials, trials.start, every, shares)
            corners = product((-1, 1), repeat=len(sizes)) if self.is_small and len(sizes) > 1 else ()
            points += [_toward(trials, trials.start, way, share) for way in corners for share in (0.25, 1.0)]
        trials.play([trials.start, *points], SCAN, self._done(0.3))
        if not trials.fights:
            stalled = (
                "--vary: every setting tried leaves many fights unfinished. Give a range around the present value."
            )
            raise InputError(str(next(iter(trials.refused.values()), stalled)).replace("--set:", "--vary:"))
        if trials.start not in trials.fights:
            self.centre = trials.best()
            trials.play(probes(trials, self.centre, every, shares), SCAN, self._done(0.3))
        self._weigh()
        idle = np.flatnonzero(~self.strengths.any(axis=0)).tolist()  # so far, but they may have a threshold further out
        trials.play(probes(trials, self.centre, idle, [1.0]), SCAN, self._done(0.32))
        self._weigh()

    def _weigh(self) -> None:
        trials = self.trials
        first = {
            point: each if trials.fights[point] == SCAN else trials.measured(point, SCAN)[1]
            for point, each in trials.seen.items()
        }
        self.strengths = strengths_of(trials.axes, first[self.centre], list(first.values()))
        for point in trials.ruled_out:
            self._note_illegal(point)

    def _note_illegal(self, point: Point) -> None:
        """If one value alone made the game illegal, the settings beyond it are taken to do so too."""
        trials, changed = self.trials, [axis for axis, place in enumerate(point) if place != self.centre[axis]]
        for axis in changed if len(changed) == 1 else ():
            place, size = point[axis], len(trials.axes[axis].shares)
            beyond = range(place, size) if place > self.centre[axis] else range(place + 1)
            is_end = trials.parameters[axis].is_numeric and not any(each[axis] in beyond for each in trials.fights)
            self.illegal |= {(axis, each) for each in (beyond if is_end else [place])}

    def _improve(self, fights: int, rounds: int, until: float) -> None:
        """Each round plays one new setting. Before it, a leader that has had fewer fights gets the rest."""
        trials, start, failures = self.trials, self.trials.store.runner.done, 0
        least_gain, patience = 0.002 if self.is_small else 0.03, _PATIENCE if fights == CLOSER else 2
        for number in range(rounds):
            done = start + (self._done(until) - start) * (number + 1) / rounds
            for _ in range(3 if self.is_small else 1):
                trials.play([trials.best()], fights, done)
            if failures == patience:
                break
            planner = self._planner(best := trials.best(fights), fights)
            point = planner.best(least_gain, is_thorough=False)
            if point is None:  # no safe step is left, but a quite different setting may need a smaller change
                point = replace(planner, doubt=0.0).best(4 * least_gain, is_thorough=True)
            if point is None:
                break
            trials.play([point], fights, done)
            if point not in trials.fights:
                self._find_illegal(point)
                continue
            is_better = trials.cost(point) < trials.cost(best)
            self.doubt = max(_LEAST_DOUBT, self.doubt / 1.5) if is_better else min(_MOST_DOUBT, self.doubt * 1.6)
            # A setting that the model got far wrong has still taught it much, as in closing in on a breakpoint.
            is_news = self.is_small and np.abs(planner.predicted(point) - trials.seen[point].scaled).max() > _SURPRISE
            failures = 0 if is_better else failures + (not is_news)

    def _planner(self, best: Point, fights: int) -> Planner:
        trials = self.trials
        effects = fitted_effects(trials.axes, self.centre, self.strengths, [*self.inherited, *trials.seen.values()])
        known = {*trials.ruled_out, *(point for point, count in trials.fights.items() if count >= fights)}
        return Planner(trials.axes, trials.loss, effects, trials.seen[best], self.doubt, self.illegal, known)

    def _find_illegal(self, point: Point) -> None:
        for alone in (moved(self.centre, *each) for each in enumerate(point)):
            if alone not in self.trials.fights and not self.trials.is_legal(alone):
                self._note_illegal(alone)
        self.doubt = min(_MOST_DOUBT, self.doubt * 1.6)

    def _undo_needless_change(self, best: Point, axis: int) -> Point:
        """Moves one value back toward its old setting while that does no harm. The model misses level stretches."""
        trials, done = self.trials, self._done(0.85 + 0.15 * (axis + 1) / len(best))

        def is_better(place: int) -> bool:
            trials.play([point := moved(best, axis, place)], SCAN, done)
            if point not in trials.fights:
                return False
            now, shift = trials.seen[best].scaled, trials.measured(point, SCAN)[1].scaled
            shift = shift - trials.measured(best, SCAN)[1].scaled
            if trials.loss.misses(now + shift).sum() > trials.loss.misses(now).sum() + _NO_HARM:
                return False
            saved = trials.axes[axis].costs[best[axis]] - trials.axes[axis].costs[place]
            if not self.is_small and trials.loss.cost(now + shift) - trials.loss.cost(now) > saved:
                return False  # with many values, a second look at each would take longer than the search
            trials.play([point], self.final, done)
            return trials.cost(point) < trials.cost(best)

        near = trials.start[axis]
        if best[axis] == near or is_better(near):
            return moved(best, axis, near)
        place = best[axis] - (1 if best[axis] > near else -1)
        while place not in (near, best[axis]):
            best, near = (moved(best, axis, place), near) if is_better(place) else (best, place)
            place = (near + best[axis]) // 2
        return best


def probes(trials: Trials, centre: Point, axes: Sequence[int], shares: Sequence[float]) -> list[Point]:
    """Settings that move one of these values alone, by those shares of the way to each end of its range."""
    ways = ([sign * (axis == own) for axis in range(len(centre))] for own in axes for sign in (-1, 1))
    return [_toward(trials, centre, way, share) for way in ways for share in shares]


def _toward(trials: Trials, centre: Point, way: Sequence[int], share: float) -> Point:
    return tuple(
        place + sign * math.ceil(share * (len(axis.shares) - 1 - place if sign > 0 else place))
        for axis, place, sign in zip(trials.axes, centre, way, strict=True)
    )
