"""The tables and findings of `sim guide`."""

import math
from dataclasses import replace

from sim.common.wording import listed, percent, rough_percent, some_of
from sim.result import Column, Row, Table
from sim.studies.common.estimates import bounded
from sim.studies.guide.accuracy import misfits
from sim.studies.guide.encounters import Encounters, name_of
from sim.studies.guide.fitting import Sample
from sim.studies.guide.model import MOST_FOES, WIN_RATES, Model, Rule

_UNSURE = 2.0  # points whose interval reaches further than this, as a factor, are not given
_UNMEASURED = "it decided no close fight for these parties"
_CLOSE, _FEWEST_CLOSE, _MANY_TIMEOUTS = (0.03, 0.97), 3, 0.05
_COUNTS_ACROSS = 10


def monster_rows(encounters: Encounters, model: Model, fitted: Sample) -> list[Row]:
    margins = model.margins(*encounters.arrays(fitted.encounters), fitted.defeats).tolist()
    each = zip(
        encounters.monsters,
        model.rule().points.tolist(),
        model.points.tolist(),
        margins,
        misfits(encounters, model, fitted),
        strict=True,
    )
    rows = []
    for sheet, printed, exact, margin, remark in sorted(each, key=lambda found: found[2]):
        bounds = min(printed, exact * math.exp(-margin)), max(printed, exact * math.exp(margin))
        row = {"monster": name_of(sheet), "points": printed, "low": bounds[0], "high": bounds[1], "remark": remark}
        rows.append(
            row
            | ({} if margin < math.log(_UNSURE) else dict.fromkeys(("points", "low", "high")) | {"remark": _UNMEASURED})
        )
    return rows


def tables_of(monsters: list[Row], rule: Rule, tests: list[Row]) -> dict[str, Table]:
    crowds = [{"foes": foes, "factor": float(rule.factors[foes])} for foes in range(1, MOST_FOES + 1)]
    budgets = [
        {"level": level, "size": size, "difficulty": difficulty, "points": points}
        for (level, size), own in rule.budgets.items()
        for difficulty, points in own.items()
    ]
    points = Column("points", "Points (95% interval)", "number", ("low", "high"), places=0)
    return {
        "monsters": Table.of(
            "Points for each monster", monsters, Column("monster", "Monster"), points, Column("remark", "Remark")
        ),
        "crowds": replace(Table.of("The factor for the number of monsters", crowds), rearrange=_across),
        "budgets": replace(Table.of("Budgets", budgets), rearrange=_for_each_size),
        "tests": Table.of("The encounters that the guide was tested on", tests, only=[]),
    }


def _across(crowds: Table) -> list[Table]:
    tables = []
    for first in range(0, len(crowds.rows), _COUNTS_ACROSS):
        rows = crowds.rows[first : first + _COUNTS_ACROSS]
        columns = [Column(str(row["foes"]), str(row["foes"]), "number", places=2) for row in rows]
        row = {"": "Factor"} | {str(row["foes"]): row["factor"] for row in rows}
        title = f"The factor for {rows[0]['foes']} to {rows[-1]['foes']} monsters"
        tables.append(Table.of(title, [row], Column("", "Monsters"), *columns))
    return tables


def _for_each_size(budgets: Table) -> list[Table]:
    tables = []
    columns = [
        Column(name, f"{name.capitalize()} (wins {percent(rate, 0)})", "count") for name, rate in WIN_RATES.items()
    ]
    for size in sorted({row["size"] for row in budgets.rows}):
        levels: dict[int, Row] = {}
        for row in (row for row in budgets.rows if row["size"] == size):
            levels.setdefault(row["level"], {"level": row["level"]})[row["difficulty"]] = row["points"]
        tables.append(
            Table.of(
                f"Budgets for a party of {size}", list(levels.values()), Column("level", "Level", "count"), *columns
            )
        )
    return tables


def proposal_table(rows: list[Row], difficulty: str) -> Table:
    title = (
        f"The encounters that play as {difficulty}, which is a win rate of about {percent(WIN_RATES[difficulty], 0)}"
    )
    columns = Column("encounter", "Encounter"), Column("foes", "Foes"), Column("cost", "Cost", "count")
    return Table.of(title, rows, *columns, bounded("rate", "The party wins"))


def example_of(monsters: list[Row], rule: Rule) -> str:
    """A worked example, which is as near as two or more of one monster come to a hard fight for a middling party."""
    level, size = sorted(rule.budgets)[len(rule.budgets) // 2]
    budgets = rule.budgets[level, size]
    groups = [
        (row, count, row["points"] * count * rule.factors[count])
        for row in monsters
        if row["points"]
        for count in range(2, 7)
    ]
    how = "Add up the monsters' points, multiply by the factor for their number, and find the nearest budget."
    if not groups:
        return how
    row, count, cost = min(groups, key=lambda group: abs(math.log(group[2] / budgets["hard"])))
    band = min(budgets, key=lambda name: abs(math.log(cost / budgets[name])))
    sums = f"{row['monster']}:{count} costs {count} × {row['points']:,} × {rule.factors[count]:g} = {round(cost):,}"
    own = listed([f"{points:,} ({name})" for name, points in budgets.items()])
    example = f"For example, {sums}, which is {band} for a party of {size} at level {level}."
    return f"{how} {example} That party's budgets are {own}."


def misfit_findings(monsters: list[Row]) -> list[str]:
    poor = [f"{row['monster']} ({row['remark']})" for row in monsters if row["remark"] and row["points"]]
    found = [
        f"The rule fits these monsters badly: {some_of(poor, 5)}." if poor else "No monster is clearly fitted badly."
    ]
    if unmeasured := [row["monster"] for row in monsters if row["points"] is None]:
        found.append(f"Too strong or too weak for these parties, and so without points: {some_of(unmeasured)}.")
    return found


def warnings_of(encounters: Encounters, fitted: Sample) -> list[str]:
    close = [
        encounters.cells[each.cell][0]
        for each, rate in zip(fitted.encounters, fitted.rates, strict=True)
        if _CLOSE[0] < rate < _CLOSE[1]
    ]
    levels = [str(level) for level in encounters.members if close.count(level) < _FEWEST_CLOSE]
    found = []
    if levels:
        problem = f"Up to {MOST_FOES} of these monsters made hardly a close fight at level {listed(levels)}"
        found.append(f"{problem}, so those budgets are guesses. Add monsters that suit those levels.")
    if fitted.timeouts > _MANY_TIMEOUTS:
        found.append(
            f"{rough_percent(fitted.timeouts)} of the fights timed out, which is a defeat. Raise rules.max_rounds."
        )
    return found
