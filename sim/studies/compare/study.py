"""`sim compare`: plays two versions of a game on the same luck, and says what changed."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np

from sim.common.shell import shell_line
from sim.common.wording import some_of
from sim.engine.state.codes import Outcome
from sim.errors import InputError
from sim.execution.executors import Cluster
from sim.execution.precision import FEWEST
from sim.game import limits
from sim.game.game import Game
from sim.game.lineups import Names
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.game.versions.differences import differences, other_version
from sim.game.versions.renames import follow_renames
from sim.result import Column, Result, Row, Table
from sim.simulation.adapting import adapt
from sim.simulation.result_store import ResultStore
from sim.simulation.run_options import RunOptions, affordable
from sim.simulation.scenarios import GameVersion, Scenario
from sim.stats.policies import grown
from sim.studies.common.comparison import changes
from sim.studies.common.comparison.changes import Comparison
from sim.studies.common.comparison.coverage import unexercised_edits
from sim.studies.common.comparison.metrics import read_tolerance
from sim.studies.common.comparison.suite import (
    choose_scenarios,
    duels_at_other_levels,
    refuse_too_many_fights,
    words_of,
)
from sim.studies.common.estimates import precision_notes
from sim.studies.common.levels import Levels, planned_levels
from sim.studies.common.metadata import command_line, describe
from sim.studies.compare import PRESENTATION

PRECISION = 0.01
_FEW_SCENARIOS = 20  # up to this many are all played, even those that the edits cannot reach
_FIRST_OF_MANY = 400


def compare(
    game: GameLike = None,
    *subjects: Any,
    party: Names | None = None,
    foes: Names | None = None,
    against: Game | Location | None = None,
    levels: Levels = None,
    distance: float | None = None,
    surprised: str | None = None,
    tolerance: str | float | None = None,
    fights: int | str | None = None,
    precision: str | float | None = None,
    seed: int | str | None = None,
    workers: int | str | None = None,
    cluster: Cluster = None,
    agent: Names | None = None,
    set: Mapping[str, Any] | None = None,
    patch: Patches = None,
    out: Location | None = None,
) -> Result:
    """Play two versions of a game on the same luck: `compare(before, after, party, foes)`.

    Without `after`, that is the game with `set` and `patch`, and before is `against` or else the game without them.
    Without a scenario it plays the game's suite.
    """
    base, names = load(game), list(subjects)
    second = names.pop(0) if names and _is_a_game(base, names[0]) else None
    if len(names) > 2 or (second is not None and against is not None):
        raise InputError("compare: give two versions of the game, then a party and foes, an encounter, or nothing.")
    if second is None and against is None and not (set or patch):
        raise InputError(
            "compare: there is nothing to compare. Give a tweak with --set or --patch, or a version with --against."
        )
    party, foes = names[0] if names else party, names[1] if names[1:] else foes
    after = load(base if second is None else second, set, patch)
    before = base if against is None else other_version(against, base)
    scenarios, words = choose_scenarios(after, party, foes, distance, surprised, levels)
    limit = read_tolerance(tolerance)
    options = RunOptions.read(
        fights, PRECISION if fights is None and precision is None else precision, seed, workers, cluster, agent
    )
    refuse_too_many_fights(options)

    renamed, renames = follow_renames(before, after)
    old, new, edits = GameVersion(renamed), GameVersion(after), differences(renamed, after)
    scenarios, missing = shared_scenarios(old, scenarios)
    if party is None and levels is None and edits:
        scenarios += duels_at_other_levels(old, new, planned_levels(after))

    with options.runner("compare", before, after, scenarios) as runner:
        comparison = Comparison(ResultStore(runner, options, _block_size(options)), old, new)
        adapt(comparison.store, old, [new], scenarios)
        _play(comparison, scenarios, options)
    tables = changes.judged_tables(comparison, scenarios, limit) | {"edits": changes.edits(renames, edits)}
    source = _words_for(before, after, against)
    replayable = _replayable(GameVersion(before), old, scenarios) if renames else scenarios
    tables["examples"] = _flipped_fight(comparison, replayable, tables["changes"].rows, source)
    unexercised = unexercised_edits(comparison, scenarios, edits)
    words += source + ([] if tolerance is None else ["--tolerance", f"{limit * 100:.10g}%"])
    meta = describe(
        after,
        "What the tweak changes",
        ["compare", *words],
        options,
        **comparison.store.effort,
        before_digest=before.digest,
        tolerance=limit,
        unexercised=unexercised,
        findings=changes.findings(tables, scenarios, limit, unexercised),
    )
    if before.overrides:
        meta["reproduce"] = None  # no one command has overrides on both sides
    wins = {each.name: comparison.change(each, "win_rate") for each in scenarios if comparison.touches(each)}
    meta["notes"] += precision_notes(options.precision, wins)
    if missing:
        meta["notes"].append(f"Left out, as the earlier version cannot play them: {some_of(missing, 5)}.")
    return Result(meta, tables, PRESENTATION).save(out)


def _is_a_game(game: Game, subject: object) -> bool:
    if isinstance(subject, str):
        is_a_name = any(
            subject in getattr(game.data, section)
            for section in ("encounters", "characters", "challenges", "adventures")
        )
        return not is_a_name and Path(subject).expanduser().exists()
    return subject is None or isinstance(subject, Game | PathLike)


def _block_size(options: RunOptions) -> int:
    """The fights in a block. An interval needs at least twenty blocks, and a few thousand are plenty."""
    if options.precision is not None and options.fights >= FEWEST:
        return max(1, affordable(_FIRST_OF_MANY, options.agents) // 20) * (1 if options.precision >= 0.003 else 10)
    return max(1, min(options.fights // 20, 50), options.fights // 2_000)


def shared_scenarios(before: GameVersion, scenarios: Sequence[Scenario]) -> tuple[list[Scenario], list[str]]:
    """The scenarios that the earlier version can play too, and the names of the others."""
    if not (shared := [scenario for scenario in scenarios if before.can_play(scenario)]):
        before.fingerprint(scenarios[0])  # raises the reason
    return shared, [scenario.name for scenario in scenarios if not before.can_play(scenario)]


def _replayable(as_stored: GameVersion, renamed: GameVersion, scenarios: Sequence[Scenario]) -> list[Scenario]:
    """`sim replay` reads the earlier version under its own names, so it cannot repeat a fight that a rename is in."""
    return [
        scenario
        for scenario in scenarios
        if as_stored.can_play(scenario) and as_stored.fingerprint(scenario) == renamed.fingerprint(scenario)
    ]


def _play(comparison: Comparison, scenarios: Sequence[Scenario], options: RunOptions) -> None:
    """With a precision, a scenario goes on until its win rate is known that well, or as well as fights can tell."""
    few, most = len(scenarios) <= _FEW_SCENARIOS, min(options.fights, limits.PAIRED_FIGHTS)
    first = (
        most if options.precision is None else min(most, affordable(FEWEST if few else _FIRST_OF_MANY, options.agents))
    )
    counts = {scenario: first for scenario in scenarios if few or comparison.touches(scenario)}
    until = 1.0 if options.precision is None else 0.3
    while counts:
        comparison.fill(counts, until)
        until, played, counts = (3 + until) / 4, counts, {}
        for scenario, count in played.items():
            growth = comparison.change(scenario, "win_rate").growth(options.precision or math.inf)
            if growth > 1 and count < most and comparison.touches(scenario):
                block = comparison.store.block
                counts[scenario] = min(most, math.ceil(grown(count, growth) / block) * block)


def _words_for(before: Game, after: Game, against: Game | Location | None) -> list[str]:
    if isinstance(against, str | PathLike):
        return ["--against", str(against)]
    return [] if before.file == after.file else ["--against", str(before.file)]


def _flipped_fight(comparison: Comparison, scenarios: Sequence[Scenario], rows: list[Row], source: list[str]) -> Table:
    """Finds a fight whose outcome changed, in the scenario whose win rate moved most, and in the same direction."""
    by_name, store, found = {scenario.name: scenario for scenario in scenarios}, comparison.store, []
    moved = sorted(
        (row for row in rows if row["metric"] == "win_rate" and row["fights"] and row["scenario"] in by_name),
        key=lambda row: -abs(row["delta"]),
    )
    for row in moved[:5]:
        scenario = by_name[row["scenario"]]
        old, new = (
            store.results_of(each, scenario).results[: row["fights"]] for each in (comparison.before, comparison.after)
        )
        turned = (new["outcome"] == Outcome.WIN).astype(int) - (old["outcome"] == Outcome.WIN)
        places = np.flatnonzero(turned == (-1 if row["delta"] < 0 else 1))
        for place in sorted(places[:50].tolist(), key=lambda place: int(old["rounds"][place] + new["rounds"][place]))[
            :3
        ]:
            found = [_example(comparison, scenario, name, place + 1, source) for name in ("before", "after")]
            if found[0]["outcome"] != found[1]["outcome"]:
                columns = (
                    Column("version", "Version"),
                    Column("outcome", "Outcome"),
                    Column("command", "Command", "command"),
                )
                return Table.of("A fight that went the other way", found, *columns)
    return Table.of(
        "A fight that went the other way",
        [],
        Column("version", ""),
        Column("outcome", ""),
        Column("command", "", "command"),
    )


def _example(comparison: Comparison, scenario: Scenario, side: str, number: int, source: list[str]) -> Row:
    """The fight's outcome, and the command that replays it."""
    version: GameVersion = getattr(comparison, side)
    options = replace(comparison.store.options, seed=comparison.store.seed_of(scenario), precision=None)
    outcome = Outcome(comparison.store.results_of(version, scenario).results["outcome"][number - 1]).name.lower()
    if scenario.kind == "fight":
        named = [*version.lineup(scenario).arguments]
    else:
        outcome, named = "success" if outcome == "win" else "failure", words_of(scenario)
    play = comparison.store.play_of(version, scenario)
    words = ["replay", *named, "--fight", str(number), *(["--play", play.digest] if play else [])]
    if side == "before" and source and not (version.game.file.suffix == ".toml" and version.game.file.is_file()):
        plain = replace(comparison.after.game, settings={}, patches=[])
        command = f"{command_line(plain, words, options)} {shell_line(*source)}"
    else:
        command = command_line(version.game, words, options)
    return {"scenario": scenario.name, "fight": number, "version": side, "outcome": outcome, "command": command}
