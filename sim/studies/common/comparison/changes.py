"""Turns the results of two versions of a game into rows, verdicts and sentences."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sim.challenges.chains import MEASURES
from sim.common.wording import listed, number, plural, points, points_with_bounds, rough_percent, some_of
from sim.game.editing.renaming import Rename
from sim.game.editing.toml_text import as_toml
from sim.game.lineups import SIDES
from sim.game.loading.sources import dotted
from sim.game.versions.differences import Edit
from sim.result import Column, Row, Table
from sim.simulation.result_store import ResultStore
from sim.simulation.scenarios import GameVersion, Scenario
from sim.stats.paired import holm, with_typical_spread
from sim.studies.common.comparison.metrics import (
    CHECKED,
    RATES,
    MetricChange,
    are_alike,
    block_changes,
    change_of,
    metric_words,
    tolerance_for,
)
from sim.studies.common.comparison.series import Series, series_of
from sim.studies.common.estimates import LIMITED, limit_notes

CHANGED, NEGLIGIBLE, INCONCLUSIVE, NOT_EXERCISED = "changed", "negligible", "inconclusive", "not exercised"
_MOST_SHOWN = 30
FIGURES = (
    Column("what", "Figure"),
    Column("was", "Before", "figure"),
    Column("now", "After", "figure"),
    Column("change", "Change (95% interval)", "figure"),
)


@dataclass(frozen=True)
class Comparison:
    """Two versions of a game, and the fights that have been played in them."""

    store: ResultStore
    before: GameVersion
    after: GameVersion

    def touches(self, scenario: Scenario) -> bool:
        """Whether the edits can reach the scenario. If they cannot, both versions play it exactly alike."""
        return self.before.fingerprint(scenario) != self.after.fingerprint(scenario)

    def played_differently(self, scenario: Scenario) -> bool:
        return self.touches(scenario) and not are_alike(
            *(self.store.results_of(each, scenario) for each in (self.before, self.after))
        )

    def change(self, scenario: Scenario, metric: str, fights: int | None = None) -> MetricChange:
        return change_of(
            self.store.results_of(self.before, scenario), self.store.results_of(self.after, scenario), metric, fights
        )

    def fill(self, counts: dict[Scenario, int], until: float) -> None:
        self.store.fill(
            ((each, scenario, count) for scenario, count in counts.items() for each in (self.before, self.after)), until
        )

    def metrics(self, scenario: Scenario) -> list[str]:
        """The metrics that get a verdict. In a duel, `any_death` would only repeat the win rate."""
        return [metric for metric in CHECKED if not (scenario.matchup and metric == "any_death")]


def amount(metric: str, value: float | None) -> str:
    return (
        ""
        if value is None
        else rough_percent(value, 1)
        if metric in RATES and 0 < value < 1
        else f"{value:.0%}"
        if metric in RATES
        else number(value, 2)
    )


def change_text(row: Row, unit: str = "") -> str:
    if row["low"] == row["high"] == 0:
        return "0"
    if row["metric"] in RATES:
        return points_with_bounds(row["delta"], row["low"], row["high"], unit)
    return f"{row['delta']:{'+' if row['delta'] else ''}.2f} ({row['low']:.2f} to {row['high']:.2f})"


def row_of(
    scenario: Scenario, metric: str, change: MetricChange | None, exact: bool = False, **more: str | None
) -> Row:
    """A row of `changes`.

    `exact` means that the edits cannot reach the scenario. With no `change`, it was not played.
    """
    low, high = (0.0, 0.0) if exact or change is None else change.bounds()
    row: Row = {
        "scenario": scenario.name,
        "kind": scenario.kind,
        "metric": metric,
        "before": change and change.before,
        "after": change and change.after,
    }
    row |= {"delta": change.delta if change else 0.0, "low": low, "high": high, "verdict": NOT_EXERCISED}
    row |= {"fights": change.pairs if change else 0, LIMITED: bool(change and change.spread.is_limiting)}
    return row | {"side": None, "character": None, "skill": None} | more


def words_for(row: Row) -> str:
    return f"{row['character']}'s uses of {row['skill']}" if row["skill"] else metric_words(row["metric"], row["kind"])


def shown(row: Row) -> Row:
    was, now = (amount(row["metric"], row[key]) for key in ("before", "after"))
    return row | {"what": words_for(row), "was": was, "now": now, "change": change_text(row)}


def size_of(row: Row, tolerance: float) -> float:
    """The size of a change in tolerances, so that changes in rounds and in rates can be ranked together."""
    return float(abs(row["delta"]) / max(1e-9, tolerance_for(row["metric"], row["before"] or 0, tolerance)))


class _Test(NamedTuple):
    """A row whose verdict is still to be filled in."""

    row: Row
    change: MetricChange
    is_alike: bool  # no fight went differently


def _judge(tests: Sequence[_Test], tolerance: float) -> None:
    cautious = with_typical_spread([test.change for test in tests], [test.row["metric"] for test in tests])
    p_values = [each.p_value() for each in cautious]
    for (row, change, alike), real in zip(tests, holm(p_values), strict=True):
        small = max(-row["low"], row["high"]) <= tolerance_for(row["metric"], change.before, tolerance)
        row["verdict"] = (NOT_EXERCISED if alike else NEGLIGIBLE) if small else CHANGED if real else INCONCLUSIVE


def judged_tables(comparison: Comparison, scenarios: Sequence[Scenario], tolerance: float) -> dict[str, Table]:
    """All the figures of both tables share one 5% chance of a false alarm."""
    tests: list[_Test] = []
    changes = [row for scenario in scenarios for row in _change_rows(comparison, scenario, tests)]
    standings = [_standing_row(comparison, each, tests) for each in series_of(scenarios) if each.kind == "build"]
    _judge(tests, tolerance)
    return {"changes": _change_table(changes, len(scenarios), tolerance), "standings": _standing_table(standings)}


def _change_rows(comparison: Comparison, scenario: Scenario, tests: list[_Test]) -> list[Row]:
    old, new = (comparison.store.results_of(each, scenario) for each in (comparison.before, comparison.after))
    on_turns = ["stamina_turns"] * (comparison.before.game.has_stamina or comparison.after.game.has_stamina)
    if not len(old.results):
        return [row_of(scenario, metric, None) for metric in (*comparison.metrics(scenario), *on_turns)]
    found: list[tuple[str, MetricChange, Row]] = [
        (metric, comparison.change(scenario, metric), {}) for metric in comparison.metrics(scenario)
    ]
    for key, change in block_changes(old, new):
        if not isinstance(key, str):
            found.append(("skill_use", change, {"side": SIDES[key[0]], "character": key[1], "skill": key[2]}))
        elif key in MEASURES or (scenario.kind == "fight" and key in on_turns):
            found.append((key, change, {}))
    rows = [row_of(scenario, metric, change, old is new, **names) for metric, change, names in found]
    if old is not new:
        alike = are_alike(old, new)
        tests += [_Test(row, change, alike) for row, (_, change, _) in zip(rows, found, strict=True)]
    return rows


def _change_table(rows: list[Row], scenario_count: int, tolerance: float) -> Table:
    rows.sort(key=lambda row: (row["verdict"] != CHANGED, row["metric"] not in CHECKED, -size_of(row, tolerance)))
    outcomes = [row for row in rows if row["metric"] in CHECKED and (row["verdict"] == CHANGED or scenario_count == 1)]
    habits = [row for row in rows if row["metric"] not in CHECKED and row["verdict"] == CHANGED]
    only = [shown(row) for row in outcomes[: _MOST_SHOWN - 10] + habits[:10]]
    title = "The largest changes" if len(only) < len(outcomes) + len(habits) else "Changes"
    return Table.of(title, rows, Column("scenario", "Scenario"), *FIGURES, Column("verdict", "Verdict"), only=only)


def _standing_row(comparison: Comparison, build: Series, tests: list[_Test]) -> Row:
    """A build's mean score against the others."""
    named = Scenario(build.name, build.name)
    if not any(comparison.touches(scenario) for scenario, _ in build.scenarios):
        return row_of(named, "win_rate", None)
    change = build.change(comparison.store, comparison.before, comparison.after)
    tests.append(_Test(row := row_of(named, "win_rate", change), change, False))
    return row


