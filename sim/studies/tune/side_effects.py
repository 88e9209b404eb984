"""Finds what else the tuned values move: the rest of the game's suite, and the length of a tuned fight."""

from collections.abc import Sequence
from dataclasses import dataclass, field

from sim.common.wording import number, plural, rough_percent, some_of
from sim.errors import InputError
from sim.result import Row
from sim.simulation.learning.stored_play import PlayStore
from sim.simulation.result_store import ResultStore
from sim.simulation.run_options import affordable
from sim.simulation.scenarios import GameVersion, Scenario
from sim.stats.intervals import z_for
from sim.stats.paired import with_typical_spread
from sim.studies.common.comparison.metrics import TOLERANCE, WORDS, estimate_of
from sim.studies.common.comparison.series import series_of
from sim.studies.common.comparison.suite import suite_of
from sim.studies.common.comparison.targets import Goal
from sim.studies.common.estimates import named
from sim.studies.common.levels import planned_levels

_MOST_FIGHTS = 1_000  # for each encounter or score


@dataclass(frozen=True)
class SideEffects:
    rows: list[Row] = field(default_factory=list)
    unplayed: list[str] = field(default_factory=list)  # reached by the values, but not yet learned

    def findings(self) -> list[str]:
        moves = [
            f"{row['scenario']} from {rough_percent(row['before'])} to {rough_percent(row['after'])}"
            for row in self.rows
            if row["clear"]
        ]
        found = [f"The change also moves {some_of(moves, 4)}."] if moves else []
        if self.rows and not moves:
            found.append(f"The change reaches {plural(len(self.rows), 'other win rate')}, and clearly moves none.")
        if self.unplayed:
            found.append(f"It may also move {some_of(self.unplayed, 4)}, which the agent has yet to learn.")
        return found


def side_effects(store: ResultStore, now: GameVersion, tuned: GameVersion, goals: Sequence[Goal]) -> SideEffects:
    """A first look, with the play that is stored already, as learning the suite could take longer than tuning."""
    try:
        suite, taken = (
            suite_of(now.game, planned_levels(now.game)),
            {goal.scenario.name for goal in goals if goal.scenarios},
        )
        reached = [
            one
            for one in series_of(suite)
            if one.name not in taken
            and any(now.fingerprint(each) != tuned.fingerprint(each) for each, _ in one.scenarios)
        ]
    except InputError:  # the suite is too large, or cannot be played at one of its levels
        return SideEffects()
    stored = PlayStore(now.game)

    def is_ready(scenario: Scenario) -> bool:
        lesson = now.lesson(scenario, store.options.agents)
        return (
            stored.learned(lesson.fingerprint) is not None if lesson.setups else not store.needs_play(tuned, scenario)
        )

    ready = [one for one in reached if all(is_ready(each) for each, _ in one.scenarios)]
    fights = min(affordable(_MOST_FIGHTS, store.options.agents), store.options.fights)
    counts = [pair for one in ready for pair in one.shares(fights).items()]
    in_goals = {scenario for goal in goals for scenario in goal.scenarios}  # these keep their adapted play
    store.lend_play(now, [tuned], list(dict.fromkeys(each for each, _ in counts if each not in in_goals)))
    store.fill((version, *pair) for version in (now, tuned) for pair in counts)
    changes, z = [one.change(store, now, tuned) for one in ready], z_for(0.025 / max(1, len(ready)))
    rows = [
        {"scenario": one.name, "before": change.before, "after": change.after, **named("delta", change)}
        | {"clear": cautious.least(z) > 0 and abs(change.delta) > TOLERANCE}
        for one, change, cautious in zip(ready, changes, with_typical_spread(changes), strict=True)
    ]
    return SideEffects(
        sorted(rows, key=lambda row: -abs(row["delta"])), [one.name for one in reached if one not in ready]
    )


def on_the_fight(store: ResultStore, now: GameVersion, tuned: GameVersion, goals: Sequence[Goal]) -> list[str]:
    """Says how the fight's length and deadliness change, since a win rate can be met by a fight that drags on."""
    scenario = goals[0].scenario
    if scenario.kind != "fight" or any(goal.scenario != scenario for goal in goals):
        return []
    all_played = [store.results_of(version, scenario) for version in (now, tuned)]
    rounds = " to ".join(number(estimate_of(played, "rounds").value, 1) for played in all_played)
    deaths = " to ".join(rough_percent(estimate_of(played, "any_death").value) for played in all_played)
    return [f"The fight goes from about {rounds} rounds, and the {WORDS['any_death']} from about {deaths}."]
