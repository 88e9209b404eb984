"""`sim check`: holds the game against its baseline and its targets."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from sim.agents.selection import read_agents
from sim.common.shell import shell_line
from sim.common.wording import listed, plural, points, some_of
from sim.errors import InputError
from sim.execution.executors import Cluster
from sim.game import limits
from sim.game.game import Game
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.game.versions.baselines import Baseline, read_baseline, usual_place
from sim.game.versions.differences import differences
from sim.game.versions.renames import follow_renames
from sim.result import Column, Result, Row, Table
from sim.simulation.result_store import ResultStore
from sim.simulation.run_options import RunOptions, affordable
from sim.simulation.scenarios import GameVersion, Scenario
from sim.stats.intervals import z_for
from sim.stats.paired import holm
from sim.studies.common.comparison import changes
from sim.studies.common.comparison.baseline_figures import BASELINE_FIGHTS, baseline_figures
from sim.studies.common.comparison.changes import Comparison
from sim.studies.common.comparison.coverage import unexercised_edits
from sim.studies.common.comparison.metrics import (
    TOLERANCE,
    WORDS,
    MetricChange,
    mean_with_bounds,
    read_tolerance,
    tolerance_for,
)
from sim.studies.common.comparison.suite import duels_at_other_levels, refuse_too_many_fights, suite_of
from sim.studies.common.comparison.targets import MET, MISSED, Goal, goals_of
from sim.studies.common.meta import command_line, describe

PASS, FAIL, INCONCLUSIVE = "pass", "fail", "inconclusive"
GONE = "scenario"  # the `metric` of a scenario that only the baseline has
LOOKS = (1_000, 4_000, 16_000, 64_000)  # fights, at the usual tolerance
ERROR = 0.05  # the chance of a false alarm in the whole check, and of a false pass


@dataclass
class Checker:
    """Plays each scenario until its verdict is clear.

    It looks only at fixed counts, which share the chance of error.
    """

    comparison: Comparison
    scenarios: list[Scenario]
    goals: list[Goal]
    tolerance: float
    looks: Sequence[int]

    def __post_init__(self) -> None:
        self.counts: dict[Scenario | Goal, int] = {}
        self.touched = [scenario for scenario in self.scenarios if self.comparison.touches(scenario)]
        tests = sum(len(self.comparison.metrics(scenario)) for scenario in self.touched) + len(self.goals)
        self.error = ERROR / len(self.looks)
        self.to_pass, self.to_fail = z_for(self.error), z_for(self.error / 2 / max(1, tests))

    def run(self) -> None:
        scenarios, goals, store = self.touched, self.goals, self.comparison.store
        for number, fights in enumerate(self.looks, 1):
            until = store.runner.done + (1 - store.runner.done) / (len(self.looks) - number + 1)
            wanted = [
                (each, scenario, fights)
                for scenario in scenarios
                for each in (self.comparison.before, self.comparison.after)
            ]
            store.fill(wanted + [(self.comparison.after, goal.scenario, fights) for goal in goals], until)
            self.counts |= dict.fromkeys([*scenarios, *goals], fights)
            scenarios = [scenario for scenario in scenarios if self._is_open(scenario)]
            goals = [goal for goal in goals if self.verdict_on(goal) == INCONCLUSIVE]

    def metric_changes(self, scenario: Scenario) -> list[tuple[str, MetricChange, float]]:
        """Each metric of the scenario, with its change and its tolerance."""
        found = [
            (metric, self.comparison.change(scenario, metric, self.counts[scenario]))
            for metric in self.comparison.metrics(scenario)
        ]
        return [(metric, change, tolerance_for(metric, change.before, self.tolerance)) for metric, change in found]

    def passes(self, change: MetricChange, tolerance: float) -> bool:
        low, high = change.bounds(self.to_pass)
        return -tolerance <= low and high <= tolerance

    def _is_open(self, scenario: Scenario) -> bool:
        metric_changes = self.metric_changes(scenario)
        failed = any(abs(change.centre) - self.to_fail * change.error > limit for _, change, limit in metric_changes)
        return not (failed or all(self.passes(change, limit) for _, change, limit in metric_changes))

    def level(self, goal: Goal, z: float | None = None) -> tuple[float, float, float]:
        played = self.comparison.store.results_of(self.comparison.after, goal.scenario)
        return mean_with_bounds(played, goal.metric, self.counts[goal], *([z] if z else []))

    def verdict_on(self, goal: Goal) -> str:
        if goal.judge(*self.level(goal, self.to_fail)[1:]) == MISSED:
            return FAIL
        return PASS if goal.judge(*self.level(goal, self.to_pass)[1:]) == MET else INCONCLUSIVE

    def change_rows(self) -> list[Row]:
        tests = [(scenario, *each) for scenario in self.touched for each in self.metric_changes(scenario)]
        doubts = [change.p_value(limit) for _, _, change, limit in tests]
        rows = []
        for (scenario, metric, change, limit), failed in zip(
            tests, holm(doubts + [1.0] * len(self.goals), self.error), strict=False
        ):
            verdict = FAIL if failed else PASS if self.passes(change, limit) else INCONCLUSIVE
            rows.append(changes.row_of(scenario, metric, change) | {"verdict": verdict, "tolerance": limit})
        for scenario in (scenario for scenario in self.scenarios if scenario not in self.touched):
            for metric in self.comparison.metrics(scenario):
                rows.append(changes.row_of(scenario, metric, None) | {"verdict": PASS, "tolerance": None})
        rows.sort(
            key=lambda row: ((FAIL, INCONCLUSIVE, PASS).index(row["verdict"]), -changes.size_of(row, self.tolerance))
        )
        return [{key: value for key, value in row.items() if key not in ("side", "character", "skill")} for row in rows]

    def target_rows(self) -> list[Row]:
        levels = {goal: self.level(goal) for goal in self.goals}
        return [
            goal.row({"value": level[0]}, *level) | {"verdict": self.verdict_on(goal), "fights": self.counts[goal]}
            for goal, level in levels.items()
        ]


def check(
    game: GameLike = None,
    *,
    against: Location | None = None,
    tolerance: str | float | None = None,
    fights: int | str | None = None,
    seed: int | str | None = None,
    workers: int | str | None = None,
    cluster: Cluster = None,
    set: Mapping[str, Any] | None = None,
    patch: Patches = None,
    out: Location | None = None,
) -> Result:
    """Hold the game against its baseline and its targets. `meta["verdict"]` is pass, fail or inconclusive."""
    is_named, game = game is not None, load(game, set, patch)
    if game.is_starter and not is_named and against is None and (own := Path(usual_place(game).name)).exists():
        raise InputError(
            f"{own}: there is no game.toml or game.xlsx beside it. Name your game with --game FILE. "
            f"To hold the starter game against it, add --against {own}."
        )
    file = usual_place(game) if against is None else Path(against).expanduser()
    goals, limit = goals_of(game), read_tolerance(tolerance)
    stored = read_baseline(file) if against is not None or file.exists() else None
    if not (stored or goals):
        raise InputError(f"{game.file}: it has no baseline and no [targets] to check. Run 'sim baseline' first.")
    before = stored.as_game(file) if stored else game
    seed = stored.seed if stored and seed is None else seed
    options = RunOptions.read(fights, None, seed, workers, cluster, _agents_of(stored, file) if stored else None)
    refuse_too_many_fights(options)
    scale = (TOLERANCE / limit) ** 2
    looks = [min(limits.PAIRED_FIGHTS, affordable(math.ceil(each * scale), options.agents)) for each in LOOKS]
    renamed, renames = follow_renames(before, game)
    old, new, edits = GameVersion(renamed), GameVersion(game), differences(renamed, game)
    old_scenarios, new_scenarios = (
        dict.fromkeys(suite_of(each, stored.levels) if stored else []) for each in (renamed, game)
    )
    scenarios, gone = (
        [scenario for scenario in new_scenarios if scenario in old_scenarios],
        [scenario for scenario in old_scenarios if scenario not in new_scenarios],
    )
    scenarios += duels_at_other_levels(old, new, stored.levels) if stored and edits else []

    with options.runner("check", before, game, scenarios, limit, fights is None) as runner:
        comparison = Comparison(ResultStore(runner, options), old, new)
        drift = _drift(comparison.store, GameVersion(before) if renames else old, stored) if stored else []
        checker = Checker(comparison, scenarios, goals, limit, looks if fights is None else [options.fights])
        checker.run()
    tables = _tables([*map(_gone_row, gone), *checker.change_rows()], checker.target_rows(), drift)
    tables["edits"] = changes.edits(renames, edits)
    unexercised = [] if gone else unexercised_edits(comparison, scenarios, edits)
    verdicts = {row["verdict"] for name in ("changes", "targets") for row in tables[name].rows}
    verdict = FAIL if FAIL in verdicts else INCONCLUSIVE if INCONCLUSIVE in verdicts or not verdicts else PASS
    words = ["check", *([] if against is None else ["--against", str(against)])]
    words += [] if tolerance is None else ["--tolerance", f"{limit * 100:.10g}%"]
    typed = replace(
        options, agents=("scripted", "scripted"), fights=limits.FIGHTS if fights is None else options.fights
    )
    title = f"Balance check: {verdict}" + f", with {plural(len(unexercised), 'edit')} not exercised" * bool(unexercised)
    meta = describe(game, title, words, typed, verdict=verdict, tolerance=limit, unexercised=unexercised)
    meta |= comparison.store.effort
    meta |= {
        "engine_moved": bool(drift),
        "shown_first": ["edits"],
        "findings": _findings(tables, verdict, limit, stored, unexercised),
    }
    if (stored and any(row["verdict"] != PASS for row in tables["changes"].rows)) or drift:
        meta["findings"].append(f"To accept the game as it is now: {_accepting(game, stored, file)}")
    if added := [scenario.name for scenario in new_scenarios if scenario not in old_scenarios]:
        meta["notes"].append(f"Not in the baseline, and so not checked: {some_of(added, 5)}.")
    if not stored:
        meta["notes"].append(f"There is no {file}, so only the targets were checked. 'sim baseline' stores one.")
    return Result(meta, tables).save(out)


def _agents_of(stored: Baseline, file: Path) -> tuple[str, str]:
    try:
        return read_agents(stored.agents)
    except InputError as error:
        raise InputError(f"{file}: agents: {str(error).removeprefix('--agent ')}") from None


def _gone_row(scenario: Scenario) -> Row:
    """A scenario that cannot be played any more might have moved by any amount."""
    figures = dict.fromkeys(("before", "after", "delta", "low", "high"))
    names = {"scenario": scenario.name, "kind": scenario.kind, "metric": GONE}
    return names | figures | {"verdict": FAIL, "fights": 0, "tolerance": None}


def _drift(store: ResultStore, version: GameVersion, stored: Baseline) -> list[Row]:
    """Plays the baseline's own fights again. Any figure that differs was moved by a new version of the simulator."""
    seed, store.seed = store.seed, stored.seed
    results = baseline_figures(store, version, suite_of(version.game, stored.levels), stored.fights, 0.25)
    store.seed = seed
    rows = [
        {"scenario": name, "metric": metric, "stored": value, "now": results[name][metric]}
        for name, figures in stored.results.items()
        for metric, value in figures.items()
        if metric in results.get(name, ()) and abs(results[name][metric] - value) > 1.5e-4
    ]
    return sorted(rows, key=lambda row: (row["metric"] != "win_rate", -abs(row["now"] - row["stored"])))


