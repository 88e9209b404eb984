"""How far a figure moved between two records of the same fights, and how sure that is."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.combat.codes import Outcome
from sim.errors import InputError
from sim.runs.intervals import Z, mean_interval, student, wilson
from sim.runs.ledger import Record, Skill
from sim.runs.plan import read_precision
from sim.scenes.chains import MEASURES

RATES = ("win_rate", "any_death", "health_lost", "stamina_turns")  # their shifts are in points
CHECKED = ("win_rate", "any_death", "health_lost", "rounds")
WORDS = {
    "win_rate": "win rate",
    "any_death": "chance that someone is out",
    "health_lost": "health lost",
    "rounds": "rounds",
    "stamina_turns": "turns ended by stamina",
    "skill_use": "uses",
    "feet_fallen": "feet fallen",
    "damage": "damage from challenges",
    "breath_left": "breath left",
    "answers": "questions answered",
    "healed": "health healed by checks",
}
TOLERANCE = 0.02
_STEPS = {"health_lost": 0.25}  # the size of the made-up pairs, where it is not 1


@dataclass(frozen=True)
class Shift:
    before: float
    after: float
    centre: float  # of its interval
    error: float  # standard
    fights: int
    degrees: int | None = None  # of freedom, where the error comes from a few blocks of fights

    @property
    def delta(self) -> float:
        return self.after - self.before

    def bounds(self, z: float = Z) -> tuple[float, float]:
        half = z * self.error * (student(self.degrees) / Z if self.degrees else 1)
        return min(self.delta, self.centre - half), max(self.delta, self.centre + half)

    def doubt(self, size: float) -> float:
        """The chance of seeing this much, either way, if the true shift were `size`."""
        if self.error == 0:
            return float(abs(self.centre) <= size)
        distance = (size - abs(self.centre)) / self.error
        if self.degrees is None:
            return min(1.0, 2 * NormalDist().cdf(distance))
        from scipy.special import stdtr

        return min(1.0, 2 * float(stdtr(self.degrees, distance)))


def metric_words(metric: str, kind: str) -> str:
    return "chance of success" if metric == "win_rate" and kind != "fight" else WORDS[metric]


def z_for(chance: float) -> float:
    """For a one-sided chance of error."""
    return -NormalDist().inv_cdf(chance)


def holm(doubts: Sequence[float], chance: float = 0.05) -> list[bool]:
    """Which are significant, with that chance of any false alarm among them all."""
    found = [False] * len(doubts)
    for rank, place in enumerate(sorted(range(len(doubts)), key=lambda place: doubts[place])):
        if doubts[place] * (len(doubts) - rank) > chance:
            break
        found[place] = True
    return found


def read_tolerance(tolerance: str | float | None) -> float:
    try:
        return TOLERANCE if tolerance is None else read_precision(tolerance)
    except InputError:
        raise InputError(
            f"--tolerance {tolerance}: give points of win rate with a % sign, from 0.0001% to 20%."
        ) from None


def tolerance_for(metric: str, before: float, points: float) -> float:
    """At 2 points, rounds may move by 4%, and uses by 10% or a tenth of a use."""
    if metric in RATES:
        return points
    return 2 * points * before if metric == "rounds" else 5 * points * max(1.0, before)


def per_fight(record: Record, metric: str, fights: int | None = None) -> NDArray[Any]:
    results = record.results[:fights]
    if metric == "score":
        return np.select([results["outcome"] == Outcome.WIN, results["outcome"] == Outcome.LOSS], [1.0, 0.0], 0.5)
    if metric == "health_lost":
        return 1 - results["party"].astype(float)  # type: ignore[no-any-return]
    values = {
        "win_rate": results["outcome"] == Outcome.WIN,
        "any_death": results["party_fell"],
        "rounds": results["rounds"],
    }
    return values[metric].astype(float)  # type: ignore[no-any-return]


def level_of(record: Record, metric: str, fights: int | None = None, z: float = Z) -> tuple[float, float, float]:
    """A metric's mean and bounds, in one version."""
    values = per_fight(record, metric, fights)
    mean = float(values.mean())
    if metric != "rounds":
        return mean, *wilson(float(values.sum()), len(values), z)
    low, high = mean_interval(int(values.sum()), int((values * values).sum()), len(values))
    # One made-up fight a round longer keeps a few equal fights from looking certain.
    half = math.inf if low is None or high is None else max(high - mean, Z / len(values)) * z / Z
    return mean, max(0.0, mean - half), mean + half


