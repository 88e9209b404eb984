"""A smooth model of how each goal's figure moves with the values, and the smallest change that it favours.

Figures are modelled on a scale where effects nearly add up: log-odds for rates, and a logarithm for rounds.
"""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sim.game.editing.parameters import Parameter
from sim.studies.common.comparison.targets import WORTH, Goal

Point = tuple[int, ...]  # for each varied value, the index of its setting
Floats = NDArray[Any]
_MISS, _FAIL = 100.0, 10_000.0  # the costs of being outside an aim and a goal, where tripling a value costs about 1
_MISS_OF_BUILDS, _FAIL_OF_BUILDS = 15.0, 80.0
_TO_TOUCH = 0.1  # the cost of changing a value at all
_BENDS, _INTERACTS, _SHARED_LUCK = 0.25, 0.1, 0.5  # shares of variance
_STRIDES = (1, 2, 3, 4, 6, 9, 13, 20, 30, 45, 70, 100, 150, 250, 400, 700, 1_200, 3_000, 10_000, 30_000)
_MOST_PAIRED, _MOST_MOVES, _WEIGHTS = 100, 150, (0.003, 0.03, 1.0)


def moved(point: Point, axis: int, place: int) -> Point:
    return (*point[:axis], place, *point[axis + 1 :])


@dataclass(frozen=True)
class Axis:
    """The settings of one value, as distances from its present one."""

    shares: Floats  # each setting's change, as a share of the present value, or for a list, of the list's length
    start: int  # the setting nearest to the present value

    @classmethod
    def of(cls, parameter: Parameter) -> "Axis":
        settings, current = parameter.settings, parameter.current
        if parameter.is_numeric:
            origin = current if isinstance(current, int | float) else settings[0]
            shares = (np.array(settings, float) - origin) / max(abs(origin), float(np.diff(settings).min()))
        else:
            shares = (np.arange(len(settings)) - (settings.index(current) if current in settings else 0)) / len(
                settings
            )
        return cls(shares, int(np.abs(shares).argmin()))

    @property
    def costs(self) -> Floats:
        return np.asarray(np.log1p(np.abs(self.shares)) + _TO_TOUCH * (self.shares != 0))

    def around(self, centre: int) -> Floats:
        """Each setting's place for the model: 0 at `centre`, and within -1 to 1."""
        places = np.sign(self.shares) * np.log1p(np.abs(self.shares))
        return np.asarray((places - places[centre]) / np.abs(places - places[centre]).max())


class Loss:
    """How far figures are from the goals, and from the narrower aims. It works on the model's scale."""

    def __init__(self, goals: Sequence[Goal], aims: Sequence[Goal]) -> None:
        self.rates = np.array([goal.is_rate for goal in goals])
        self.worths = np.array([goal.metric == WORTH for goal in goals])
        self._goals, self._aims = self._ends(goals), self._ends(aims)
        # Each of many goals counts for less, or a trace of luck in a few of them would pay for any change.
        self._miss, self._fail = _MISS / len(goals) ** 0.5, _FAIL / len(goals)
        if any(goal.build for goal in goals):  # a roster is often out of reach, and its nearest setting must be usable
            self._miss, self._fail = min(self._miss, _MISS_OF_BUILDS), min(self._fail, _FAIL_OF_BUILDS)

    def scaled(self, figures: Floats) -> Floats:
        """One point of a rate near 50%, or 2% of the rounds, is 0.04 on this scale."""
        rates = 0.002 + 0.996 * np.clip(figures, 0, 1)
        others = np.where(self.worths, 4 * figures, 2 * np.log(np.maximum(figures, 0) + 0.01))
        return np.where(self.rates, np.log(rates / (1 - rates)), others)

    def _ends(self, goals: Sequence[Goal]) -> tuple[Floats, Floats, Floats, Floats]:
        """The least and the most, and the slope at each that turns a distance on the scale back into a rate."""
        least, most = np.array([(goal.least, goal.most) for goal in goals]).T
        below, above = (np.where(self.rates, np.maximum(0.02, end * (1 - end)), 0.25) for end in (least, most))
        low = np.where(~self.worths & (least <= 0), -np.inf, self.scaled(least))
        return low, np.where(self.rates & (most >= 1), np.inf, self.scaled(most)), below, above

    def misses(self, scaled: Floats, doubt: Floats | float = 0.0, of_aims: bool = True) -> Floats:
        """For each goal, about how far it is missed as a rate, if its figure may be out by `doubt` either way."""
        low, high, below, above = self._aims if of_aims else self._goals
        return np.asarray(np.maximum(0, low - scaled + doubt) * below + np.maximum(0, scaled + doubt - high) * above)

    def cost(self, scaled: Floats, doubt: Floats | float = 0.0) -> Floats:
        of_aims, of_goals = (self.misses(scaled, doubt, each).sum(axis=-1) for each in (True, False))
        return np.asarray(self._miss * of_aims + self._fail * of_goals)


