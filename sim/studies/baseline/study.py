"""`sim baseline`: stores the game and its results, for `sim check` to compare later edits with."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from sim.common.wording import plural
from sim.errors import InputError
from sim.execution.executors import Cluster
from sim.game.editing.destinations import check_destination
from sim.game.lineups import Names
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.game.versions.baselines import Baseline, default_baseline_file, refuse_to_replace, write_baseline
from sim.result import Column, Result, Table
from sim.simulation.result_store import ResultStore
from sim.simulation.run_options import RunOptions
from sim.simulation.scenarios import GameVersion
from sim.studies.baseline import PRESENTATION
from sim.studies.common.comparison.baseline_figures import BASELINE_FIGHTS, baseline_figures
from sim.studies.common.comparison.baseline_play import kept_play
from sim.studies.common.comparison.metrics import estimate_of
from sim.studies.common.comparison.suite import choose_scenarios, refuse_too_many_fights
from sim.studies.common.estimates import BOUNDS
from sim.studies.common.levels import Levels, level_notes, planned_levels, read_levels
from sim.studies.common.metadata import describe
from sim.version import __version__


def baseline(
    game: GameLike = None,
    *,
    levels: Levels = None,
    fights: int | str | None = None,
    seed: int | str | None = None,
    workers: int | str | None = None,
    cluster: Cluster = None,
    agent: Names | None = None,
    set: Mapping[str, Any] | None = None,
    patch: Patches = None,
    out: Location | None = None,
) -> Result:
    """Store the game and its suite's results in `out`: by default baseline.json, beside the game."""
    game = load(game, set, patch)
    if out is None and game.is_starter:
        raise InputError(
            "baseline: the starter game is not yours to change. Copy it with 'sim init DIR', or give --out FILE.json."
        )
    file = default_baseline_file(game) if out is None else Path(out).expanduser()
    if file.suffix.lower() != ".json":
        raise InputError(f"--out {file}: a baseline is a JSON file. End the name with .json.")
    check_destination(file, for_baseline=True)
    refuse_to_replace(file)
    steps = read_levels(levels) or planned_levels(game)
    scenarios, words = choose_scenarios(game, None, None, None, None, levels)
    options = RunOptions.read(fights, None, seed, workers, cluster, agent, usual_fights=BASELINE_FIGHTS)
    refuse_too_many_fights(options)
    with options.runner("baseline", game, scenarios) as runner:
        store, version = ResultStore(runner, options), GameVersion(game)
        results = baseline_figures(store, version, scenarios, options.fights, 1.0)
    stored = Baseline(
        written_by=__version__,
        seed=options.seed,
        agents=options.agents,
        levels=steps,
        fights=options.fights,
        results=results,
        play=kept_play(store, version, scenarios),
        game=game.tree,
    )
    write_baseline(file, stored)

    rows = [
        {
            "scenario": scenario.name,
            **results[scenario.name],
            **dict(zip(BOUNDS, estimate_of(store.results_of(version, scenario), "win_rate").bounds, strict=True)),
        }
        for scenario in scenarios
    ]
    meta = describe(game, "Baseline", ["baseline", *words, *([] if out is None else ["--out", str(out)])], options)
    meta |= {
        **store.effort,
        "file": str(file),
    }
    meta["findings"] = [
        f"Stored the game and {plural(len(scenarios), 'scenario')} in {file}. 'sim check' now holds edits against it."
    ]
    meta["notes"] += level_notes(game, steps)
    if game.overrides:
        meta["notes"].append(
            "It holds the game with these overrides, so a check of the files alone will show them undone."
        )
    columns = Column("scenario", "Scenario"), Column("win_rate", "The party wins, or gets through", "rate", BOUNDS)
    only = [row for row, scenario in zip(rows, scenarios, strict=True) if not scenario.matchup]
    return Result(meta, {"results": Table.of("All but the duels", rows, *columns, only=only)}, PRESENTATION)
