"""`sim check`: holds the game against its baseline and its targets."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from sim.agents.selection import read_agents
from sim.common.shell import shell_line
from sim.common.wording import plural, some_of
from sim.errors import InputError
from sim.execution.executors import Cluster
from sim.game import limits
from sim.game.characters import sheet_of
from sim.game.game import Game
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.game.versions.baselines import Baseline, default_baseline_file, read_baseline
from sim.game.versions.differences import differences
from sim.game.versions.renames import follow_renames
from sim.result import Result, Row
from sim.simulation.adapting import adapt
from sim.simulation.option_values import SEED
from sim.simulation.result_store import ResultStore
from sim.simulation.run_options import USUAL_AGENTS, RunOptions
from sim.simulation.scenarios import GameVersion, Scenario
from sim.studies.check import PRESENTATION
from sim.studies.check.checker import FAIL, INCONCLUSIVE, PASS, Checker, gone_row, looks_for
from sim.studies.check.tables import baseline_findings, findings, tables_of
from sim.studies.common.comparison import changes
from sim.studies.common.comparison.baseline_figures import BASELINE_FIGHTS, baseline_figures
from sim.studies.common.comparison.baseline_play import use_kept_play
from sim.studies.common.comparison.changes import Comparison
from sim.studies.common.comparison.coverage import unexercised_edits
from sim.studies.common.comparison.metrics import (
    read_tolerance,
)
from sim.studies.common.comparison.suite import duels_at_other_levels, refuse_too_many_fights, suite_of
from sim.studies.common.comparison.targets import goals_of
from sim.studies.common.metadata import build_notes, command_line, describe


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
    if (
        game.is_starter
        and not is_named
        and against is None
        and (own := Path(default_baseline_file(game).name)).exists()
    ):
        raise InputError(
            f"{own}: there is no game.toml, or workbook such as game.xlsx, beside it. Name your game with --game FILE. "
            f"To hold the starter game against it, add --against {own}."
        )
    file = default_baseline_file(game) if against is None else Path(against).expanduser()
    goals, limit = goals_of(game), read_tolerance(tolerance)
    stored = read_baseline(file) if against is not None or file.exists() else None
    if not (stored or goals):
        raise InputError(f"{game.file}: it has no baseline and no [targets] to check. Run 'sim baseline' first.")
    before = replace(stored.as_game(file), absolute_file=game.absolute_file) if stored else game
    seed = stored.seed if stored and seed is None else seed
    options = RunOptions.read(fights, None, seed, workers, cluster, _agents_of(stored, file) if stored else None)
    refuse_too_many_fights(options)
    renamed, renames = follow_renames(before, game)
    old, new, edits = GameVersion(renamed), GameVersion(game), differences(renamed, game)
    then, now = (dict.fromkeys(suite_of(each, stored.levels) if stored else []) for each in (renamed, game))
    scenarios, gone = [each for each in now if each in then], [each for each in then if each not in now]
    scenarios += duels_at_other_levels(old, new, stored.levels) if stored and edits else []

    with options.runner("check", before, game, scenarios, limit, fights is None) as runner:
        comparison = Comparison(ResultStore(runner, options), old, new)
        as_stored = GameVersion(before) if renames else old
        drift, unplayed = _drift(comparison.store, as_stored, stored) if stored else ([], [])
        adapt(comparison.store, old, [new], scenarios)
        looks = looks_for(limit, options.agents) if fights is None else [options.fights]
        checker = Checker(comparison, scenarios, goals, limit, looks)
        checker.run()
    tables = tables_of([*map(gone_row, gone), *checker.change_rows()], checker.target_rows(), drift)
    tables["edits"] = changes.edits(renames, edits)
    unexercised = [] if gone else unexercised_edits(comparison, scenarios, edits)
    verdicts = {row["verdict"] for name in ("changes", "targets") for row in tables[name].rows}
    verdict = FAIL if FAIL in verdicts else INCONCLUSIVE if INCONCLUSIVE in verdicts or not verdicts else PASS
    words = ["check", *([] if against is None else ["--against", str(against)])]
    words += [] if tolerance is None else ["--tolerance", f"{limit * 100:.10g}%"]
    typed = replace(options, agents=USUAL_AGENTS, fights=limits.FIGHTS if fights is None else options.fights)
    title = f"Balance check: {verdict}" + f", with {plural(len(unexercised), 'edit')} not exercised" * bool(unexercised)
    meta = describe(game, title, words, typed, verdict=verdict, tolerance=limit, unexercised=unexercised)
    meta |= checker.meter.effort
    meta["notes"] += checker.meter.notes(new, {goal: checker.counts[goal] for goal in goals})
    judged = dict.fromkeys((goal.build, goal.level) for goal in goals if goal.build)
    meta["notes"] += build_notes((sheet_of(game, *each) for each in judged), ("unspent",))
    meta |= {
        "engine_moved": bool(drift),
        "findings": findings(tables, goals, verdict, limit, unexercised)
        + (baseline_findings(tables, stored) if stored else []),
    }
    if unplayed:
        meta["findings"].append(
            f"The baseline has no play that this version can use for {plural(len(unplayed), 'scenario')}, as after an "
            "upgrade, so its own figures may be out of date. This does not count in the verdict, as both versions of "
            "the game start from the same play."
        )
    if stored and (drift or unplayed or any(row["verdict"] != PASS for row in tables["changes"].rows)):
        meta["findings"].append(f"To accept the game as it is now: {_accepting(game, stored, file)}")
    if added := [each.name for each in now if each not in then]:
        meta["notes"].append(f"Not in the baseline, and so not checked: {some_of(added, 5)}.")
    if not stored:
        meta["notes"].append(f"There is no {file}, so only the targets were checked. 'sim baseline' stores one.")
    return Result(meta, tables, PRESENTATION).save(out)


def _agents_of(stored: Baseline, file: Path) -> tuple[str, str]:
    try:
        return read_agents(stored.agents)
    except InputError as error:
        raise InputError(f"{file}: agents: {str(error).removeprefix('--agent ')}") from None


def _drift(store: ResultStore, version: GameVersion, stored: Baseline) -> tuple[list[Row], list[Scenario]]:
    """Plays the baseline's own fights again. Any figure that differs was moved by a new version of the simulator.

    Also returns the scenarios that cannot be played again, since the baseline lacks their play.
    """
    seed, store.seed = store.seed, stored.seed
    suite = suite_of(version.game, stored.levels)
    use_kept_play(store, version, suite, stored)
    unplayed = [each for each in suite if store.play_of(version, each) is None and store.needs_play(version, each)]
    results = baseline_figures(store, version, [each for each in suite if each not in unplayed], stored.fights, 0.25)
    store.seed = seed
    rows = [
        {"scenario": name, "metric": metric, "stored": value, "now": results[name][metric]}
        for name, figures in stored.results.items()
        for metric, value in figures.items()
        if metric in results.get(name, ()) and abs(results[name][metric] - value) > 1.5e-4
    ]
    return sorted(rows, key=lambda row: (row["metric"] != "win_rate", -abs(row["now"] - row["stored"]))), unplayed


def _accepting(game: Game, stored: Baseline, file: Path) -> str:
    """The command that stores a new baseline in the same way as the old."""
    words = ["baseline", *["--levels", ",".join(map(str, stored.levels))] * bool(stored.levels)]
    words += ["--fights", str(stored.fights)] * (stored.fights != BASELINE_FIGHTS)
    words += ["--seed", str(stored.seed)] * (stored.seed != SEED)
    words += ["--agent", ",".join(stored.agents)] * (stored.agents != USUAL_AGENTS)
    out = [] if file == default_baseline_file(game) and not game.is_starter else ["--out", str(file)]
    return f"{command_line(game, words)} {shell_line(*out)}".strip()