def _tables(moved: list[Row], targets: list[Row], drift: list[Row]) -> dict[str, Table]:
    where, verdict = Column("scenario", "Scenario"), Column("verdict", "Verdict")
    # A scenario is not played on once it has failed, so its other figures stay vague.
    failed = {row["scenario"] for row in moved if row["verdict"] == FAIL}
    open_rows = [
        row | {"what": "the scenario", "was": "in the game", "now": "gone", "change": ""}
        for row in moved
        if row["metric"] == GONE
    ] + [
        changes.shown(row | {"skill": None})
        for row in moved
        if row["metric"] != GONE
        and row["verdict"] != PASS
        and (row["scenario"] not in failed or row["low"] * row["high"] > 0)
    ]
    title = "What moved" + (f": the first 25 of {len(open_rows)}" if len(open_rows) > 25 else "")
    wanted = (
        Column("what", "Figure"),
        Column("wanted", "Wanted", "figure"),
        Column("found", "Found (95% interval)", "figure"),
    )
    figures = [Column(key, key.capitalize(), "number") for key in ("stored", "now")]
    return {
        "changes": Table.of(title, moved, where, *changes.FIGURES, verdict, only=open_rows[:25]),
        "targets": Table.of("Targets", targets, Column("target", "Target"), where, *wanted, verdict),
        "engine": Table.of("Moved by the engine", drift, where, Column("metric", "Figure"), *figures, only=[]),
    }


