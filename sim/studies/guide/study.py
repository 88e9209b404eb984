"""Makes an encounter guide: points for each monster, a factor for their number, and budgets for each party."""

from collections.abc import Mapping
from dataclasses import asdict, replace
from typing import Any

from sim.common.spelling import spelled
from sim.common.wording import listed
from sim.errors import InputError, suggest
from sim.execution.executors import Cluster
from sim.game import limits
from sim.game.characters import Sheet, sheet_of
from sim.game.game import Game
from sim.game.lineups import Names, read_distance, split_members, split_names
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.game.members import read_member
from sim.game.player_options import player_builds
from sim.result import Result
from sim.simulation.option_values import read_effort, whole
from sim.simulation.run_options import RunOptions, are_slow
from sim.studies.common.ablation.experiment import Experiment
from sim.studies.common.ablation.opponents import evenly_spaced, named_foe
from sim.studies.common.levels import Levels, every_level, planned_levels, read_levels
from sim.studies.common.metadata import describe
from sim.studies.guide import PRESENTATION, accuracy, tables
from sim.studies.guide.encounters import Encounters
from sim.studies.guide.fitting import fit, hold_out
from sim.studies.guide.model import WIN_RATES, Cell, Model
from sim.studies.guide.practice import allow_for_practice
from sim.studies.guide.proposals import listing_of, propose

SIZES, MOST_SIZE, MOST_MONSTERS, MOST_CELLS = (3, 4, 5), 16, 500, 200
_MOST_BUILDS = 16


def guide(
    game: GameLike = None,
    party: Names | None = None,
    *,
    difficulty: str | None = None,
    levels: Levels = None,
    sizes: Levels = None,
    foes: Names | None = None,
    distance: float | None = None,
    effort: float | str | None = None,
    seed: int | str | None = None,
    workers: int | str | None = None,
    cluster: Cluster = None,
    agent: Names | None = None,
    set: Mapping[str, Any] | None = None,
    patch: Patches = None,
    out: Location | None = None,
) -> Result:
    """The encounter table for a rulebook, for typical parties or for one `party`, with how accurate it is."""
    game = load(game, set, patch)
    members = [] if party is None else split_members(game, party)
    sheets, monsters, band = _party_of(game, members), _monsters_of(game, foes), _read_difficulty(difficulty, members)
    cells, scale = _cells_of(game, sheets, levels, sizes), read_effort(effort)
    options, feet = RunOptions.read(limits.FIGHTS, None, seed, workers, cluster, agent), read_distance(distance)
    if are_slow(options.agents):
        raise InputError("--agent search: a guide plays too many fights for it. Try one encounter with sim fight.")

    with options.runner("guide", game, members, band, cells, foes, feet, scale) as runner:
        experiment, builds = Experiment(runner, options, feet), evenly_spaced(player_builds(game), _MOST_BUILDS)
        encounters = Encounters(experiment, game, monsters, cells, builds, sheets)
        model = Model([each.value("health") for each in monsters], cells, list(map(encounters.party_health, cells)))
        fitted = fit(encounters, model, scale)
        gain = allow_for_practice(encounters, model, scale)
        tested = hold_out(encounters, model, scale)
        proposals, proposed = propose(encounters, model, members, band, scale) if band else ([], "")

    rule, rated = model.rule(), tables.monster_rows(encounters, model, fitted)
    tests = accuracy.rows_of(encounters, model, tested) if tested else []
    measured = accuracy.Accuracy.of(tests) if tests else None
    untested = "There are too few monsters to make new encounters from, so the guide is untested."
    findings = [proposed, tables.example_of(rated, rule), measured or untested, gain, *tables.misfit_findings(rated)]
    given = {"difficulty": band, "levels": levels, "sizes": sizes, "foes": foes, "distance": distance, "effort": effort}
    words = ["guide", *filter(None, [",".join(members)])]
    words += [word for key, value in given.items() if value is not None for word in (f"--{key}", _as_typed(value))]
    meta = describe(
        game,
        f"An encounter guide for {listed(members) if members else 'typical parties'}",
        words,
        options,
        fights=experiment.fights,
        activations=experiment.activations,
        seconds=runner.seconds,
        distance=feet,
        accuracy=measured and asdict(measured),
        practice_gain=gain and asdict(gain),
        findings=[str(each) for each in findings if each],
    )
    meta["warnings"] += tables.warnings_of(encounters, fitted)
    meta["notes"].append(
        f"The party starts rested, on open ground, {feet:g} ft from the monsters. Nobody is surprised."
    )
    contents = tables.tables_of(rated, rule, tests)
    if not band:
        return Result(meta, contents, PRESENTATION).save(out)
    listing = listing_of(proposals, members, feet)
    contents["proposals"], meta["toml"] = tables.proposal_table(proposals, band), listing.text
    return Result(
        meta, contents, replace(PRESENTATION, first_tables=("proposals",)), listing if proposals else None
    ).save(out)


def _as_typed(value: Any) -> str:
    return str(value) if isinstance(value, str | int | float) else ",".join(map(str, value))


def _party_of(game: Game, members: list[str]) -> list[Sheet]:
    found = [read_member(game, text, str(game.file)) for text in members]
    if sum(count for _, _, count in found) > MOST_SIZE:
        raise InputError(f"guide: the party is past the limit of {MOST_SIZE} members. Name fewer.")
    if not (members or player_builds(game)):
        raise InputError(f"{game.file}: every character is an npc. Name a party: sim guide NAME,NAME")
    sheets = {(name, level): sheet_of(game, name, level) for name, level, _ in found}
    return [sheets[name, level] for name, level, count in found for _ in range(count)]


def _monsters_of(game: Game, foes: Names | None) -> list[Sheet]:
    names = (
        [name for name, each in game.data.characters.items() if each.npc] if foes is None else split_members(game, foes)
    )
    if not 1 <= len(names) <= MOST_MONSTERS:
        fix = "Mark monsters with npc = true, or name them, as in --foes goblin,ogre."
        raise InputError(f"{game.file}: a guide rates 1 to {MOST_MONSTERS} monsters, not {len(names)}. {fix}")
    return [named_foe(game, text, read_member(game, text, "--foes")[1]) for text in dict.fromkeys(names)]


def _cells_of(game: Game, party: list[Sheet], levels: Levels, sizes: Levels) -> list[Cell]:
    if party and (levels is not None or sizes is not None):
        raise InputError(
            "guide: a PARTY has its own level and size. Leave out --levels and --sizes, and write knight@4."
        )
    if party:
        return [(round(sum(each.level for each in party) / len(party)), len(party))]
    counts = (
        SIZES
        if sizes is None
        else sorted({whole("sizes", text, 1, MOST_SIZE) for text in split_names(_as_typed(sizes))})
    )
    cells = [
        (level, size) for level in read_levels(levels) or every_level(game, planned_levels(game)) for size in counts
    ]
    if not 1 <= len(cells) <= MOST_CELLS:
        raise InputError(
            f"guide: levels times sizes must be 1 to {MOST_CELLS}, not {len(cells):,}. Change --levels or --sizes."
        )
    return cells


def _read_difficulty(difficulty: str | None, party: list[str]) -> str | None:
    if difficulty is None:
        return None
    if (band := spelled(difficulty, WIN_RATES)) not in WIN_RATES:
        raise InputError(f"--difficulty {difficulty}: there is no such difficulty. {suggest(difficulty, WIN_RATES)}")
    if not party:
        raise InputError(
            f"--difficulty: this is for one party. Name it, as in: sim guide knight@4,mage@4 --difficulty {band}"
        )
    return band