def _standing_table(judged: list[Row]) -> Table:
    rows = [
        {"build": row["scenario"]} | {key: row[key] for key in ("delta", "low", "high", "verdict")} for row in judged
    ]
    rows.sort(key=lambda row: -abs(row["delta"]))
    columns = Column("build", "Build"), Column("delta", "Points (95% interval)", "points", ("low", "high"))
    only = [row for row in rows if row["verdict"] == CHANGED]
    return Table.of("Change in each build's score against the others", rows, *columns, only=only)


def edits(renames: Sequence[Rename], found: Sequence[Edit]) -> Table:
    def text(value: object) -> str:
        return "(none)" if value is None else value if isinstance(value, str) else as_toml(value)

    rows = [
        {"path": dotted((section, new)), "before": f"named {old}", "after": f"named {new}"}
        for section, old, new in renames
    ]
    rows += [{"path": each.path, "before": text(each.before), "after": text(each.after)} for each in found]
    only = [{key: value if len(value) <= 200 else f"{value[:199]}…" for key, value in row.items()} for row in rows[:60]]
    title = "Values that differ" + (f": the first 60 of {len(rows):,}" if len(rows) > 60 else "")
    return Table.of(
        title, rows, Column("path", "Value"), Column("before", "Before"), Column("after", "After"), only=only
    )


