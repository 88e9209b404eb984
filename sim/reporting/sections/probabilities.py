"""The findings and the charts for the page of probabilities."""

from matplotlib.figure import Figure

from sim.common.wording import number, percent
from sim.result import Result, Row
from sim.studies.common.probabilities.charts import grid_chart


def table_chart(tables: Result, name: str, title: str, x_label: str, y_label: str = "value") -> Figure:
    """A line for each row of the named table."""
    return grid_chart(tables.contents[name], title, x_label, y_label)


def _row(tables: Result, name: str, key: str, value: object) -> Row:
    return next(row for row in tables.rows(name) if row[key] == value)


def findings_by_table(tables: Result) -> dict[str, str]:
    """A sentence on each of the main tables, by its name. `tables` is the result of `sim table` with no options."""
    plain, edged = (_row(tables, "checks_by_advantage", "advantage", edge) for edge in (0, 1))
    dc = min((key for key in plain if key.startswith("DC")), key=lambda key: abs(plain[key] - 0.5))
    without, with_one = percent(plain[dc], 0), percent(edged[dc], 0)
    checks = f"At {dc}, an ordinary stat passes {without} of checks, and {with_one} with advantage."
    equals = _row(tables, "clashes_by_advantage", "advantage", 0)["against 0"]
    d20, pool = (_row(tables, "advantage", "pool", dice) for dice in ("1d20", "3d6"))
    surprised = _row(tables, "initiative", "surprised", "the party")
    found = {
        "checks_by_advantage": checks,
        "clashes": f"Between equals, whoever starts a clash wins it {percent(equals)} of the time.",
        "advantage": f"One advantage adds {number(d20['adv 1'])} to a d20 and {number(pool['adv 1'])} to 3d6. "
        f"A second adds {number(d20['adv 2'] - d20['adv 1'])} and {number(pool['adv 2'] - pool['adv 1'])} more.",
        "damage": _on_defense(tables.rows("damage")),
        "initiative": f"A surprised fighter still acts first in {percent(surprised['1 v 1'], 0)} of duels, "
        f"and a surprised party of four in {percent(surprised['4 v 4'], 0)} of even fights.",
    }
    exact = all(row["method"] == "exact" for name in tables.contents for row in tables.rows(name))
    return found | {"method": "The probability tables are exact" + ("." if exact else " unless marked as sampled.")}


def _on_defense(rows: list[Row]) -> str:
    losses = sorted((1 - row["def 3"] / row["def 0"], row["weapon"]) for row in rows if row["def 0"] > 0)
    if not losses:
        return "No weapon does any damage in ordinary hands."
    (least, best), (most, worst) = losses[0], losses[-1]
    share = f"only {percent(least, 0)}" if least > 0 else "none"
    others = f", but {share} of {best}'s" if percent(least, 0) != percent(most, 0) else ""
    return f"In ordinary hands, a defense of 3 stops {percent(most, 0)} of {worst}'s damage{others}."
