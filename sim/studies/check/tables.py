"""The tables and findings of `sim check`."""

import math
from collections.abc import Mapping, Sequence

from sim.common.wording import listed, plural, points, some_of
from sim.game.versions.baselines import Baseline
from sim.result import Column, Row, Table
from sim.studies.check.checker import FAIL, GONE, INCONCLUSIVE, PASS
from sim.studies.common.comparison import changes
from sim.studies.common.comparison.metrics import (
    WORDS,
)
from sim.studies.common.comparison.targets import Goal, builds_and_levels, furthest_out, missed_sentences
from sim.studies.common.estimates import LIMITED, limit_notes

_MOST_SHOWN = 25


def tables_of(moved: list[Row], targets: list[Row], drift: list[Row]) -> dict[str, Table]:
    scenario, verdict = Column("scenario", "Scenario"), Column("verdict", "Verdict")
    failed = {row["scenario"] for row in moved if row["verdict"] == FAIL}
    shown = []
    for row in (row for row in moved if row["verdict"] != PASS):
        if row["metric"] == GONE:
            shown.append(row | {"what": "the scenario", "was": "in the game", "now": "gone", "change": ""})
        # A scenario is not played on once it has failed, so its other figures are shown only if they clearly moved.
        elif row["scenario"] not in failed or row["low"] * row["high"] > 0:
            shown.append(changes.shown(row | {"skill": None}))
    title = "What moved" + (f": the first {_MOST_SHOWN} of {len(shown)}" if len(shown) > _MOST_SHOWN else "")
    wanted = (
        Column("what", "Figure"),
        Column("wanted", "Wanted", "figure"),
        Column("found", "Found (95% interval)", "figure"),
    )
    brief = furthest_out(targets, "value")
    targets_title = "Targets" + ", with each build at the level where it is furthest out" * (len(brief) < len(targets))
    figures = [Column(key, key.capitalize(), "number") for key in ("stored", "now")]
    return {
        "changes": Table.of(title, moved, scenario, *changes.FIGURES, verdict, only=shown[:_MOST_SHOWN]),
        "targets": Table.of(targets_title, targets, Column("target", "Target"), scenario, *wanted, verdict, only=brief),
        "engine": Table.of("Moved by the engine", drift, scenario, Column("metric", "Figure"), *figures, only=[]),
    }


def findings(
    tables: Mapping[str, Table], goals: Sequence[Goal], verdict: str, tolerance: float, unexercised: Sequence[str]
) -> list[str]:
    """The headline, and then what failed or is still unclear."""
    moved, targets = tables["changes"].rows, tables["targets"].rows
    gone = [row["scenario"] for row in moved if row["metric"] == GONE]
    moved = [row for row in moved if row["metric"] != GONE]
    failed = {row["scenario"] for row in moved if row["verdict"] == FAIL}
    missed = [
        (goal, row["value"], row["low"], math.inf if row["high"] is None else row["high"])
        for goal, row in zip(goals, targets, strict=True)
        if row["verdict"] == FAIL
    ]
    missed_count = len({(goal.name, goal.metric) for goal, *_ in missed})
    but = changes.unexercised_clause(unexercised)
    count, limit = plural(len({row["scenario"] for row in moved}), "scenario"), points(tolerance)
    unclear = [(row["scenario"], row) for row in moved if row["scenario"] not in failed]
    unclear += [(f"the target '{row['target']}'", row) for row in targets]
    unclear = [(name, row) for name, row in unclear if row["verdict"] == INCONCLUSIVE]
    if verdict == PASS:
        parts = [f"none of {count} moved by {limit}"] * bool(moved) + ["every target is met"] * bool(targets)
        found = [f"Pass{but}: {', and '.join(parts)}."]
    elif verdict == FAIL:
        parts = [f"{len(failed)} of {count} moved by more than {limit}"] * bool(failed)
        parts += [f"{plural(missed_count, 'target')} missed"] * bool(missed)
        parts += [f"{plural(len(gone), 'scenario')} gone"] * bool(gone)
        found = [f"Fail: {listed(parts)}{but}."]
    else:
        advice = "" if unclear and all(row[LIMITED] for _, row in unclear) else ": play more with --fights"
        found = [f"Inconclusive, which is not a pass{but}. These fights cannot tell{advice}."]
    if gone:
        found.append(f"The game no longer has these scenarios as the baseline stored them: {some_of(gone, 5)}.")
    found += [f"In {changes.sentence(row | {'skill': None})}." for row in moved[:1] if row["verdict"] == FAIL]
    found += missed_sentences(missed)
    if unclear:
        names = list(dict.fromkeys(name for name, row in unclear if not row.get("build")))
        for target in dict.fromkeys(name for name, row in unclear if row.get("build")):
            whose = builds_and_levels([row for name, row in unclear if name == target and row.get("build")])
            names.append(f"{target} for {some_of(whose, 4)}")
        found.append(f"Too near the line to call: {some_of(names, 4)}.")
    return found + limit_notes([name for name, row in unclear if row[LIMITED]])


def baseline_findings(tables: Mapping[str, Table], stored: Baseline) -> list[str]:
    """What has changed since the baseline: the designer's edits, and the simulator itself."""
    paths = [row["path"] for row in tables["edits"].rows]
    found = [
        f"Edited since the baseline: {some_of(paths, 4)}." if paths else "No value has been edited since the baseline."
    ]
    if drift := tables["engine"].rows:
        drifted = plural(len({row["scenario"] for row in drift}), "scenario")
        top = drift[0]
        was, now = (changes.amount(top["metric"], top[key]) for key in ("stored", "now"))
        found.append(
            f"Apart from any edit, the simulator now plays {drifted} of the stored game differently from version "
            f"{stored.written_by}. The largest: {WORDS[top['metric']]} in {top['scenario']}, from {was} to {now} in "
            f"{plural(stored.fights, 'fight')}. This does not count in the verdict, as it plays both versions alike."
        )
    return found
