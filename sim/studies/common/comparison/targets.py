"""The designer's [targets], each as ranges for single figures, and the one judge of whether those are met."""

import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby
from typing import Any

from sim.common.wording import listed, number, points_with_bounds, rate_with_bounds, rough_percent, some_of
from sim.game.build_targets import builds_of, is_for_builds
from sim.game.game import Game
from sim.game.player_options import player_builds
from sim.game.schema.definition import PARTY_SIZE, Target
from sim.game.schema.values import levels_in
from sim.result import Row
from sim.simulation.scenarios import Scenario
from sim.stats.policies import Estimate
from sim.studies.common.comparison.metrics import RATES, metric_words
from sim.studies.common.comparison.suite import MOST_SCENARIOS, duels_at, scenario_of, standings_of
from sim.studies.common.estimates import LIMITED
from sim.studies.common.levels import planned_levels

MET, MISSED, TOO_NEAR = "met", "missed", "too near to call"
SCORE, WORTH = "score", "party_worth"
_OWN_WORDS = {SCORE: "score", WORTH: "worth to a party"}


@dataclass(frozen=True)
class Goal:
    """A range for one figure: a metric of a scenario, or a build's score or worth at one level."""

    name: str
    scenario: Scenario  # for a build, this is only a name such as knight@5, and its kind is "build"
    metric: str
    least: float
    most: float
    build: str | None = None
    level: int = 0
    duels: tuple[tuple[Scenario, int], ...] = ()  # that a score is the mean of, with -1 where the build is the foe
    party_size: int = 0

    @property
    def scenarios(self) -> list[Scenario]:
        """Those that are played for it. A worth has none, since `PartyTrial` makes up its own fights."""
        return [scenario for scenario, _ in self.duels] if self.build else [self.scenario]

    @property
    def is_rate(self) -> bool:
        return self.metric in (*RATES, SCORE)

    @property
    def words(self) -> str:
        return _OWN_WORDS.get(self.metric) or metric_words(self.metric, self.scenario.kind)

    @property
    def span(self) -> str:
        if self.metric == WORTH:
            return f"{self.least * 100:.4g} to {self.most * 100:.4g} points"
        least, most = (f"{end * 100:.4g}%" if self.is_rate else f"{end:g}" for end in (self.least, self.most))
        return f"{least} to {most}"

    def judge(self, low: float, high: float) -> str:
        """MET if the whole interval is within the range, MISSED if none of it is, and else TOO_NEAR."""
        if high < self.least or low > self.most:
            return MISSED
        return MET if self.least <= low and high <= self.most else TOO_NEAR

    def allows(self, value: float) -> bool:
        return self.judge(value, value) == MET

    def row(self, figures: Row, found: Estimate) -> Row:
        """The goal and what was found, around a study's own `figures`."""
        names = {"target": self.name, "scenario": self.scenario.name, "metric": self.metric}
        bounds = {"low": found.low, "high": found.bounds[1], LIMITED: found.spread.is_limiting}
        words = {"what": self.words, "wanted": self.span, "found": self.shown(*found.figure)}
        whose = {"build": self.build, "level": self.level or None}
        return names | {"least": self.least, "most": self.most} | figures | bounds | words | whose

    def shown(self, value: float, low: float, high: float) -> str:
        if self.metric == WORTH:
            return points_with_bounds(value, low, high)
        if self.is_rate:
            return rate_with_bounds(value, low, high)
        return number(value, 2) + (f" ({number(low, 2)} to {number(high, 2)})" if math.isfinite(high) else "")

    def rough(self, value: float) -> str:
        if self.metric == WORTH:
            return f"{round(value * 100):+} points"
        return rough_percent(value) if self.is_rate else number(value)


def goals_of(game: Game) -> list[Goal]:
    goals: list[Goal] = []
    for name, target in game.data.targets.items():
        if is_for_builds(target):
            goals += build_goals(game, name, target)
        goals += [
            Goal(name, scenario_of(name, target), metric, *span)
            for metric in ("win_rate", "rounds", "any_death")
            if (span := getattr(target, metric))
        ]
    return goals


