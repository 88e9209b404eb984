"""`sim sweep`: plays each setting of one value or two, to show how the results move with them."""

import math
from collections.abc import Mapping
from itertools import product
from typing import Any

from sim.common.wording import rough_percent, some_of
from sim.errors import InputError
from sim.execution.executors import Cluster
from sim.execution.precision import FEWEST
from sim.game import limits
from sim.game.editing.parameters import Parameter, Vary, read_parameters, vary_words
from sim.game.game import Game
from sim.game.lineups import Names
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.result import Column, Result, Row, Table
from sim.simulation.adapting import adapt
from sim.simulation.result_store import ResultStore
from sim.simulation.run_options import RunOptions
from sim.simulation.scenarios import GameVersion, Scenario
from sim.stats.intervals import Z, z_for
from sim.stats.policies import grown
from sim.studies.common.comparison.metrics import estimate_of, metric_words
from sim.studies.common.comparison.series import Series, series_of
from sim.studies.common.comparison.suite import choose_scenarios, refuse_too_many_fights
from sim.studies.common.estimates import BOUNDS, named, points_in, precision_notes
from sim.studies.common.levels import Levels
from sim.studies.common.metadata import describe
from sim.studies.sweep import PRESENTATION
from sim.studies.sweep.breakpoints import Point, breakpoints, curves_of, reversal_notes
from sim.studies.sweep.ranges import Range, RangedVersion, filled, read_ranges, with_ranges

MOST_POINTS = 2_500
_BUDGET = 300_000  # fights, shared among the settings and series


