"""Duels every pair of builds at each level, and ranks the builds by their scores."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import combinations_with_replacement, product
from typing import Any

from sim.common.wording import listed, percent, rough_percent
from sim.engine.state.codes import Outcome
from sim.errors import InputError
from sim.execution.executors import Cluster
from sim.game.lineups import Names, line_up
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.result import Column, Result, Row, Table
from sim.simulation.fights.totals import Counts
from sim.simulation.play_lineups import play
from sim.simulation.run_options import RunOptions
from sim.stats.policies import ByPolicy, rate_of, rate_on_shared_dice
from sim.studies.common.estimates import BOUNDS, FAIR_SCORES, LIMITED, named, precision_notes, rate, rate_in
from sim.studies.common.fight_notes import notes_on, rest_notes
from sim.studies.common.levels import Levels, builds_named, read_levels
from sim.studies.common.metadata import command_line, describe
from sim.studies.matrix import PRESENTATION
from sim.studies.matrix.rating_tables import TWO_AGENTS, rate_builds, swing_findings
from sim.studies.matrix.ratings import Duels

FIGHTS = 10_000
MOST_MATCHUPS = 100_000
ONLY_DUELS = "A build that loses its duels may still be the best member of a party. To judge that, run sim parties."
Cell = tuple[int, str, str]  # a level, the party and the foes


def matrix(
    game: GameLike = None,
    *names: Names,
    levels: Levels = None,
    distance: float | None = None,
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
    """Duel each pair of builds at each level. By default: all but the npcs, at the levels they are written for."""
    game = load(game, set, patch)
    builds = builds_named(game, names, "matrix")
    played_levels = read_levels(levels) or sorted({game.data.characters[name].level for name in builds})
    options = RunOptions.read(fights, precision, seed, workers, cluster, agent, usual_fights=FIGHTS)
    if len(played_levels) * len(builds) ** 2 > MOST_MATCHUPS:
        raise InputError(f"matrix: past the limit of {MOST_MATCHUPS:,} matchups. Name fewer builds or levels.")
    alike, cells = options.agents[0] == options.agents[1], cells_to_play(builds, played_levels, options.agents)
    lineups = [line_up(game, f"{party}@{level}", f"{foes}@{level}", distance) for level, party, foes in cells]
    played, seconds = play(game, lineups, options, Counts.score)

    by_cell = {cell: each.counts for cell, each in zip(cells, played, strict=True)}
    every_cell = [(level, party, foes) for level in played_levels for party in builds for foes in builds]
    scores = {cell: _score(by_cell, *cell) for cell in every_cell}
    matchups = [_matchup(by_cell, scores[cell], *cell) for cell in every_cell]
    standings = _standings(scores, played_levels, builds)
    words = ["matrix", *(builds if names else ()), "--levels", ",".join(map(str, played_levels))]
    apart = [] if distance is None else ["--distance", f"{distance:.10g}"]
    words += apart
    commands = {
        (level, *sides): command_line(game, ["fight", *(f"{side}@{level}" for side in sides), *apart], options)
        for level, *sides in every_cell
    }
    sheets = {(sheet.level, sheet.name): sheet for lineup in lineups for sheet in lineup.sheets}.values()
    duels = [Duels.of(scores, level, builds, alike) for level in played_levels]
    rated, on_ratings = rate_builds(duels, list(sheets), options.seed)
    meta = describe(
        game,
        "Matchups",
        words,
        options,
        fights=sum(each.counts.fights for each in played),
        activations=sum(each.counts.activations for each in played),
        seconds=seconds,
        distance=lineups[0].encounter.distance,
        is_usual=not names and distance is None and agent is None,
        findings=_findings(standings, matchups) + swing_findings(standings) + on_ratings,
    )
    meta["findings"] += [ONLY_DUELS] * bool(standings)
    meta["notes"] += notes_on(game, played, ("unspent", "overspent", "gear")) + rest_notes(sheets)
    meta["notes"] += [] if alike or len(builds) < 2 else [TWO_AGENTS]
    meta["notes"] += precision_notes(
        options.precision, {each.lineup.title: rate_of(each.counts.score()) for each in played if options.precision}
    )
    level, build = Column("level", "Level", "count"), Column("build", "Build")
    duel = Column("party", "Build"), Column("foes", "Against"), Column("rate", "Score", "rate", BOUNDS)
    remarks = [
        {"level": sheet.level, "build": sheet.name, "kind": remark.kind, "remark": remark.text}
        for sheet in sheets
        for remark in sheet.remarks
    ]
    tables = {
        "matchups": replace(
            Table.of("Matchups", matchups, level, *duel),
            rearrange=partial(_grid_for_each_level, commands),
            row_name=("level", "party", "foes"),
        ),
        "standings": Table.of(
            "Score in duels against the other builds",
            standings,
            level,
            build,
            Column("rate", "Score (95% interval)", "rate", BOUNDS),
            Column("best_against", "Best against"),
            Column("worst_against", "Worst against"),
            row_name=("level", "build"),
        ),
        **rated,
        "remarks": Table.of(
            "Points and gear", remarks, level, build, Column("kind", "Kind"), Column("remark", "Remark"), only=[]
        ),
    }
    return Result(meta, tables, PRESENTATION).save(out)


def cells_to_play(builds: Sequence[str], levels: Sequence[int], agents: tuple[str, str]) -> list[tuple[int, str, str]]:
    """With one agent the two sides are alike, so each pair is played once and read both ways."""
    pairs = list(combinations_with_replacement(builds, 2)) if agents[0] == agents[1] else list(product(builds, builds))
    return [(level, *pair) for level in levels for pair in pairs]


def _score(by_cell: Mapping[Cell, Counts], level: int, party: str, foes: str) -> ByPolicy:
    if (level, party, foes) in by_cell:
        return by_cell[level, party, foes].score()
    return by_cell[level, foes, party].score().opposite


def _matchup(by_cell: Mapping[Cell, Counts], score: ByPolicy, level: int, party: str, foes: str) -> Row:
    counts = by_cell.get((level, party, foes)) or by_cell[level, foes, party]
    return {
        "level": level,
        "party": party,
        "foes": foes,
        **rate(score),
        "fights": counts.fights,
        "rounds": counts.lengths().mean,
        "timeout_rate": counts.count(Outcome.TIMEOUT) / counts.fights,
    }


def _grid_for_each_level(commands: Mapping[tuple[Any, ...], str], matchups: Table) -> list[Table]:
    """How people are shown the matchups: the builds down the side, and again across the top."""
    grids = []
    for level in dict.fromkeys(row["level"] for row in matchups.rows):
        cells = {(row["party"], row["foes"]): row for row in matchups.rows if row["level"] == level}
        builds = list(dict.fromkeys(party for party, _ in cells))
        widest = max(max(row["high"] - row["rate"], row["rate"] - row["low"]) for row in cells.values())
        title = f"Level {level}: each row's score against each column, to within ±{widest * 100:.2g} points"
        rows: list[Row] = [{"build": party} for party in builds]
        for row, foes in product(rows, builds):
            row[f"v {foes}"] = cells[row["build"], foes]["rate"]
            row[f"command {foes}"] = commands[level, row["build"], foes]
        columns = [Column(f"v {foes}", foes, "rough_rate", asks=f"command {foes}", shaded=True) for foes in builds]
        grids.append(Table.of(title, rows, Column("build", ""), *columns))
    return grids


def _standings(scores: Mapping[Cell, ByPolicy], levels: list[int], builds: list[str]) -> list[Row]:
    """Each build's mean score."""
    rows: list[Row] = []
    for level in levels if len(builds) > 1 else ():
        for build in builds:
            met = {foes: scores[level, build, foes] for foes in builds if foes != build}
            score, ranked = rate_on_shared_dice(list(met.values())), sorted(met, key=lambda foes: met[foes].mean)
            row = {"level": level, "build": build, **named("rate", score)}
            rows.append(
                row | {"best_against": ranked[-1], "worst_against": ranked[0], LIMITED: score.spread.is_limiting}
            )
    return sorted(rows, key=lambda row: (row["level"], -row["rate"]))