def build_goals(game: Game, name: str, target: Target) -> Iterator[Goal]:
    levels = sorted({level for text in target.levels for level in levels_in(str(text))}) or planned_levels(game)
    if len(levels) * len(player_builds(game)) ** 2 // 2 > MOST_SCENARIOS:
        problem = f"these are past the limit of {MOST_SCENARIOS:,} duels. Give fewer levels."
        raise game.error(("targets", name), problem)
    duels = standings_of([duel for level in levels for duel in duels_at(game, level)])
    for build in builds_of(game, target):
        for level in levels:
            named = Scenario(f"{build}@{level}", f"{build}@{level}", kind="build")
            if target.score:
                yield Goal(name, named, SCORE, *target.score, build, level, tuple(duels[named.name]))
            if target.party_worth:
                least, most = (end / 100 for end in target.party_worth)
                yield Goal(name, named, WORTH, least, most, build, level, (), target.party_size or PARTY_SIZE)


def level_words(levels: Sequence[int]) -> str:
    """As in "levels 1 to 4 and 7"."""
    runs = [[level for _, level in run] for _, run in groupby(enumerate(sorted(levels)), lambda at: at[1] - at[0])]
    parts = [part for run in runs for part in ([f"{run[0]} to {run[-1]}"] if len(run) > 2 else map(str, run))]
    return f"level{'s' * (len(levels) > 1)} {listed(parts)}"


def builds_and_levels(rows: Sequence[Row]) -> list[str]:
    """For rows of goals, each build with its levels, as in "knight at levels 1 to 4"."""
    levels: dict[str, set[int]] = {}
    for row in rows:
        levels.setdefault(row["build"], set()).add(row["level"])
    return [f"{build} at {level_words(list(own))}" for build, own in levels.items()]


def furthest_out(rows: Sequence[Row], key: str) -> list[Row]:
    """Rows of goals, with only one for each build of a target: that whose figure `key` is furthest from the middle."""
    groups: dict[tuple[object, ...], list[Row]] = {}
    for row in rows:
        groups.setdefault((row["target"], row["metric"], row["build"]), []).append(row)
    return [max(own, key=lambda row: abs(2 * row[key] - row["least"] - row["most"])) for own in groups.values()]


def missed_sentences(missed: Sequence[tuple[Goal, float, float, float]]) -> list[str]:
    """For goals that are missed, each with its figure and bounds. A target's builds share one sentence."""
    found, by_target = [], dict[tuple[str, str], list[tuple[Goal, float]]]()
    for goal, *figure in missed:
        if goal.build:
            by_target.setdefault((goal.name, goal.metric), []).append((goal, figure[0]))
        else:
            found.append(f"The target '{goal.name}' is missed: {goal.words} {goal.shown(*figure)}, not {goal.span}.")
    for (name, _), own in by_target.items():
        first, sides = own[0][0], [_side(own, sign) for sign in (1, -1)]
        text = f"The target '{name}' is missed: each build's {first.words} should be {first.span}."
        found.append(" ".join([text, *filter(None, sides)]))
    return found


def clearly_missed(figures: Iterable[tuple[Goal, Sequence[Any]]]) -> list[str]:
    """The same, for those of these goals whose whole interval is out of range. A figure may have no bounds."""
    return missed_sentences(
        [
            (goal, value, low, high)
            for goal, (value, low, high) in figures
            if low is not None and goal.judge(low, high) == MISSED
        ]
    )


def _side(missed: Sequence[tuple[Goal, float]], sign: int) -> str:
    """Names the builds that are too high, or too low, with the furthest out first."""
    by_build: dict[str | None, list[tuple[Goal, float]]] = {}
    for goal, value in sorted(missed, key=lambda pair: -sign * pair[1]):
        if (value > goal.most) == (sign > 0):
            by_build.setdefault(goal.build, []).append((goal, value))
    parts = []
    for build, own in by_build.items():
        worst = ("up to " if sign > 0 else "down to ") * (len(own) > 1) + own[0][0].rough(own[0][1])
        parts.append(f"{build} at {level_words([goal.level for goal, _ in own])} ({worst})")
    return f"Too {'high' if sign > 0 else 'low'}: {some_of(parts)}." if parts else ""
