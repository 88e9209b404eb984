"""`sim rulings`: plays each alternative to each assumption about the rules, to find those that matter."""

from collections.abc import Mapping, Sequence
from typing import Any

from sim.common.wording import some_of
from sim.errors import InputError
from sim.execution.executors import Cluster
from sim.game.editing.toml_text import as_toml
from sim.game.game import Game
from sim.game.lineups import Names
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.result import Column, Result, Row, Table
from sim.simulation.result_store import ResultStore
from sim.simulation.run_options import RunOptions
from sim.studies.common.comparison.metrics import MetricChange
from sim.studies.common.comparison.series import Series, fights_per_scenario, series_of
from sim.studies.common.comparison.suite import choose_scenarios, refuse_too_many_fights
from sim.studies.common.estimates import BOUNDS, LIMITED, limit_notes, points_in
from sim.studies.common.levels import Levels, planned_levels
from sim.studies.common.metadata import describe
from sim.studies.rulings import PRESENTATION
from sim.studies.rulings.alternatives import Alternative, alternatives_of, assumptions_of, untested_row
from sim.studies.rulings.playing import play_alternatives
from sim.studies.rulings.verdicts import INCONCLUSIVE, MATTERS, NOT_EXERCISED, NOT_TESTED, VERDICTS, judged

_BUDGET, _FEWEST, _MOST = 4_000, 200, 4_000  # fights for one alternative, and the bounds on each series' share


def rulings(
    game: GameLike = None,
    party: Names | None = None,
    foes: Names | None = None,
    *,
    levels: Levels = None,
    distance: float | None = None,
    surprised: str | None = None,
    fights: int | str | None = None,
    seed: int | str | None = None,
    workers: int | str | None = None,
    cluster: Cluster = None,
    agent: Names | None = None,
    set: Mapping[str, Any] | None = None,
    patch: Patches = None,
    out: Location | None = None,
) -> Result:
    """Play a scenario, or else the game's suite, under each alternative to each assumption.

    The suite's duels are at its middle level alone, unless `levels` names others.
    """
    game = load(game, set, patch)
    if party is None and levels is None:
        levels = middle_of(planned_levels(game))
    scenarios, words = choose_scenarios(game, party, foes, distance, surprised, levels)
    series = series_of(scenarios)
    options = RunOptions.read(
        fights,
        None,
        seed,
        workers,
        cluster,
        agent,
        usual_fights=max(_FEWEST, min(_MOST, _BUDGET // len(series) // 50 * 50)),
    )
    refuse_too_many_fights(options)
    alternatives, untested = alternatives_of(game)

    with options.runner("rulings", game, scenarios) as runner:
        store, shift_rows = ResultStore(runner, options), []
        outcomes = play_alternatives(game, store, series, fights_per_scenario(scenarios, options.fights), alternatives)
    for other, metric_changes in outcomes:
        if isinstance(metric_changes, InputError):
            problem = str(metric_changes).splitlines()[0].replace("--set: ", "")
            untested.append(untested_row(game, other.name, f"{as_toml(other.value)} cannot be played: {problem}"))
        else:
            shift_rows += [_shift_row(other, one, change) for one, change in metric_changes.items()]
    rows = [row for row in judged(game, outcomes) if row]
    rows.sort(key=lambda row: (VERDICTS.index(row["verdict"]), -row["typical"], -abs(row["delta"])))
    meta = describe(game, "Which assumptions matter", ["rulings", *words], options, findings=_findings(rows, untested))
    meta |= store.effort
    return Result(meta, _tables(game, rows, shift_rows, untested, len(series) > 1), PRESENTATION).save(out)


def middle_of(levels: Sequence[int]) -> list[int] | None:
    return [levels[len(levels) // 2]] if levels else None


def _shift_row(other: Alternative, series: Series, change: MetricChange) -> Row:
    row = {"assumption": other.name, "alternative": other.value, "scenario": series.name, "before": change.before}
    row |= {"after": change.after, "delta": change.delta} | dict(zip(BOUNDS, change.bounds(), strict=True))
    return row | {"fights": change.pairs}


def _tables(game: Game, rows: list[Row], shift_rows: list[Row], untested: list[Row], several: bool) -> dict[str, Table]:
    names = Column("assumption", "Assumption"), Column("alternative", "If it were")
    columns = [
        Column("usual", "Typical", "figure"),
        Column("scenario", "Most in"),
        Column("count", "Overturns", "figure"),
    ] * several
    columns += [Column("delta", "Points (95% interval)", "points", BOUNDS), Column("verdict", "Verdict")]
    played = [
        row | {"usual": f"{row['typical'] * 100:.0f}", "count": len(row["overturned"]) or None}
        for row in rows
        if row["scenario"]
    ]
    verdicts = {row["assumption"]: row["verdict"] for row in reversed(rows)}
    every = [
        {"assumption": name, "ruling": entry.ruling, "path": entry.path, "verdict": verdicts.get(name, NOT_TESTED)}
        for name, entry in assumptions_of(game).items()
    ]
    why = Column("ruling", "Ruling"), Column("why", "Why not")
    return {
        "rulings": Table.of("Alternatives, by how far they move win rates", rows, *names, *columns, only=played),
        "shifts": Table.of("Each shift", shift_rows, *names, Column("scenario", "Scenario"), columns[-2], only=[]),
        "assumptions": Table.of("Every assumption", every, names[0], why[0], columns[-1], only=[]),
        "untested": Table.of("Not tested", untested, names[0], *why, only=[]),
    }


def _findings(rows: list[Row], untested: list[Row]) -> list[str]:
    first: dict[str, Row] = {}
    for row in rows:
        first.setdefault(row["assumption"], row)
    matter, found = [row for row in first.values() if row["verdict"] == MATTERS], []
    for row in matter[:3]:
        text = f"The assumption '{row['assumption']}' matters: with {row['path']} = {as_toml(row['alternative'])}, "
        text += f"{row['scenario']} moves by {points_in(row)}."
        crossed = some_of(row["overturned"], 3) if row["overturned"] else None
        found.append(text + (f" It takes {crossed} into or out of the range that is wanted." if crossed else ""))
    if matter[3:]:
        found.append(f"These matter too: {some_of([row['assumption'] for row in matter[3:]], 12)}.")
    if not matter:
        found.append("No alternative ruling clearly moves a win rate by more than 5 points.")
    unsure = {name: row[LIMITED] for name, row in first.items() if row["verdict"] == INCONCLUSIVE}
    if too_few := [name for name, is_limited in unsure.items() if not is_limited]:
        found.append(f"Too few fights to tell, so try more --fights: {some_of(too_few, 20)}.")
    found += limit_notes([name for name, is_limited in unsure.items() if is_limited])
    if idle := [name for name, row in first.items() if row["verdict"] == NOT_EXERCISED]:
        found.append(f"No alternative changed any fight that was played, for {some_of(idle, 20)}.")
    if untested:
        names = list(dict.fromkeys(row["assumption"] for row in untested))
        found.append(f"Could not be tested, or not in full: {some_of(names, 25)}. The table 'untested' says why.")
    return found