class Observation(NamedTuple):
    point: Point
    scaled: Floats  # each goal's figure
    variances: Floats


def _likeness(one: Floats, other: Floats) -> Floats:
    """The covariance of one value's effects at two places: a straight line through 0, and a random walk from it."""
    return np.asarray(one * other + _BENDS * (np.abs(one) + np.abs(other) - np.abs(one - other)) / 2)


def strengths_of(axes: Sequence[Axis], centre: Observation, probes: Sequence[Observation]) -> Floats:
    """How strongly each value bears on each goal, from the probes that differ from `centre` in that value alone.

    It is zero where the value cannot reach the goal, and small where its effect may be luck.
    """
    variances = np.zeros((len(centre.scaled), len(axes)))
    for probe in probes:
        if len(changed := np.flatnonzero(np.array(probe.point) != centre.point)) == 1:
            place = axes[axis := changed[0]].around(centre.point[axis])[probe.point[axis]]
            square = (probe.scaled - centre.scaled) ** 2
            real = np.maximum(0.1 * square, square - (1 - _SHARED_LUCK) * (probe.variances + centre.variances))
            variances[:, axis] = np.maximum(variances[:, axis], real / _likeness(place, place))
    return np.sqrt(variances)


def fitted_effects(axes: Sequence[Axis], centre: Point, strengths: Floats, seen: Sequence[Observation]) -> list[Floats]:
    """For each value, its effect at each setting on each goal.

    Each goal is a Gaussian process: a sum of one curve for each value, a term for how values interact, and the luck
    that the runs partly share. Only the curves are returned.
    """
    scales = [axis.around(place) for axis, place in zip(axes, centre, strict=True)]
    places = np.array([scale[[each.point[axis] for each in seen]] for axis, scale in enumerate(scales)])
    figures, variances = np.array([each.scaled for each in seen]).T, np.array([each.variances for each in seen]).T
    weights = np.zeros(figures.shape)
    for goal, strength in enumerate(strengths):
        # Settings that differ only in values that cannot reach the goal are one run, and the surest of them is kept.
        order, own = np.argsort(variances[goal], kind="stable"), places[strength > 0]
        kept = list({own[:, each].tobytes(): each for each in order[::-1]}.values())
        weights[goal, kept] = _weights(own[:, kept], strength[strength > 0], figures[goal, kept], variances[goal, kept])
    return [
        np.einsum("sr,gr->sg", _likeness(scale[:, None], places[axis]), weights) * strengths[:, axis] ** 2
        for axis, scale in enumerate(scales)
    ]


def _weights(places: Floats, strengths: Floats, figures: Floats, variances: Floats) -> Floats:
    """Solves the Gaussian process of one goal. `places` has a row for each value, and a column for each run."""
    from scipy.linalg import solve

    covariance = 25 + _SHARED_LUCK * np.minimum.outer(variances, variances)
    covariance += np.diag((1 - _SHARED_LUCK) * variances + 1e-8)
    distance, sizes = np.zeros(covariance.shape), strengths[:, None] * np.abs(places)
    for own, strength in zip(places, strengths, strict=True):
        covariance += strength**2 * _likeness(own[:, None], own)
        distance += strength * np.abs(own[:, None] - own)
    beside = sizes.sum(axis=0) - sizes.max(axis=0, initial=0)  # a value that moves alone has nothing to interact with
    covariance += _INTERACTS * np.outer(beside, beside) * np.exp(-distance)
    # The general solver starts threads, which on a busy machine make so small a system a hundred times slower.
    return np.asarray(solve(covariance, figures - figures.mean(), assume_a="sym"))


