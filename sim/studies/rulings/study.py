"""`sim rulings`: plays each alternative to each assumption about the rules, to find those that matter."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from sim.common.wording import some_of
from sim.errors import InputError
from sim.execution.executors import Cluster
from sim.game.editing.parameters import current_value
from sim.game.editing.toml_text import as_toml
from sim.game.game import Game
from sim.game.lineups import Names
from sim.game.loading.loader import GameLike, Location, Patches, core_game, load
from sim.game.loading.overrides import plain
from sim.game.schema.definition import Assumption
from sim.game.versions.differences import as_written
from sim.result import Column, Result, Row, Table
from sim.simulation.result_store import ResultStore
from sim.simulation.run_options import RunOptions
from sim.simulation.scenarios import GameVersion, Scenario
from sim.stats.intervals import z_for
from sim.stats.paired import with_typical_spread
from sim.studies.common.comparison.metrics import MetricChange
from sim.studies.common.comparison.series import Series, fights_per_scenario, series_of
from sim.studies.common.comparison.suite import choose_scenarios, refuse_too_many_fights
from sim.studies.common.comparison.targets import Goal, goals_of
from sim.studies.common.estimates import BOUNDS, FAIR_SCORES, LIMITED, limit_notes, points_in
from sim.studies.common.levels import Levels, planned_levels
from sim.studies.common.mechanics import Mechanics
from sim.studies.common.metadata import describe
from sim.studies.rulings import PRESENTATION

MATTERS, SLIGHT, INCONCLUSIVE, NOT_EXERCISED = "matters", "slight", "inconclusive", "not exercised"
NOT_TESTED = "not tested"
_VERDICTS = (MATTERS, INCONCLUSIVE, SLIGHT, NOT_EXERCISED)
_BUDGET, _FEWEST, _MOST = 4_000, 200, 4_000  # fights for one alternative, and the bounds on each series' share
_PRACTICE = 0.25  # of what one edit gets, since there are dozens of alternatives
_FIRST_LOOK = 60  # fights, or a quarter of them if more. With no difference in 60, a shift is within 5 points.
_MUCH = 0.05


@dataclass(frozen=True)
class Alternative:
    name: str
    path: str
    value: Any


Changes = dict[Series, MetricChange]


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
    alternatives, untested = _alternatives(game)

    with options.runner("rulings", game, scenarios) as runner:
        store, rows, shift_rows = ResultStore(runner, options), [], []
        outcomes = _play_alternatives(game, store, series, fights_per_scenario(scenarios, options.fights), alternatives)
    # The largest of many shifts looks larger than it is, so the bounds hold for every alternative and series at once.
    every = [change for _, changes in outcomes if isinstance(changes, dict) for change in changes.values()]
    z, cautious = z_for(0.025 / max(1, sum(change.error > 0 for change in every))), iter(with_typical_spread(every))
    for other, metric_changes in outcomes:
        if isinstance(metric_changes, InputError):
            problem = str(metric_changes).splitlines()[0].replace("--set: ", "")
            untested.append(_untested(game, other.name, f"{as_toml(other.value)} cannot be played: {problem}"))
        else:
            rows.append(_row(game, other, {one: next(cautious) for one in metric_changes}, z))
            shift_rows += [_shift_row(other, one, change) for one, change in metric_changes.items()]
    rows.sort(key=lambda row: (_VERDICTS.index(row["verdict"]), -row["typical"], -abs(row["delta"])))
    meta = describe(game, "Which assumptions matter", ["rulings", *words], options, findings=_findings(rows, untested))
    meta |= store.effort
    return Result(meta, _tables(game, rows, shift_rows, untested, len(series) > 1), PRESENTATION).save(out)


def middle_of(levels: Sequence[int]) -> list[int] | None:
    return [levels[len(levels) // 2]] if levels else None


def _assumptions(game: Game) -> dict[str, Assumption]:
    mechanics = Mechanics(game)
    return {name: entry for name, entry in game.data.assumptions.items() if mechanics.bears_on_game(name)}


def _untested(game: Game, name: str, why: str) -> Row:
    return {"assumption": name, "ruling": game.data.assumptions[name].ruling, "why": why}


def _alternatives(game: Game) -> tuple[list[Alternative], list[Row]]:
    """The alternatives to play, and the assumptions that have none.

    If the game has left a core ruling, that is one too.
    """
    found, untested = [], []
    core = core_game()
    for name, entry in _assumptions(game).items():
        if not entry.path:
            untested.append(_untested(game, name, "it is built into the engine"))
            continue
        # A game without the core rulebook has left none of its rulings, except those that it keeps as assumptions.
        has_a_usual = game.data.core or entry == core.data.assumptions.get(name)
        now, usual = current_value(game, entry.path), current_value(core, entry.path) if has_a_usual else None
        values = {repr(as_written(value)): value for value in [*entry.alternatives, usual] if value is not None}
        others = [value for value in values.values() if plain(as_written(value)) != plain(now)]
        found += [Alternative(name, entry.path, plain(value)) for value in others]
        untested += [] if others else [_untested(game, name, "it has no alternative")]
    return found, untested


def _play_alternatives(
    game: Game, store: ResultStore, series: list[Series], counts: dict[Scenario, int], alternatives: list[Alternative]
) -> list[tuple[Alternative, Changes | InputError]]:
    """Plays each alternative. The next ones are packed meanwhile, since packing can use only one core."""
    usual, found = GameVersion(game), list[tuple[Alternative, Changes | InputError]]()
    known, fights = (
        {scenario: usual.fingerprint(scenario) for scenario in counts},
        [scenario for scenario in counts if scenario.kind == "fight"],
    )

    def prepared(other: Alternative) -> GameVersion:
        version = GameVersion(load(game, {other.path: other.value}))
        changed = [scenario for scenario in fights if version.fingerprint(scenario) != known[scenario]]
        for scenario in changed if store.runner.is_local else ():
            version.packed(scenario, store.options.agents)
        return version

    store.fill(((usual, *pair) for pair in counts.items()), 1 / (len(alternatives) + 1))
    for place, (other, ready) in enumerate(zip(alternatives, store.runner.ahead(prepared, alternatives), strict=True)):
        try:
            version, until = ready(), (place + 2) / (len(alternatives) + 1)
            # An adventure is slow, and adds little to what the fights say about a ruling on fights.
            in_fights = any(version.fingerprint(scenario) != known[scenario] for scenario in fights)
            chosen = [one for one in series if not (in_fights and one.scenarios[0][0].kind == "adventure")]
            found.append((other, _play(store, usual, version, chosen, counts, until)))
        except InputError as error:
            found.append((other, error))
    return found


def _play(
    store: ResultStore,
    usual: GameVersion,
    other: GameVersion,
    series: list[Series],
    counts: dict[Scenario, int],
    until: float,
) -> Changes:
    """Adapts to, and plays in full, only the series in which an early fight goes differently under the usual play.

    Returns nothing if there is none.
    """
    scenarios = list(dict.fromkeys(scenario for one in series for scenario, _ in one.scenarios))
    store.use_stored_play(usual, scenarios)
    store.lend_play(usual, [other], scenarios)
    first_look: dict[Scenario, int] = {}
    for one in series:
        least = math.ceil(_FIRST_LOOK / len(one.scenarios))
        first_look |= {
            scenario: min(counts[scenario], max(least, counts[scenario] // 4)) for scenario, _ in one.scenarios
        }
    store.fill(((other, *pair) for pair in first_look.items()), store.runner.done)
    differing = {
        scenario
        for scenario, count in first_look.items()
        if (
            store.results_of(usual, scenario).results[:count] != store.results_of(other, scenario).results[:count]
        ).any()
    }
    moved = [one for one in series if any(scenario in differing for scenario, _ in one.scenarios)]
    wanted = list(dict.fromkeys(scenario for one in moved for scenario, _ in one.scenarios))
    store.adapt(usual, [other], wanted, _PRACTICE)
    store.fill(((each, scenario, counts[scenario]) for each in (usual, other) for scenario in wanted), until)
    other.release()
    return {one: one.change(store, usual, other) for one in series} if moved else {}


def _band(goals: Sequence[Goal], series: Series) -> tuple[float, float] | None:
    """The range that the designer wants this figure to be in, if any."""
    own = (goal for goal in goals if (goal.metric, goal.scenario.name) == (series.metric, series.name))
    return next(((goal.least, goal.most) for goal in own), FAIR_SCORES if series.kind == "build" else None)


def _row(game: Game, other: Alternative, metric_changes: Mapping[Series, MetricChange], z: float) -> Row:
    row: Row = {
        "assumption": other.name,
        "path": other.path,
        "now": current_value(game, other.path),
        "alternative": other.value,
    }
    row |= {
        "typical": 0.0,
        "scenario": None,
        "delta": 0.0,
        "low": None,
        "high": None,
        "overturned": [],
        "verdict": NOT_EXERCISED,
        LIMITED: False,
    }
    if not metric_changes:
        return row
    clear = {one: change for one, change in metric_changes.items() if change.least(z) > 0}
    series, largest = max(
        (clear or metric_changes).items(), key=lambda pair: (abs(pair[1].delta), pair[1].error > 0, pair[1].pairs)
    )
    goals = goals_of(game)
    for one, change in clear.items():
        if (band := _band(goals, one)) and (band[0] <= change.before <= band[1]) != (
            band[0] <= change.after <= band[1]
        ):
            row["overturned"].append(one.name)
    maybe_large = [change for change in metric_changes.values() if max(map(abs, change.bounds())) > _MUCH]
    small = not maybe_large
    verdict = SLIGHT if small else MATTERS if clear and abs(largest.delta) > _MUCH else INCONCLUSIVE
    low, high = largest.bounds() if small else largest.bounds(z)
    typical = math.sqrt(max(0.0, fmean(change.delta**2 - change.error**2 for change in metric_changes.values())))
    return row | {
        "typical": typical,
        "scenario": series.name,
        "delta": largest.delta,
        "low": low,
        "high": high,
        "verdict": verdict,
        LIMITED: all(change.spread.is_limiting for change in maybe_large or [largest]),
    }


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
        for name, entry in _assumptions(game).items()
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
