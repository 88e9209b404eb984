"""How does it move with this number?"""

import math
from collections.abc import Mapping
from itertools import product
from typing import Any

from sim.common.wording import rough_percent, some_of
from sim.errors import InputError
from sim.execution.executors import Cluster
from sim.game import limits
from sim.game.editing.parameters import Parameter, Vary, read_parameters
from sim.game.game import Game
from sim.game.lineups import Names
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.result import Column, Result, Row, Table
from sim.simulation.result_store import ResultStore
from sim.simulation.run_options import RunOptions
from sim.simulation.scenarios import GameVersion, Scenario
from sim.stats.intervals import Z, z_for
from sim.studies.common.comparison.metrics import mean_with_bounds, metric_words
from sim.studies.common.comparison.series import Series, series_of, shares_of
from sim.studies.common.comparison.suite import check_count, choose_scenarios
from sim.studies.common.figures import BOUNDS, named, points_in
from sim.studies.common.levels import Levels
from sim.studies.common.meta import describe
from sim.studies.sweep.breakpoints import Point, breakpoints, curves_of, reversal_notes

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
    """Play a scenario, or else the suite, at each setting of one value or two: `vary="skills.push.stamina=3..9"`."""
    game = load(game, set, patch)
    dials = read_parameters(game, vary, 2, 12)
    cases, words = choose_scenarios(game, party, foes, distance, surprised, levels)
    grid, series = list(product(*(range(len(dial.settings)) for dial in dials))), series_of(cases)
    if len(grid) > MOST_POINTS:
        raise InputError(
            f"--vary: {len(grid):,} settings are past the limit of {MOST_POINTS:,}. Use steps, as in 10..90:10."
        )
    usual = max(400, min(10_000, _BUDGET // len(grid) // len(series) // 100 * 100))
    plan = RunOptions.read(fights, precision, seed, workers, cluster, agent, usual_fights=usual)
    check_count(plan)
    each = (
        plan.fights
        if plan.precision is None
        else min(plan.fights, limits.PAIRED_FIGHTS, math.ceil((Z / 2 / plan.precision) ** 2))
    )
    editions, refused = _editions(game, dials, grid, cases)

    with plan.runner("sweep", game, cases, [dial.words for dial in dials]) as runner:
        ledger = ResultStore(runner, plan)
        counts, batch = shares_of(cases, each), max(1, 16 // len(cases))
        played = list(editions.values())
        for first in range(0, len(played), batch):
            some = played[first : first + batch]
            ledger.fill(
                ((edition, *pair) for edition in some for pair in counts.items()), (first + len(some)) / len(played)
            )
            for edition in some:
                edition.release()
    rows = [_row(ledger, dials, point, edition, one) for one in series for point, edition in editions.items()]
    ends = {one: _ends(ledger, editions, one, len(series)) for one in series}
    series.sort(key=lambda one: (not ends[one][0], -ends[one][1]))
    curves = [curve for one in series for curve in curves_of(ledger, dials, editions, one, len(series))]
    jumps = sorted((row for curve in curves for row in breakpoints(curve)), key=lambda row: -abs(row["delta"]))
    moved = [one for one in series if not _is_flat(ledger, list(editions.values()), one)]
    meta = describe(
        game,
        f"A sweep of {' and '.join(dial.path for dial in dials)}",
        ["sweep", *words, *(word for dial in dials for word in ("--vary", dial.words))],
        plan,
        **ledger.effort,
        paths=[dial.path for dial in dials],
        current=[dial.current for dial in dials],
        settings=[dial.settings for dial in dials],
        ranked=[one.name for one in moved or series],
        findings=_findings(dials, rows, moved, jumps, any(clear for clear, _ in ends.values())),
    )
    measures = {metric_words("win_rate", case.kind) for one in series for case, _ in one.cases}
    meta["measure"] = " or ".join(sorted(measures, reverse=True))
    meta["notes"] += reversal_notes(curves)
    meta["notes"] += (
        [f"{len(refused)} of {len(grid)} settings were left out. The first: {refused[0]}"] if refused else []
    )
    return Result(meta, _tables(dials, rows, jumps, meta["ranked"][: 3 if len(dials) == 1 else 1])).save(out)


def _editions(
    game: Game, dials: list[Parameter], grid: list[Point], cases: list[Scenario]
) -> tuple[dict[Point, GameVersion], list[str]]:
    """A setting that makes the game illegal is left out."""
    editions, refused = {}, []
    for point in grid:
        values = {dial.path: dial.settings[place] for dial, place in zip(dials, point, strict=True)}
        try:
            edition = GameVersion(load(game, values))
            for case in cases:
                edition.fingerprint(case)
            editions[point] = edition
        except InputError as error:
            refused.append(str(error).replace("--set:", "--vary:"))
    if not editions:
        raise InputError(refused[0])
    return editions, refused


def _row(ledger: ResultStore, dials: list[Parameter], point: Point, edition: GameVersion, series: Series) -> Row:
    row: Row = {"scenario": series.name, "kind": series.kind}
    row |= {dial.path: dial.settings[place] for dial, place in zip(dials, point, strict=True)}
    row |= named("rate", series.level(ledger, edition))
    record = ledger.record(edition, series.cases[0][0])
    for metric in ("rounds", "any_death", "health_lost"):
        found = mean_with_bounds(record, metric) if series.kind == "scenario" else (None,) * 3
        row |= named(metric, [None if each is None or math.isinf(each) else each for each in found])
    return row


def _ends(ledger: ResultStore, editions: dict[Point, GameVersion], series: Series, others: int) -> tuple[bool, float]:
    """Whether its lowest and highest rates clearly differ, allowing for their being picked from many, and how far."""
    ordered = sorted(editions.values(), key=lambda edition: series.level(ledger, edition)[0])
    shift = series.shift(ledger, ordered[0], ordered[-1])
    z = z_for(0.05 / others / max(2, len(ordered) * (len(ordered) - 1)))
    return shift.centre > z * shift.error, shift.delta


def _is_flat(ledger: ResultStore, editions: list[GameVersion], series: Series) -> bool:
    records = ([ledger.record(edition, case).results for edition in editions] for case, _ in series.cases)
    return all((each == first).all() for first, *others in records for each in others)


def _tables(dials: list[Parameter], rows: list[Row], jumps: list[Row], shown: list[str]) -> dict[str, Table]:
    scenario, only = Column("scenario", "Scenario"), [row for name in shown for row in rows if row["scenario"] == name]
    columns = [Column(dial.path, dial.path, "figure") for dial in dials] + [
        Column("rate", "Wins (95% interval)", "rate", BOUNDS)
    ]
    columns += [Column("rounds", "Rounds", "number"), Column("health_lost", "Health lost", "estimate")]
    steps = [Column("path", "Value"), Column("from", "From", "figure"), Column("to", "To", "figure")]
    steps += [Column("where", "With")] * (len(dials) > 1) + [Column("delta", "Points", "points", BOUNDS)]
    title = "Each setting" + (", for what moves most" if len(only) < len(rows) else "")
    return {
        "points": Table.of(title, rows, scenario, *columns, only=only),
        "breakpoints": Table.of("Breakpoints", jumps, scenario, *steps, only=jumps[:12]),
    }


def _at(dials: list[Parameter], row: Row) -> str:
    """Two values go by the ends of their paths, where those differ."""
    ends = [dial.path.rpartition(".")[2] for dial in dials]
    names = ends if ends[0] != ends[-1] and not any(map(str.isdecimal, ends)) else [dial.path for dial in dials]
    settings = [f"{name} " * (len(dials) > 1) + str(row[dial.path]) for name, dial in zip(names, dials, strict=True)]
    return f"{rough_percent(row['rate'])} at {' and '.join(settings)}"


def _findings(
    dials: list[Parameter], rows: list[Row], moved: list[Series], jumps: list[Row], is_clear: bool
) -> list[str]:
    if not moved:
        return ["No fight went differently at any setting, so these fights do not exercise it."]
    own = [row for row in rows if row["scenario"] == moved[0].name]
    least, most = (pick(own, key=lambda row: row["rate"]) for pick in (min, max))
    words = metric_words("win_rate", moved[0].cases[0][0].kind)
    subject = f"the score of {moved[0].name}" if moved[0].kind == "build" else f"the party's {words} in {moved[0].name}"
    if not is_clear:
        span = rough_percent(least["rate"]), rough_percent(most["rate"])
        stays = f"stays at {span[0]}" if span[0] == span[1] else f"stays within {span[0]} to {span[1]}"
        found = [f"No setting clearly changes {subject}, which {stays}."]
    else:
        lead = "What moves most is" if len(moved) > 1 else "Over these settings,"
        found = [
            f"{lead} {subject}{':' if len(moved) > 1 else ' runs'} from {_at(dials, least)} to {_at(dials, most)}."
        ]
        if least["rate"] < 0.5 < most["rate"]:
            found.append(f"It is nearest to even with {_at(dials, min(own, key=lambda row: abs(row['rate'] - 0.5)))}.")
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
