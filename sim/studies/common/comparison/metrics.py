"""The metrics that two versions of a game are compared on, such as the win rate, and how far each one moved."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.challenges.chains import MEASURES
from sim.engine.state.codes import Outcome
from sim.errors import InputError
from sim.simulation.fights.results import BlockCounts, FightResults, SkillOwner
from sim.simulation.option_values import read_precision
from sim.stats.intervals import Z
from sim.stats.paired import PairedDifference, paired, paired_in_blocks
from sim.stats.policies import ByPolicy, Estimate, mean_of, rate_of

RATES = ("win_rate", "any_death", "health_lost", "stamina_turns")  # changes in these are given in points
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
_STEPS: dict[object, float] = {
    "health_lost": 0.25,
    "stamina_turns": 0.25,
}  # the `step` of the paired interval, where it is not 1


@dataclass(frozen=True, kw_only=True)
class MetricChange(PairedDifference):
    """How far a metric moved, with its mean in each version."""

    before: float
    after: float

    @classmethod
    def of(cls, difference: PairedDifference, before: float, after: float) -> "MetricChange":
        return cls(**vars(difference), before=before, after=after)


def metric_words(metric: str, kind: str) -> str:
    return "chance of success" if metric == "win_rate" and kind != "fight" else WORDS[metric]


def read_tolerance(tolerance: str | float | None) -> float:
    try:
        return TOLERANCE if tolerance is None else read_precision(tolerance)
    except InputError:
        raise InputError(
            f"--tolerance {tolerance}: give points of win rate with a % sign, from 0.0001% to 20%."
        ) from None


def tolerance_for(metric: str, before: float, points: float) -> float:
    """The change in a metric that is too small to matter. At 2 points, rounds may move by 4%, and uses by 10%."""
    if metric in RATES:
        return points
    return 2 * points * before if metric == "rounds" else 5 * points * max(1.0, before)


def per_fight(played: FightResults, metric: str, fights: int | None = None) -> NDArray[Any]:
    results = played.results[:fights]
    if metric == "score":
        return played.scores[:fights].astype(float)
    if metric == "health_lost":
        return 1 - results["party"].astype(float)  # type: ignore[no-any-return]
    values = {
        "win_rate": results["outcome"] == Outcome.WIN,
        "any_death": results["party_fell"],
        "rounds": results["rounds"],
    }
    return values[metric].astype(float)  # type: ignore[no-any-return]


def estimate_of(played: FightResults, metric: str, fights: int | None = None, z: float = Z) -> Estimate:
    """A metric's mean and bounds, in one version."""
    values = per_fight(played, metric, fights)
    totals = ByPolicy.of(values, played.policies)
    if metric != "rounds":
        return rate_of(totals, z=z)
    mean, _, high, spread = mean_of(totals, int((values * values).sum()))
    # One made-up fight a round longer keeps a few equal fights from looking certain.
    half = max(high - mean, Z / len(values)) * spread.widen(z) / spread.widen()
    return Estimate(mean, max(0.0, mean - half), mean + half, spread)


def change_of(before: FightResults, after: FightResults, metric: str, fights: int | None = None) -> MetricChange:
    count = min(len(before), len(after), fights or len(before))
    old, new = per_fight(before, metric, count), per_fight(after, metric, count)
    difference = paired(
        [new - old], max(before.policies, after.policies), _STEPS.get(metric, 1), math.inf if metric == "rounds" else 1
    )
    return MetricChange.of(difference, float(old.mean()), float(new.mean()))


def _totals_by_row(blocks: BlockCounts, count: int) -> dict[SkillOwner | str, NDArray[Any]]:
    short, every = blocks.turns[:count].T
    names: list[SkillOwner | str] = ["stamina_turns", *blocks.skills, *MEASURES[1:]]  # the results have the rounds
    stamina_turns = blocks.sizes[:count] * (short / np.maximum(1, every))
    return dict(zip(names, [stamina_turns, *blocks.uses[:count].T, *blocks.measures[:count, 1:].T], strict=True))


def _by_policy(counts: BlockCounts) -> dict[SkillOwner | str, ByPolicy]:
    return {key: ByPolicy(totals, counts.sizes) for key, totals in _totals_by_row(counts, len(counts.sizes)).items()}


def block_changes(before: FightResults, after: FightResults) -> Iterator[tuple[SkillOwner | str, MetricChange]]:
    """The changes in `stamina_turns`, in the uses of each skill that is used, and in each measure of a challenge."""
    if not (before.blocks and after.blocks and before.by_policy and after.by_policy):
        return
    sizes = before.blocks.sizes[: len(after.blocks.sizes)]
    old_totals, new_totals = (_totals_by_row(each, len(sizes)) for each in (before.blocks, after.blocks))
    old_policies, new_policies = _by_policy(before.by_policy), _by_policy(after.by_policy)
    fights = max(before.by_policy.sizes, after.by_policy.sizes, key=len)  # one version may have no learned play
    for key in old_totals | new_totals:
        old, new = old_totals.get(key, 0 * sizes), new_totals.get(key, 0 * sizes)
        if key == "stamina_turns" or old.any() or new.any():
            old_means, new_means = (each[key].means if key in each else 0 for each in (old_policies, new_policies))
            difference = paired_in_blocks(
                new - old, sizes, ByPolicy(fights * (new_means - old_means), fights), _STEPS.get(key, 1)
            )
            yield (
                key,
                MetricChange.of(difference, float(old.sum()) / difference.pairs, float(new.sum()) / difference.pairs),
            )


def are_alike(before: FightResults, after: FightResults) -> bool:
    """Whether every fight that both have played went the same way."""
    count = min(len(before), len(after))
    if (before.results[:count] != after.results[:count]).any():
        return False
    same_blocks = before.blocks and after.blocks and np.array_equal(before.blocks.sizes, after.blocks.sizes)
    return not same_blocks or all(change.delta == 0 for _, change in block_changes(before, after))