@dataclass
class Planner:
    """Finds the setting that the model likes best, by moving one value at a time, or two if no single move helps."""

    axes: Sequence[Axis]
    loss: Loss
    effects: list[Floats]
    anchor: Observation  # the best setting so far. Predictions are changes from its figures.
    doubt: float  # the share by which each value's predicted effect may be wrong, which keeps the steps modest
    illegal: Collection[tuple[int, int]]  # settings of single values, each as its axis and its place
    known: Collection[Point]  # settings that need not be tried again

    def __post_init__(self) -> None:
        self.shifts = [effect - effect[at] for effect, at in zip(self.effects, self.anchor.point, strict=True)]
        self.costs = [axis.costs for axis in self.axes]

    def predicted(self, point: Point) -> Floats:
        return np.asarray(self.anchor.scaled + sum(shift[at] for shift, at in zip(self.shifts, point, strict=True)))

    def best(self, least_gain: float, is_thorough: bool) -> Point | None:
        """None if no new setting seems better than the anchor by that much.

        To be thorough, it also tries doing without each value that is changed.
        """
        anchor, start = self.anchor.point, tuple(axis.start for axis in self.axes)
        cheap = start
        for weight in _WEIGHTS:  # with the misses counting for little at first, the cheapest changes are made first
            cheap = self._descend(cheap, weight)
        found = [cheap, self._descend(anchor, shunned=self.known)]
        leader = min(anchor, *found, key=lambda point: self._cost(self._state(point)))
        for axis, place in enumerate(start) if is_thorough else ():
            if leader[axis] != place:
                found.append(self._descend(moved(leader, axis, place), fixed=axis))
        allowed = (each for each in found if each not in self.known and not set(enumerate(each)) & {*self.illegal})
        point = min(allowed, key=lambda point: self._cost(self._state(point)), default=anchor)
        return point if self._cost(self._state(anchor)) - self._cost(self._state(point)) > least_gain else None

    def _descend(self, point: Point, weight: float = 1.0, fixed: int = -1, shunned: Collection[Point] = ()) -> Point:
        for _ in range(_MOST_MOVES):
            if (better := self._step(point, weight, fixed, shunned)) is None:
                break
            point = better
        return point

    def _part(self, axis: int, place: int) -> Floats:
        """What one value adds to a state: its shift of each goal, the squares of those, and its cost."""
        shift = self.shifts[axis][place]
        return np.concatenate([shift, shift * shift, self.costs[axis][place : place + 1]])

    def _state(self, point: Point) -> Floats:
        return np.asarray(np.sum([self._part(*each) for each in enumerate(point)], axis=0))

    def _cost(self, states: Floats, weight: float = 1.0) -> Any:
        count = len(self.anchor.scaled)
        doubt = self.doubt * np.sqrt(np.maximum(0, states[..., count:-1]))
        return states[..., -1] + weight * self.loss.cost(self.anchor.scaled + states[..., :count], doubt)

    def _moves(self, point: Point) -> list[tuple[int, int]]:
        """Each is an axis and a place. Going back to the start, and the short strides, come first."""
        moves = [(axis, each.start) for axis, each in enumerate(self.axes)]
        moves += [
            (axis, min(max(0, point[axis] + sign * stride), len(each.shares) - 1))
            for stride in _STRIDES
            for axis, each in enumerate(self.axes)
            for sign in (-1, 1)
        ]
        return [move for move in dict.fromkeys(moves) if move[1] != point[move[0]] and move not in self.illegal]

    def _step(self, point: Point, weight: float, fixed: int, shunned: Collection[Point]) -> Point | None:
        if not (moves := [move for move in self._moves(point) if move[0] != fixed]):
            return None
        state, owners = self._state(point), np.array([axis for axis, _ in moves[:_MOST_PAIRED]])
        changes = np.array([self._part(axis, place) - self._part(axis, point[axis]) for axis, place in moves])
        enough = self._cost(state, weight) - 1e-6
        for choices in (np.arange(len(moves))[:, None], np.argwhere(owners[:, None] < owners)):
            costs = self._cost(state + changes[choices].sum(axis=1), weight)
            for choice in np.argsort(costs, kind="stable")[: np.count_nonzero(costs < enough)]:
                chosen = dict(moves[each] for each in choices[choice])
                if (found := tuple(chosen.get(axis, at) for axis, at in enumerate(point))) not in shunned:
                    return found
        return None