def shift_of(before: Record, after: Record, metric: str, fights: int | None = None) -> Shift:
    count = min(len(before.results), len(after.results), fights or len(before.results))
    return shift_between(per_fight(before, metric, count), per_fight(after, metric, count), _STEPS.get(metric, 1))


def shift_between(old: NDArray[Any], new: NDArray[Any], step: float = 1) -> Shift:
    """Bonett and Price's method, for means too: one made-up pair differs by `step` each way."""
    gaps, count = new - old, len(old)
    centre = float(gaps.sum()) / (count + 2)
    variance = (float((gaps * gaps).sum()) + 2 * step * step) / (count + 2) - centre * centre
    return Shift(float(old.mean()), float(new.mean()), centre, math.sqrt(variance / (count + 2)), count)


def pooled(shifts: Sequence[tuple[Shift, int]]) -> Shift:
    """A build's mean score over its duels. A sign of -1 turns a duel round."""
    before, after = (
        float(np.mean([value if sign > 0 else 1 - value for shift, sign in shifts for value in [getattr(shift, key)]]))
        for key in ("before", "after")
    )
    centre = sum(sign * shift.centre for shift, sign in shifts) / len(shifts)
    error = math.sqrt(sum(shift.error**2 for shift, _ in shifts)) / len(shifts)
    return Shift(before, after, centre, error, sum(shift.fights for shift, _ in shifts))


def _of_blocks(old: NDArray[Any], new: NDArray[Any], sizes: NDArray[Any], step: float) -> Shift:
    """From each block's totals, by the spread between blocks."""
    count, blocks = int(sizes.sum()), len(sizes)
    delta = float((new - old).sum()) / count
    squares = float(((new - old - delta * sizes) ** 2).sum()) * blocks / max(1, blocks - 1) + 2 * step * step
    means = float(old.sum()) / count, float(new.sum()) / count
    return Shift(*means, delta, math.sqrt(squares) / count, count, max(1, blocks - 1))


def _by_name(record: Record, blocks: int) -> dict[Skill | str, NDArray[Any]]:
    names: list[Skill | str] = [*record.skills, *MEASURES[1:]]  # the results have the rounds
    return dict(zip(names, np.c_[record.uses, record.measures[:, 1:]][:blocks].T, strict=True))


def block_shifts(before: Record, after: Record) -> Iterator[tuple[Skill | str, Shift]]:
    """Of `stamina_turns`, of the uses of each skill that is used, and of each measure that a challenge has."""
    blocks = min(len(before.sizes), len(after.sizes))
    sizes = before.sizes[:blocks]
    old, new = (
        sizes * (short / np.maximum(1, every)) for short, every in (before.turns[:blocks].T, after.turns[:blocks].T)
    )
    yield "stamina_turns", _of_blocks(old, new, sizes, 0.25)
    old_totals, new_totals = _by_name(before, blocks), _by_name(after, blocks)
    for key in old_totals | new_totals:
        old, new = old_totals.get(key, 0 * sizes), new_totals.get(key, 0 * sizes)
        if old.any() or new.any():
            yield key, _of_blocks(old, new, sizes, 1)


def are_alike(before: Record, after: Record) -> bool:
    """Every fight that both have played went the same way."""
    count = min(len(before.results), len(after.results))
    if (before.results[:count] != after.results[:count]).any():
        return False
    same_blocks = np.array_equal(before.sizes, after.sizes)  # or else their uses of skills cannot be compared
    return not same_blocks or all(shift.delta == 0 for _, shift in block_shifts(before, after))