def sweep(
    game: GameLike = None,
    party: Names | None = None,
    foes: Names | None = None,
    *,
    vary: Vary = (),
    levels: Levels = None,
    distance: float | None = None,
    surprised: str | None = None,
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
    """Play a scenario, or else the suite, at each setting of one value or two: `vary="skills.push.stamina=3..9"`.

    A range in a side, such as "hexer@1..10" or "goblin:2..8", counts as one of the two.
    """
    game, ranges = load(game, set, patch), read_ranges(party, foes)
    values = read_parameters(game, vary, 2, 12) if vary or not ranges else []
    if len(parameters := [*ranges.values(), *values]) > 2:
        raise InputError("sweep: it varies one thing or two, and a range of levels or counts is one. Leave one out.")
    if ranges and party is not None:
        if foes is None:
            raise InputError("sweep: a range of levels or counts needs two sides, as in: hexer@1..10 knight@1..10.")
        lowest = {key: key[1] for key in ranges}
        sides = filled(party, lowest), foes and filled(foes, lowest)
        (first,), words = choose_scenarios(game, *sides, distance, surprised, levels)
        scenario, typed = with_ranges(first, party, foes)
        scenarios, words = [scenario], typed + words[len(typed) :]
    else:
        scenarios, words = choose_scenarios(game, party, foes, distance, surprised, levels)
    grid, series = list(product(*(range(len(parameter.settings)) for parameter in parameters))), series_of(scenarios)
    if len(grid) > MOST_POINTS:
        raise InputError(
            f"--vary: {len(grid):,} settings are past the limit of {MOST_POINTS:,}. Use steps, as in 10..90:10."
        )
    usual = max(400, min(10_000, _BUDGET // len(grid) // len(series) // 100 * 100))
    options = RunOptions.read(fights, precision, seed, workers, cluster, agent, usual_fights=usual)
    refuse_too_many_fights(options)
    versions, refused = _versions(game, ranges, values, grid, scenarios)

    with options.runner("sweep", game, scenarios, [parameter.words for parameter in parameters]) as runner:
        store = ResultStore(runner, options)
        _learn(store, game, versions, len(ranges), scenarios)
        _play(store, list(versions.values()), scenarios)
    rows = [_row(store, parameters, point, version, one) for one in series for point, version in versions.items()]
    ends = {one: _ends(store, versions, one, len(series)) for one in series}
    series.sort(key=lambda one: (not ends[one][0], -ends[one][1]))
    curves = [curve for one in series for curve in curves_of(store, parameters, versions, one, len(series))]
    jumps = sorted((row for curve in curves for row in breakpoints(curve)), key=lambda row: -abs(row["delta"]))
    moved = [one for one in series if not _is_flat(store, list(versions.values()), one)]
    meta = describe(
        game,
        f"A sweep of {' and '.join(parameter.path for parameter in parameters)}",
        ["sweep", *words, *vary_words(values)],
        options,
        **store.effort,
        paths=[parameter.path for parameter in parameters],
        current=[parameter.current for parameter in parameters],
        settings=[parameter.settings for parameter in parameters],
        ranked=[one.name for one in moved or series],
        findings=_findings(parameters, rows, moved, jumps, any(clear for clear, _ in ends.values())),
    )
    measures = {metric_words("win_rate", scenario.kind) for one in series for scenario, _ in one.scenarios}
    meta["measure"] = " or ".join(sorted(measures, reverse=True))
    widest = {
        one.name: max((one.level(store, version) for version in versions.values()), key=lambda each: each.half_width)
        for one in (series if options.precision else ())
    }
    of_values = [curve for curve in curves if curve and curve[0].row["path"] in [each.path for each in values]]
    meta["notes"] += reversal_notes(of_values) + precision_notes(options.precision, widest)
    meta["notes"] += (
        [f"{len(refused)} of {len(grid)} settings were left out. The first: {refused[0]}"] if refused else []
    )
    return Result(
        meta, _tables(parameters, rows, jumps, meta["ranked"][: 3 if len(parameters) == 1 else 1]), PRESENTATION
    ).save(out)


def _learn(
    store: ResultStore, game: Game, versions: dict[Point, GameVersion], ranges: int, scenarios: list[Scenario]
) -> None:
    """Each level or count has the play that `sim fight` would give it. The values' settings adapt from that."""
    groups: dict[Point, list[GameVersion]] = {}
    for point, version in versions.items():
        groups.setdefault(point[:ranges], []).append(version)
    firsts = []
    for own, *_ in groups.values():
        now = RangedVersion(game, own.numbers) if isinstance(own, RangedVersion) else GameVersion(game)
        firsts.append(now if all(map(now.can_play, scenarios)) else own)
    if ranges:  # duels are quicker to learn together
        store.learner.stored_plays(game, [first.lesson(scenarios[0], store.options.agents) for first in firsts])
    for first, group in zip(firsts, groups.values(), strict=True):
        adapt(store, first, group, scenarios)


def _play(store: ResultStore, versions: list[GameVersion], scenarios: list[Scenario]) -> None:
    """Every setting of a series gets the same fights. With a precision, that is as many as its vaguest one needs."""
    precision, series = store.options.precision, series_of(scenarios)
    most = min(store.options.fights, limits.PAIRED_FIGHTS)
    enough = min(most, math.ceil((Z / 2 / precision) ** 2)) if precision else most  # for the dice alone, at any rate

    def needed(one: Series, fights: int) -> int:
        if all(store.results_of(each, scenario).policies == 1 for each in versions for scenario, _ in one.scenarios):
            return enough
        return min(most, grown(fights, max(one.level(store, each).growth(precision or 1) for each in versions)))

    wanted, batch = dict.fromkeys(series, min(enough, FEWEST) if precision else most), max(1, 16 // len(scenarios))
    while wanted:
        start, end = store.runner.done, max(0.9 * min(1, min(wanted.values()) / enough), precision is None)
        counts = [pair for one, fights in wanted.items() for pair in one.shares(fights).items()]
        for first in range(0, len(versions), batch):
            some = versions[first : first + batch]
            until = start + (end - start) * (first + len(some)) / len(versions)
            store.fill(((version, *pair) for version in some for pair in counts), until)
            for version in some:
                version.release()
        wanted = {one: more for one, fights in wanted.items() if precision and (more := needed(one, fights)) > fights}


def _versions(
    game: Game,
    ranges: dict[Range, Parameter],
    parameters: list[Parameter],
    grid: list[Point],
    scenarios: list[Scenario],
) -> tuple[dict[Point, GameVersion], list[str]]:
    """The game at each setting, and the errors of the settings that make it illegal."""
    versions, refused = {}, []
    for point in grid:
        numbers = {key: ranges[key].settings[place] for key, place in zip(ranges, point, strict=False)}
        places = zip(parameters, point[len(ranges) :], strict=True)
        try:
            edited = load(game, {parameter.path: parameter.settings[place] for parameter, place in places})
            version = RangedVersion(edited, numbers) if ranges else GameVersion(edited)
            for scenario in scenarios:
                version.fingerprint(scenario)
            versions[point] = version
        except InputError as error:
            refused.append(str(error).replace("--set:", "--vary:"))
    if not versions:
        raise InputError(refused[0])
    return versions, refused


def _row(store: ResultStore, parameters: list[Parameter], point: Point, version: GameVersion, series: Series) -> Row:
    row: Row = {"scenario": series.name, "kind": series.kind}
    row |= {parameter.path: parameter.settings[place] for parameter, place in zip(parameters, point, strict=True)}
    row |= named("rate", series.level(store, version))
    played = store.results_of(version, series.scenarios[0][0])
    for metric in ("rounds", "any_death", "health_lost"):
        found = estimate_of(played, metric).figure if series.kind == "scenario" else (None,) * 3
        row |= named(metric, [None if each is None or math.isinf(each) else each for each in found])
    return row


def _ends(store: ResultStore, versions: dict[Point, GameVersion], series: Series, others: int) -> tuple[bool, float]:
    """Whether the series' lowest and highest rates clearly differ, and by how much.

    It allows for picking them from many.
    """
    ordered = sorted(versions.values(), key=lambda version: series.level(store, version).value)
    change = series.change(store, ordered[0], ordered[-1])
    z = z_for(0.05 / others / max(2, len(ordered) * (len(ordered) - 1)))
    return change.centre > change.margin(z), change.delta


def _is_flat(store: ResultStore, versions: list[GameVersion], series: Series) -> bool:
    all_played = (
        [store.results_of(version, scenario).results for version in versions] for scenario, _ in series.scenarios
    )
    return all((each == first).all() for first, *others in all_played for each in others)


def _tables(parameters: list[Parameter], rows: list[Row], jumps: list[Row], shown: list[str]) -> dict[str, Table]:
    where, only = Column("scenario", "Scenario"), [row for name in shown for row in rows if row["scenario"] == name]
    columns = [Column(parameter.path, parameter.path, "figure") for parameter in parameters] + [
        Column("rate", "Wins (95% interval)", "rate", BOUNDS)
    ]
    columns += [Column("rounds", "Rounds", "number"), Column("health_lost", "Health lost", "estimate")]
    steps = [Column("path", "Value"), Column("from", "From", "figure"), Column("to", "To", "figure")]
    steps += [Column("where", "With")] * (len(parameters) > 1) + [Column("delta", "Points", "points", BOUNDS)]
    title = "Each setting" + (", for what moves most" if len(only) < len(rows) else "")
    return {
        "points": Table.of(title, rows, where, *columns, only=only),
        "breakpoints": Table.of("Breakpoints", jumps, where, *steps, only=jumps[:12]),
    }


def _at(parameters: list[Parameter], row: Row) -> str:
    """A rate and its setting in words. Two values are named by the last parts of their paths, if those differ."""
    ends = [parameter.path.rpartition(".")[2] for parameter in parameters]
    names = (
        ends
        if ends[0] != ends[-1] and not any(map(str.isdecimal, ends))
        else [parameter.path for parameter in parameters]
    )
    settings = [
        f"{name} " * (len(parameters) > 1 or "." not in parameter.path) + str(row[parameter.path])
        for name, parameter in zip(names, parameters, strict=True)
    ]
    return f"{rough_percent(row['rate'])} at {' and '.join(settings)}"


def _findings(
    parameters: list[Parameter], rows: list[Row], moved: list[Series], jumps: list[Row], is_clear: bool
) -> list[str]:
    if not moved:
        return ["No fight went differently at any setting, so these fights do not exercise it."]
    own = [row for row in rows if row["scenario"] == moved[0].name]
    least, most = (pick(own, key=lambda row: row["rate"]) for pick in (min, max))
    words = metric_words("win_rate", moved[0].scenarios[0][0].kind)
    subject = f"the score of {moved[0].name}" if moved[0].kind == "build" else f"the party's {words} in {moved[0].name}"
    if not is_clear:
        span = rough_percent(least["rate"]), rough_percent(most["rate"])
        stays = f"stays at {span[0]}" if span[0] == span[1] else f"stays within {span[0]} to {span[1]}"
        found = [f"No setting clearly changes {subject}, which {stays}."]
    else:
        lead = "What moves most is" if len(moved) > 1 else "Over these settings,"
        span = _at(parameters, least), _at(parameters, most)
        found = [f"{lead} {subject}{':' if len(moved) > 1 else ' runs'} from {span[0]} to {span[1]}."]
        if least["rate"] < 0.5 < most["rate"]:
            found.append(
                f"It is nearest to even with {_at(parameters, min(own, key=lambda row: abs(row['rate'] - 0.5)))}."
            )
    for row in jumps[:1]:
        where = f", with {row['where']}" if row["where"] else ""
        size = points_in(row)
        found.append(
            f"There is a breakpoint in {row['path']} between {row['from']} and {row['to']}{where}: "
            f"{row['scenario']} moves by {size}."
        )
    steps = [f"{row['from']} to {row['to']}" for row in jumps if row["path"] == jumps[0]["path"]]
    if others := list(dict.fromkeys(steps))[1:]:
        found.append(f"It has others, from {some_of(others, 4)}.")
    return found