def _findings(
    tables: Mapping[str, Table], verdict: str, tolerance: float, stored: Baseline | None, unexercised: Sequence[str]
) -> list[str]:
    moved, targets, edits = (tables[name].rows for name in ("changes", "targets", "edits"))
    gone, moved = (
        [row["scenario"] for row in moved if row["metric"] == GONE],
        [row for row in moved if row["metric"] != GONE],
    )
    but = changes.but_unexercised(unexercised)
    failed = list(dict.fromkeys(row["scenario"] for row in moved if row["verdict"] == FAIL))
    vague = list(
        dict.fromkeys(
            row["scenario"] for row in moved if row["verdict"] == INCONCLUSIVE and row["scenario"] not in failed
        )
    )
    missed = [row for row in targets if row["verdict"] == FAIL]
    count, limit = plural(len({row["scenario"] for row in moved}), "scenario"), points(tolerance)
    if verdict == PASS:
        parts = [f"none of {count} moved by {limit}"] * bool(moved) + ["every target is met"] * bool(targets)
        found = [f"Pass{but}: {', and '.join(parts)}."]
    elif verdict == FAIL:
        parts = [f"{len(failed)} of {count} moved by more than {limit}"] * bool(failed)
        parts += [f"{plural(len(missed), 'target')} missed"] * bool(missed)
        parts += [f"{plural(len(gone), 'scenario')} gone"] * bool(gone)
        found = [f"Fail: {listed(parts)}{but}."]
    else:
        found = [f"Inconclusive, which is not a pass{but}. These fights cannot tell: play more with --fights."]
    if gone:
        found.append(f"The game no longer has these scenarios as the baseline stored them: {some_of(gone, 5)}.")
    found += [f"In {changes.sentence(row | {'skill': None})}." for row in moved[:1] if row["verdict"] == FAIL]
    found += [
        f"The target '{row['target']}' is missed: {row['what']} {row['found']}, not {row['wanted']}." for row in missed
    ]
    if vague := vague + [f"the target '{row['target']}'" for row in targets if row["verdict"] == INCONCLUSIVE]:
        found.append(f"Too near the line to call: {some_of(list(dict.fromkeys(vague)), 4)}.")
    if stored:
        paths = some_of([row["path"] for row in edits], 4) if edits else ""
        found.append(
            f"Edited since the baseline: {paths}." if edits else "No value has been edited since the baseline."
        )
    if stored and (drift := tables["engine"].rows):
        drifted = plural(len({row["scenario"] for row in drift}), "scenario")
        top = drift[0]
        was, now = (changes.amount(top["metric"], top[key]) for key in ("stored", "now"))
        found.append(
            f"Apart from any edit, the simulator now plays {drifted} of the stored game differently from version "
            f"{stored.written_by}. The most: {WORDS[top['metric']]} in {top['scenario']}, from {was} to {now} in "
            f"{plural(stored.fights, 'fight')}. This does not count in the verdict, as it plays both versions alike."
        )
    return found


def _accepting(game: Game, stored: Baseline | None, file: Path) -> str:
    """The command that stores a new baseline in the same way as the old."""
    words = ["baseline"]
    if stored is not None:
        words += ["--levels", ",".join(map(str, stored.levels))] * bool(stored.levels)
        words += ["--fights", str(stored.fights)] * (stored.fights != BASELINE_FIGHTS) + [
            "--seed",
            str(stored.seed),
        ] * (stored.seed != 1)
        words += ["--agent", ",".join(stored.agents)] * (stored.agents != ("scripted", "scripted"))
    out = [] if file == usual_place(game) and not game.is_starter else ["--out", str(file)]
    return f"{command_line(game, words)} {shell_line(*out)}".strip()
