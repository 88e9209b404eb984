"""`sim report`: runs the notebooks on a game, and writes a page for each."""

from collections.abc import Mapping
from dataclasses import replace
from itertools import chain
from pathlib import Path
from typing import Any

from sim.common.files import real_path, write_whole
from sim.errors import InputError
from sim.execution.checkpoints import Checkpoint
from sim.execution.executors import Cluster
from sim.execution.runner import address_of
from sim.game import limits
from sim.game.editing.destinations import check_destination
from sim.game.lineups import Names
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.game.player_options import player_builds
from sim.game.versions.baselines import default_baseline_file
from sim.output.pages import GENERATOR, page
from sim.output.text_tables import provenance
from sim.reporting import PRESENTATION
from sim.reporting.learning_first import learn_first
from sim.reporting.notebook import ReportSettings
from sim.reporting.notebook_files import OVERVIEW, notebooks_for
from sim.reporting.notebook_runner import execute_all
from sim.reporting.overview import Overview
from sim.reporting.rendering import render
from sim.result import Column, Result, Table
from sim.simulation.fights.entry_point import engine
from sim.simulation.run_options import RunOptions
from sim.studies.common.levels import Levels, level_notes, planned_levels, read_levels
from sim.studies.common.metadata import describe, unsettled_warnings
from sim.studies.matrix.study import FIGHTS

_BUDGET = 250_000  # fights, shared among the matchups and encounters


def report(
    game: GameLike = None,
    *,
    levels: Levels = None,
    fights: int | str | None = None,
    precision: str | float | None = None,
    seed: int | str | None = None,
    workers: int | str | None = None,
    cluster: Cluster = None,
    agent: Names | None = None,
    set: Mapping[str, Any] | None = None,
    patch: Patches = None,
    notebooks: Location | None = None,
    out: Location = "reports",
) -> Result:
    """Run the notebooks on the game, and write a page for each into the folder `out`, with index.html as an overview.

    `notebooks` names the designer's own, as a file or a folder. They are Python, and so run only when named.
    """
    untweaked = load(game)
    game = load(untweaked, set, patch)
    if not (player_builds(game) or game.data.encounters):
        raise InputError(f"{game.file}: there is nothing to report on. Add an encounter, or a build that is no npc.")
    levels_played = read_levels(levels) or planned_levels(game)
    cells = len(levels_played) * len(player_builds(game)) ** 2 // 2 + len(game.data.encounters) + 1
    usual = max(1, min(FIGHTS // 1000, _BUDGET // cells // 1000)) * 1000
    run = RunOptions.read(fights, precision, seed, workers, cluster, agent, usual_fights=usual)
    selected, folder = notebooks_for(notebooks), Path(out).expanduser()
    for name in (OVERVIEW, *(notebook.page for notebook in selected)):
        _refuse_to_overwrite(folder / name)

    words = ["report", *(["--levels", ",".join(map(str, levels_played))] if levels_played else [])]
    words += [] if notebooks is None else ["--notebooks", str(notebooks)]
    result = Result(describe(game, "Report", words, replace(run, fights=limits.FIGHTS) if fights is None else run))
    result.meta["notes"] += level_notes(game, levels_played)
    options = run.keywords | {"cluster": address_of(cluster)}
    settings = ReportSettings(game, levels_played, result.meta["reproduce"], options, fights is not None)
    settings.untweaked = untweaked if set or patch else None
    # The pages also depend on the notebooks and on the baseline, so an edit to either must not resume old work.
    sources = [
        file.read_bytes() for file in (*(each.file for each in selected), default_baseline_file(game)) if file.is_file()
    ]
    with Checkpoint(("report", game, untweaked, game.notes, settings.command, run.fights, sources)) as checkpoint:
        checkpoint.read()
        if cluster is None:
            engine()  # compiled here, once for all the notebooks
        learn_first(settings, run)
        pages = [render(executed) for executed in execute_all(selected, settings, checkpoint)]
        overview = Overview(selected, pages)
        problems = overview.problems(game, run)
    result.meta |= {"play": run.plays.digests, "warnings": unsettled_warnings(run.plays.unsettled)}
    for key in ("findings", "notes", "warnings"):
        result.meta[key] = list(dict.fromkeys(chain(result.meta[key], *(getattr(each, key) for each in pages))))
    state = [f"{fact['label']}: {fact['value']} ({fact['detail']})." for fact in overview.facts]
    result.meta["findings"][:0], result.contents["problems"] = state, problems
    titles = {OVERVIEW: "Overview"} | {notebook.page: notebook.title for notebook in selected}
    bodies = [overview.body(result, game), *(each.body for each in pages)]
    plays = [True, *(notebook.content.metadata.get("plays_fights") for notebook in selected)]
    for (name, title), body, plays_fights in zip(titles.items(), bodies, plays, strict=True):
        about = result if plays_fights else Result(describe(game, title, words))
        subtitle = f"{provenance(about, game_label='')}, game digest {game.digest}"
        links = [(label, None if other == name else other) for other, label in titles.items()]
        write_whole(
            folder / name, page(game.name, title, subtitle, body, links, "overview" * (name == OVERVIEW)).encode()
        )
    rows = [{"page": title, "file": str(folder / name)} for name, title in titles.items()]
    written = Table.of("Pages written", rows, Column("page", "Page"), Column("file", "Open this"))
    return replace(result, contents={"pages": written, "problems": problems}, presentation=PRESENTATION)


def _refuse_to_overwrite(file: Path) -> None:
    if file.parent.exists() and not file.parent.is_dir():
        raise InputError(f"{file.parent}: this is a file, and the pages need a folder. Choose another with --out.")
    check_destination(file)
    if (target := real_path(file)).exists() and not (target.is_file() and GENERATOR.encode() in target.read_bytes()):
        raise InputError(f"{file}: sim did not write this, and will not replace it. Move it, or use --out DIR.")
