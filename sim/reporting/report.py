"""All of it, as pages to read and share."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup

from sim.errors import InputError
from sim.files import NOTEBOOKS, write_whole
from sim.game import limits
from sim.game.baselines import usual_place
from sim.game.lineups import Names
from sim.game.loading import GameLike, Location, Patches, load
from sim.output.pages import GENERATOR, page
from sim.output.views import provenance
from sim.reporting.execution import execute_all
from sim.reporting.notebook import FINDINGS_TYPE, Brief
from sim.result import Column, Result, Table
from sim.runs.crews import Cluster
from sim.runs.engine import engine
from sim.runs.journal import Journal
from sim.runs.plan import make_plan
from sim.runs.runner import address_of
from sim.studies.matrix import FIGHTS, Levels, planned_levels, player_builds, read_levels
from sim.studies.meta import describe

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
    out: Location = "reports",
) -> Result:
    """Run the notebooks on the game, and write a page for each into the folder `out`. The first is index.html."""
    untweaked = load(game)
    game = load(untweaked, set, patch)
    if not (player_builds(game) or game.data.encounters):
        raise InputError(f"{game.file}: there is nothing to report on. Add an encounter, or a build that is no npc.")
    steps = read_levels(levels) or planned_levels(game)
    cells = len(steps) * len(player_builds(game)) ** 2 // 2 + len(game.data.encounters) + 1
    usual = max(1, min(FIGHTS // 1000, _BUDGET // cells // 1000)) * 1000
    plan = make_plan(usual, fights, precision, seed, workers, cluster, agent)
    notebooks = sorted(NOTEBOOKS.glob("[0-9]*.ipynb"))
    names = ["index", *(notebook.stem.partition("_")[2] for notebook in notebooks[1:])]
    files = [Path(out).expanduser() / f"{name}.html" for name in names]
    for file in files:
        _refuse_to_overwrite(file)

    words = ["report", *(["--levels", ",".join(map(str, steps))] if steps else [])]
    result = Result(describe(game, "Report", words, replace(plan, fights=limits.FIGHTS) if fights is None else plan))
    options: dict[str, Any] = {
        "fights": plan.fights,
        "precision": plan.precision,
        "seed": plan.seed,
        "workers": plan.workers,
    }
    options |= {"cluster": address_of(cluster), "agent": plan.agents}
    brief = Brief(game, steps, result.meta["reproduce"], options, fights is not None)
    brief.untweaked = untweaked if set or patch else None
    # A page also shows where things came from, and what has changed since the baseline.
    sources = [file.read_bytes() for file in (*notebooks, usual_place(game)) if file.is_file()]
    with Journal(("report", game, untweaked, game.notes, brief.command, plan.fights, sources)) as journal:
        journal.read()
        if cluster is None:
            engine()  # compiled here, once for all the notebooks
        done = execute_all(dict(zip(files, notebooks, strict=True)), brief, journal)
    rows = []
    for file, executed in done.items():
        title = executed.metadata["title"]
        links = {each.metadata["title"]: None if other == file else other.name for other, each in done.items()}
        about = result if executed.metadata["plays_fights"] else Result(describe(game, title, words))
        subtitle = f"{provenance(about).removeprefix('Game: ')}, game digest {game.digest}"
        write_whole(file, page(game.name, title, subtitle, _body(executed, result), links).encode())
        rows.append({"page": title, "file": str(file)})
    result.contents["pages"] = Table.of("Pages written", rows, Column("page", "Page"), Column("file", "Open this"))
    return result


def _refuse_to_overwrite(file: Path) -> None:
    if file.parent.exists() and not file.parent.is_dir():
        raise InputError(f"{file.parent}: this is a file, and the pages need a folder. Choose another with --out.")
    if file.exists() and not (file.is_file() and GENERATOR.encode() in file.read_bytes()):
        raise InputError(f"{file}: sim did not write this, and will not replace it. Move it, or use --out DIR.")


def _body(notebook: Any, result: Result) -> Markup:
    """The notebook's prose and outputs, without its code. Its findings and notes go into `result` too."""
    blocks = []
    for cell in notebook.cells:
        if cell.cell_type == "markdown":
            blocks.append(MarkdownIt().render(cell.source))
        for output in cell.get("outputs", ()):
            blocks.append(output.get("data", {}).get("text/html", ""))
            for key, sentences in output.get("data", {}).get(FINDINGS_TYPE, {}).items():
                result.meta[key] = list(dict.fromkeys(result.meta[key] + sentences))
    return Markup("\n".join(blocks))
