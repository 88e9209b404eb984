"""The tables and findings of `sim tune`."""

from collections.abc import Mapping, Sequence

from sim.common.wording import listed, plural
from sim.result import Column, ColumnKind, Row, Table
from sim.studies.common.comparison.targets import MISSED, TOO_NEAR, builds_and_levels, furthest_out, missed_sentences
from sim.studies.common.estimates import LIMITED, bounded, limit_notes
from sim.studies.tune.diagnosis import setting_words, why_not
from sim.studies.tune.model import Point
from sim.studies.tune.search import Tuner
from sim.studies.tune.trials import Trials

_MOST_NAMED = 6  # values, in a sentence


def _on_scenarios(rows: Sequence[Row], tense: str) -> list[str]:
    return [
        f"In {row['scenario']}, the {'mean number of ' * (row['metric'] == 'rounds')}{row['what']} {tense} "
        f"{row['found']} on fresh seeds. Wanted: {row['wanted']}."
        for row in [row for row in rows if not row["build"]][:3]
    ]


def _on_builds(rows: Sequence[Row], is_changed: bool) -> list[str]:
    if not (own := [row for row in rows if row["build"]]):
        return []
    if len(own) == 1:
        (row,) = own
        return [f"On fresh seeds, the {row['what']} of {row['scenario']} is {row['found']}. Wanted: {row['wanted']}."]
    was, now = (sum(row["least"] <= row[key] <= row["most"] for row in own) for key in ("before", "after"))
    text = f"On fresh seeds, {now} of the builds' {plural(len(own), 'figure')} {'is' if now == 1 else 'are'} in range"
    return [text + f", against {was} before" * is_changed + "."]


def _on_the_edge(rows: Sequence[Row]) -> list[str]:
    if not (near := [row for row in rows if row["verdict"] == TOO_NEAR]):
        return []
    advice = "" if all(row[LIMITED] for row in near) else " More --fights would tell."
    builds = builds_and_levels([row for row in near if row["build"]])
    whose = f", for {listed(builds)}" if builds else ""
    limited = limit_notes([f"the {row['what']} in {row['scenario']}" for row in near if row[LIMITED]])
    return [f"The 95% interval reaches outside what is wanted{whose}, so that is not certain.{advice}", *limited]


def findings(tuner: Tuner, best: Point, rows: list[Row], is_written: bool) -> list[str]:
    trials, missed = tuner.trials, [row for row in rows if row["verdict"] == MISSED]
    values = trials.values(best)
    on_builds = _on_builds(rows, bool(values))
    if missed:
        head = "No setting found does it" + ", so nothing was written" * (not is_written)
        found = [
            f"{head}. The nearest is {setting_words(trials, best)}.",
            *_on_scenarios(missed, "is then"),
            *on_builds,
        ]
        pairs = ((goal, row) for goal, row in zip(trials.goals, rows, strict=True) if row["verdict"] == MISSED)
        found += missed_sentences([(goal, row["after"], row["low"], row["high"]) for goal, row in pairs if goal.build])
        return found + why_not(tuner, best, [row["after"] for row in rows])
    if not values:
        return ["Nothing needs to change.", *_on_scenarios(rows, "is"), *on_builds, *_on_the_edge(rows)]
    old = {parameter.path: parameter.current for parameter in trials.parameters}
    moves = [f"{path} to {value}" + f" (from {old[path]})" * (old[path] is not None) for path, value in values.items()]
    head = f"Set {listed(moves)}." if len(moves) <= _MOST_NAMED else f"Changing {len(moves)} values meets every goal."
    return [head, *_on_scenarios(rows, "is then"), *on_builds, *_on_the_edge(rows)]


def tables(
    trials: Trials, best: Point, rows: list[Row], reasons: Mapping[str, str], others: list[Row]
) -> dict[str, Table]:
    values = [
        {"path": each.path, "before": each.current, "after": each.settings[place], "why": reasons.get(each.path)}
        for each, place in zip(trials.parameters, best, strict=True)
    ]
    changed = [row for row in values if row["before"] != row["after"] or len(values) <= _MOST_NAMED]
    labels = [f"{goal.name}: {goal.metric}" + f" of {goal.scenario.name}" * bool(goal.build) for goal in trials.goals]
    tried = [
        {each.path: each.settings[place] for each, place in zip(trials.parameters, point, strict=True)}
        | dict(zip(labels, figures.tolist(), strict=True))
        for point, figures in sorted(trials.figures.items(), key=lambda pair: pair[0])
    ]
    after, brief = "Nearest" if any(row["verdict"] == MISSED for row in rows) else "Tuned", furthest_out(rows, "after")
    names = Column("scenario", "Scenario"), Column("what", "Figure"), Column("wanted", "Wanted", "figure")
    figures = Column("was", "Now", "figure"), Column("found", after, "figure"), Column("verdict", "Verdict")
    kind: ColumnKind = "text" if any(isinstance(row["after"], str) for row in changed) else "figure"
    settings = [Column("path", "Value"), Column("before", "Now", kind), Column("after", after, kind)]
    settings += [Column("why", "Why it was chosen")] * bool(reasons)
    title = "On fresh seeds, with 95% intervals" + ". Each build where it is furthest out" * (len(brief) < len(rows))
    rates = Column("before", "Now", "rough_rate"), Column("after", after, "rough_rate")
    return {
        "values": Table.of(
            "Values" + f": the {len(changed)} that change, of {len(values)}" * (len(changed) < len(values)),
            values,
            *settings,
            only=changed,
        ),
        "confirmed": Table.of(title, rows, *names, *figures, only=brief),
        "moved": Table.of(
            "What else moves",
            others,
            names[0],
            *rates,
            bounded("delta", "Points (95% interval)", "points"),
            only=[row for row in others if row["clear"]][:12],
        ),
        "tried": Table.of(
            "The search's own rough figures", tried, *(Column(key, key, "figure") for key in tried[0]), only=[]
        ),
    }
