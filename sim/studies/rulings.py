"""Which assumptions matter?"""

import math
import time
from collections.abc import Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from statistics import fmean
from typing import Any

from sim.errors import InputError
from sim.game.dials import current_value
from sim.game.game import Game
from sim.game.lineups import Names
from sim.game.loading import GameLike, Location, Patches, core_game, load
from sim.game.versions import as_written
from sim.result import Column, Result, Row, Table
from sim.runs.ledger import Case, Edition, Ledger
from sim.runs.plan import make_plan
from sim.studies.fight_tables import BOUNDS
from sim.studies.goals import goals_of
from sim.studies.matrix import Levels
from sim.studies.meta import as_toml, describe
from sim.studies.rating_tables import FAIR
from sim.studies.series import Series, series_of, shares_of
from sim.studies.shifts import Shift, z_for
from sim.studies.suite import check_count, choose_cases
from sim.wording import plural, points_with_bounds, some_of

MATTERS, SLIGHT, INCONCLUSIVE, NOT_EXERCISED = "matters", "slight", "inconclusive", "not exercised"
_BUDGET = 10_000  # fights for one alternative, shared among the series
_GLANCE = 5  # an alternative that changes none of the first fifth of them is not played on
_MUCH = 0.05
_BLOCK = 500


@dataclass(frozen=True)
class Alternative:
    name: str
    path: str
    value: Any
    edition: Edition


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
    agent: Names | None = None,
    set: Mapping[str, Any] | None = None,
    patch: Patches = None,
    out: Location | None = None,
) -> Result:
    """Play a scenario, or else the game's suite, under each alternative to each assumption."""
    game = load(game, set, patch)
    cases, words = choose_cases(game, party, foes, distance, surprised, levels)
    series = series_of(cases)
    plan = make_plan(max(200, min(5_000, _BUDGET // len(series) // 50 * 50)), fights, None, seed, workers, agent)
    check_count(plan)
    alternatives, untested = _alternatives(game, cases)

    started, ledger, usual = time.perf_counter(), Ledger(plan, _BLOCK), Edition(game)
    counts, rows, moves = shares_of(cases, plan.fights), [], []
    with closing(ledger):
        ledger.fill(((usual, *pair) for pair in counts.items()), 0.02)
        for number, other in enumerate(alternatives, 1):
            try:
                played = _play(ledger, usual, other.edition, counts, number / len(alternatives))
            except InputError as error:
                untested.append(_untested(game, other.name, f"{as_toml(other.value)} fails in a fight: {error}"))
                continue
            shifts = {one: one.shift(ledger, usual, other.edition) for one in series} if played else {}
            rows.append(_row(game, other, shifts))
            moves += [_move(other, one, shift) for one, shift in shifts.items()]
    rows.sort(
        key=lambda row: (
            row["verdict"] != MATTERS,
            row["verdict"] == NOT_EXERCISED,
            -row["typical"],
            -abs(row["delta"]),
        )
    )
    meta = describe(game, "Which assumptions matter", ["rulings", *words], plan, findings=_findings(rows, untested))
    meta |= {"fights": ledger.fights, "activations": ledger.activations, "seconds": time.perf_counter() - started}
    return Result(meta, _tables(rows, moves, untested, len(series) > 1)).save(out)


def _untested(game: Game, name: str, why: str) -> Row:
    return {"assumption": name, "ruling": game.data.assumptions[name].ruling, "why": why}


def _alternatives(game: Game, cases: Sequence[Case]) -> tuple[list[Alternative], list[Row]]:
    """Where the game has left the core ruling, that is an alternative too."""
    found, untested = [], []
    core = core_game()
    for name, entry in game.data.assumptions.items():
        if not entry.path or not entry.alternatives:
            untested.append(
                _untested(game, name, "it is built into the engine" if not entry.path else "it has no alternative")
            )
            continue
        now = current_value(game, entry.path)
        values = {
            repr(as_written(value)): value
            for value in [*entry.alternatives, current_value(core, entry.path)]
            if value is not None
        }
        for value in (value for value in values.values() if as_written(value) != now):
            try:
                edition = Edition(load(game, {entry.path: value}))
                for case in cases:
                    edition.lineup(case)
                found.append(Alternative(name, entry.path, value, edition))
            except InputError as error:
                untested.append(
                    _untested(game, name, f"{as_toml(value)} makes the game illegal: {str(error).splitlines()[0]}")
                )
    return found, untested


def _play(ledger: Ledger, usual: Edition, other: Edition, counts: dict[Case, int], until: float) -> bool:
    """Whether any fight went differently."""
    glance = {case: min(count, max(20, count // _GLANCE)) for case, count in counts.items()}
    ledger.fill(((other, *pair) for pair in glance.items()), ledger.done)
    pairs = (
        (ledger.record(usual, case).results[:count], ledger.record(other, case).results[:count])
        for case, count in glance.items()
    )
    differs = any((old != new).any() for old, new in pairs)
    ledger.fill(((other, *pair) for pair in counts.items() if differs), until)
    other.release()
    return differs


def _band(game: Game, series: Series) -> tuple[float, float] | None:
    """Where the designer wants it to be."""
    if series.kind == "build":
        return FAIR
    goals = (
        goal for goal in goals_of(game) if (goal.case.party, goal.metric) == (series.cases[0][0].party, "win_rate")
    )
    return next(((goal.least, goal.most) for goal in goals), None)


def _row(game: Game, other: Alternative, shifts: Mapping[Series, Shift]) -> Row:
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
    }
    if not shifts:
        return row
    # The largest of many shifts flatters itself, so its interval holds for all of them at once.
    z = z_for(0.025 / len(shifts))
    series, largest = max(shifts.items(), key=lambda pair: abs(pair[1].centre) - z * pair[1].error)
    low, high = largest.bounds(z)
    for one, shift in shifts.items():
        band, clear = _band(game, one), abs(shift.centre) - z * shift.error > 0
        if band and clear and (band[0] <= shift.before <= band[1]) != (band[0] <= shift.after <= band[1]):
            row["overturned"].append(one.name)
    small = all(max(map(abs, shift.bounds())) <= _MUCH for shift in shifts.values())
    verdict = SLIGHT if small else MATTERS if abs(largest.delta) > _MUCH and low * high > 0 else INCONCLUSIVE
    typical = math.sqrt(max(0.0, fmean(shift.delta**2 - shift.error**2 for shift in shifts.values())))
    return row | {
        "typical": typical,
        "scenario": series.name,
        "delta": largest.delta,
        "low": low,
        "high": high,
        "verdict": verdict,
    }


def _move(other: Alternative, series: Series, shift: Shift) -> Row:
    row = {"assumption": other.name, "alternative": other.value, "scenario": series.name, "before": shift.before}
    return row | {"after": shift.after, "delta": shift.delta} | dict(zip(BOUNDS, shift.bounds(), strict=True))


def _tables(rows: list[Row], moves: list[Row], untested: list[Row], several: bool) -> dict[str, Table]:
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
    why = Column("ruling", "Ruling"), Column("why", "Why not")
    return {
        "rulings": Table.of("Alternatives, by how far they move win rates", rows, *names, *columns, only=played),
        "shifts": Table.of("Each shift", moves, *names, Column("scenario", "Scenario"), columns[-2], only=[]),
        "untested": Table.of("Not tested", untested, names[0], *why, only=[]),
    }


def _findings(rows: list[Row], untested: list[Row]) -> list[str]:
    first: dict[str, Row] = {}
    for row in rows:
        first.setdefault(row["assumption"], row)
    matter, found = [row for row in first.values() if row["verdict"] == MATTERS], []
    for row in matter[:3]:
        text = f"The assumption '{row['assumption']}' matters: with {row['path']} = {as_toml(row['alternative'])}, "
        text += f"{row['scenario']} moves by {points_with_bounds(row['delta'], row['low'], row['high'])}."
        crossed = plural(len(row["overturned"]), "build or target").replace("build or targets", "builds or targets")
        found.append(text + (f" It takes {crossed} across the line of what is wanted." if row["overturned"] else ""))
    if matter[3:]:
        found.append(f"These matter too: {some_of([row['assumption'] for row in matter[3:]], 12)}.")
    if not matter:
        found.append("No alternative ruling clearly moves a win rate by more than 5 points.")
    if idle := [name for name, row in first.items() if row["verdict"] == NOT_EXERCISED]:
        found.append(f"No alternative changed any of these fights for {some_of(idle, 20)}.")
    if untested:
        names = list(dict.fromkeys(row["assumption"] for row in untested))
        found.append(f"Could not be tested, or not in full: {some_of(names, 25)}. The table 'untested' says why.")
    return found
