"""Plays the fights that measure goals of every kind, in any version of a game, on the same luck."""

import math
from collections.abc import Iterable, Mapping
from statistics import fmean

from sim.common.wording import some_of
from sim.game.lineups import read_distance
from sim.game.player_options import player_builds
from sim.game.schema.definition import MOST_PARTY_BUILDS
from sim.simulation.result_store import ResultStore
from sim.simulation.scenarios import GameVersion
from sim.stats.intervals import Z
from sim.stats.policies import Estimate
from sim.studies.common.ablation.experiment import Experiment
from sim.studies.common.comparison.metrics import estimate_of
from sim.studies.common.comparison.series import Series
from sim.studies.common.comparison.targets import WORTH, Goal, builds_and_levels
from sim.studies.common.parties.worth import WorthMeter

MOST_UNDECIDED = 0.15
_FOR_A_WORTH = 3  # times as many party fights give a worth the precision of a rate


class GoalMeter:
    """A goal's `fights` are shared among a score's duels, and multiplied for a worth, so that all are as precise."""

    def __init__(self, store: ResultStore, game_as_written: GameVersion) -> None:
        """Parties meet the foes that `sim parties` chooses for `game_as_written`, with the play that it learns."""
        self.store, self.first = store, game_as_written
        self._worths: dict[tuple[int, int], WorthMeter] = {}  # by level and size

    @property
    def effort(self) -> dict[str, float]:
        effort, experiments = self.store.effort, [meter.trial.experiment for meter in self._worths.values()]
        return effort | {
            key: effort[key] + sum(getattr(each, key) for each in experiments) for key in ("fights", "activations")
        }

    def _worth_meter(self, goal: Goal) -> WorthMeter:
        store, key = self.store, (goal.level, goal.party_size)
        if key not in self._worths:
            if (count := len(player_builds(self.first.game))) > MOST_PARTY_BUILDS:
                problem = f"parties are drawn from at most {MOST_PARTY_BUILDS} builds, and the game has {count}."
                raise self.first.game.error(("targets", goal.name, "party_worth"), f"{problem} Remove this target.")
            experiment = Experiment(store.runner, store.options, read_distance(None))
            self._worths[key] = WorthMeter(experiment, self.first.game, goal.level, goal.party_size)
        return self._worths[key]

    def fill(self, wanted: Iterable[tuple[GameVersion, Goal, int]], until: float = 1.0) -> None:
        """Plays each goal up to that many fights. `until` is the share of the study that will then be done."""
        wanted, start = list(wanted), self.store.runner.done
        parties = dict.fromkeys(
            (version, self._worth_meter(goal), fights) for version, goal, fights in wanted if goal.metric == WORTH
        )
        fights_of_scenarios = [
            (version, scenario, math.ceil(fights / len(goal.scenarios)))
            for version, goal, fights in wanted
            for scenario in goal.scenarios
        ]
        step = (until - start) / (len(parties) + 1)
        self.store.fill(fights_of_scenarios, start + step)
        for number, (version, meter, fights) in enumerate(parties, 2):
            meter.fill(version, _FOR_A_WORTH * fights, self.store.seed, start + step * number)

    def estimate(self, version: GameVersion, goal: Goal, fights: int, z: float = Z) -> Estimate:
        """From the first `fights`, which must have been played."""
        if goal.metric == WORTH:
            worth = self._worth_meter(goal).worths(version, _FOR_A_WORTH * fights, self.store.seed)[str(goal.build)]
            return Estimate(worth.delta, *worth.bounds(z), worth.spread)
        if goal.build:
            return Series(goal.scenario.name, "build", goal.duels).level(self.store, version, fights, z)
        return estimate_of(self.store.results_of(version, goal.scenario), goal.metric, fights, z)

    def undecided(self, version: GameVersion, goal: Goal, fights: int) -> float:
        """The share of a build's fights that make all builds look alike, and so can pass for balance.

        For a score, those are draws and timeouts. For a worth, it also grows as every party wins, or every party loses.
        """
        if goal.metric == WORTH:
            scores = self._worth_meter(goal).scores(version, _FOR_A_WORTH * fights, self.store.seed)
            return 1 - 4 * float(scores.var())
        each = math.ceil(fights / len(goal.duels))
        return fmean((self.store.results_of(version, duel).scores[:each] == 0.5).mean() for duel in goal.scenarios)

    def notes(self, version: GameVersion, fights: Mapping[Goal, int]) -> list[str]:
        """Says where the builds' figures show little."""
        flawed = sorted({level for (level, _), meter in self._worths.items() if meter.is_uneven})
        problem = "no foes could be found that make an even fight, so the worths to a party show little"
        notes = [f"At level {level}, {problem}. 'sim parties --level {level}' says why." for level in flawed]
        if stalled := [
            {"build": goal.build, "level": goal.level}
            for goal, count in fights.items()
            if goal.duels and self.undecided(version, goal, count) > MOST_UNDECIDED
        ]:
            whose = some_of(builds_and_levels(stalled), 4)
            notes.append(f"Many duels are drawn or time out for {whose}. That scores half, and can pass for balance.")
        return notes