def sentence(row: Row) -> str:
    was, now = (amount(row["metric"], row[key]) for key in ("before", "after"))
    whose = "the party's " if row["metric"] in ("win_rate", "health_lost") else "" if row["skill"] else "the "
    moves = "go" if row["metric"] in ("rounds", "skill_use", "stamina_turns", "feet_fallen", "answers") else "goes"
    size = change_text(row, " points")
    return f"{row['scenario']}, {whose}{words_for(row)} {moves} from {was} to {now}, a change of {size}"


def unexercised_clause(paths: Sequence[str]) -> str:
    """The clause of a headline that names the edits which nothing exercised. It is empty if there are none."""
    return f", but nothing exercises the edit{'s' * (len(paths) > 1)} to {some_of(paths, 3)}" if paths else ""


def findings(
    tables: dict[str, Table], scenarios: Sequence[Scenario], tolerance: float, unexercised: Sequence[str]
) -> list[str]:
    rows = tables["changes"].rows
    if not tables["edits"].rows:
        return ["The two versions have the same values, so nothing changes."]
    verdicts: dict[str, str] = {}
    for verdict in (CHANGED, INCONCLUSIVE, NEGLIGIBLE, NOT_EXERCISED):
        for row in rows:
            if row["metric"] in CHECKED and row["verdict"] == verdict:
                verdicts.setdefault(row["scenario"], verdict)
    counts, limit, but = Counter(verdicts.values()), points(tolerance), unexercised_clause(unexercised)
    where = scenarios[0].name if len(scenarios) == 1 else f"{counts[CHANGED]} of {plural(len(scenarios), 'scenario')}"
    unclear = [row for row in rows if row["metric"] in CHECKED and row["verdict"] == INCONCLUSIVE]
    if counts[CHANGED]:
        found = [f"The tweak changes {where}{but}."]
    elif counts[INCONCLUSIVE]:
        advice = "" if all(row[LIMITED] for row in unclear) else ", so play more"
        found = [f"No change is clear{but}. These fights cannot rule out a change of {limit}{advice}."]
    elif counts[NEGLIGIBLE] and any(row["verdict"] == CHANGED for row in rows):
        found = [f"The tweak moves no outcome by {limit}{but}. It does change how the fights are played."]
    elif counts[NEGLIGIBLE]:
        found = [f"The tweak is negligible: no outcome moves by {limit}{but}."]
    else:
        found = ["The tweak is not exercised: no fight went differently. That says nothing of fights that do use it."]
    clear = [row for row in rows if row["verdict"] == CHANGED]
    wins = [row for row in clear if row["metric"] == "win_rate"]
    hidden = [
        row for row in clear if row["metric"] in CHECKED and row["scenario"] not in {each["scenario"] for each in wins}
    ]
    found += [f"In {sentence(row)}." for row in wins[:1]]
    builds = [row for row in tables["standings"].rows if row["verdict"] == CHANGED]
    for word, sign in (("gains", 1), ("loses", -1)):
        for row in [row for row in builds if sign * row["delta"] > 0][:1]:
            low, high = sorted((sign * row["low"], sign * row["high"]))
            size = points_with_bounds(sign * row["delta"], low, high)
            found.append(f"Against the other builds, {row['build']} {word} most: {size}.")
    found += [f"Though the win rate shows no clear change in {sentence(row)}." for row in hidden[:1]]
    for metric in ("stamina_turns", "skill_use", *MEASURES[1:]):
        found += [f"In {sentence(row)}." for row in [row for row in clear if row["metric"] == metric][:1]]
    if len(scenarios) > 1:
        tally = listed([f"{count} {verdict}" for verdict, count in counts.items()])
        vague = [name for name, verdict in verdicts.items() if verdict == INCONCLUSIVE]
        found.append(f"By scenario: {tally}." + (f" Inconclusive: {some_of(vague, 3)}." if vague else ""))
    return found + limit_notes([f"the {words_for(row)} in {row['scenario']}" for row in unclear if row[LIMITED]])