def _findings(standings: list[Row], matchups: list[Row]) -> list[str]:
    levels = dict.fromkeys(row["level"] for row in standings)
    findings = [
        f"At level {level}, {_verdict([row for row in standings if row['level'] == level])}" for level in levels
    ]
    duels = [row for row in matchups if row["party"] != row["foes"]]
    if duels and (top := max(duels, key=lambda row: row["rate"]))["low"] > FAIR_SCORES[1]:
        findings.append(f"The most one-sided duel is {_duel(top)}, with a score of {rate_in(top)}.")
    if (stuck := max(matchups, key=lambda row: row["timeout_rate"]))["timeout_rate"] >= 0.01:
        share = rough_percent(stuck["timeout_rate"], 1)
        findings.append(f"{share} of duels of {_duel(stuck)} time out. That scores half, and can pass for balance.")
    return findings


def _duel(row: Row) -> str:
    return f"{row['party']} against {row['foes']} at level {row['level']}"


def with_score(row: Row) -> str:
    """As in "knight (62%)"."""
    return f"{row['build']} ({rough_percent(row['rate'])})"


def _verdict(rows: list[Row]) -> str:
    """Words for one level's standings, given best first. A build is outside the band only if its whole interval is."""
    least, most = (percent(bound, 0) for bound in FAIR_SCORES)
    groups = {
        f"above {most}": [with_score(row) for row in rows if row["low"] > FAIR_SCORES[1]],
        f"below {least}": [with_score(row) for row in rows if row["high"] < FAIR_SCORES[0]],
    }
    parts = [f"{listed(found)} score{'s' * (len(found) == 1)} {side}" for side, found in groups.items() if found]
    if parts:
        return f"{', and '.join(parts)} in duels against the other builds."
    span = f"from {with_score(rows[-1])} to {with_score(rows[0])}"
    if all(FAIR_SCORES[0] <= row["low"] and row["high"] <= FAIR_SCORES[1] for row in rows):
        return f"every build scores {least} to {most} in duels against the others, {span}."
    unclear = (row for row in rows if any(row["low"] < bound < row["high"] for bound in FAIR_SCORES))
    why = (
        "given the spread between the learned policies"
        if all(row[LIMITED] for row in unclear)
        else "with this many fights"
    )
    return f"scores in duels run {span}: too close to the band of {least} to {most} to call, {why}."
