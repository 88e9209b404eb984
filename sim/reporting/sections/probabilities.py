"""The findings and the charts for the page of probabilities."""

from matplotlib.figure import Figure

from sim.common.wording import listed, number, percent
from sim.result import Result, Row
from sim.studies.common.probabilities.charts import grid_chart


def table_chart(tables: Result, name: str, title: str, x_label: str, y_label: str = "value") -> Figure:
    """A line for each row of the named table."""
    return grid_chart(tables.contents[name], title, x_label, y_label)


def _row(tables: Result, name: str, key: str, value: object) -> Row:
    return next(row for row in tables.rows(name) if row[key] == value)


def findings_by_table(tables: Result) -> dict[str, str]:
    """A sentence on each of the main tables that the game has, by its name.

    `tables` is the result of `sim table` with no options.
    """
    writers = {
        "checks_by_advantage": _on_checks,
        "to_hit": _on_hitting,
        "clashes": _on_clashes,
        "advantage": _on_advantage,
        "damage": _on_defense,
        "attack_damage": _on_attacks,
        "initiative": _on_surprise,
    }
    found = {name: write(tables) for name, write in writers.items() if name in tables}
    exact = all(row["method"] == "exact" for name in tables.contents for row in tables.rows(name))
    return found | {"method": "The probability tables are exact" + ("." if exact else " unless marked as sampled.")}


def _even_dc(row: Row) -> str:
    return min((key for key in row if key.startswith("DC")), key=lambda key: abs(row[key] - 0.5))


def _on_checks(tables: Result) -> str:
    plain, edged = (_row(tables, "checks_by_advantage", "advantage", edge) for edge in (0, 1))
    dc = _even_dc(plain)
    without, with_one = percent(plain[dc], 0), percent(edged[dc], 0)
    return f"At {dc}, an ordinary stat passes {without} of checks, and {with_one} with advantage."


def _on_hitting(tables: Result) -> str:
    worse, plain, better = (_row(tables, "to_hit", "advantage", edge) for edge in (-1, 0, 1))
    dc = _even_dc(plain)
    return (
        f"At {dc}, an attack of {plain['roll']} hits {percent(plain[dc], 0)} of the time: "
        f"{percent(better[dc], 0)} with advantage, and {percent(worse[dc], 0)} with disadvantage."
    )


def _on_attacks(tables: Result) -> str:
    dc = _even_dc(_row(tables, "to_hit", "advantage", 0))
    rows = sorted(tables.rows("attack_damage"), key=lambda row: row[dc])
    least = f", and with {rows[0]['weapon']} {number(rows[0][dc], 1)}" if rows[0][dc] < rows[-1][dc] else ""
    return f"At {dc}, an attack with {rows[-1]['weapon']} does {number(rows[-1][dc], 1)} damage on average{least}."


def _on_clashes(tables: Result) -> str:
    equals = _row(tables, "clashes_by_advantage", "advantage", 0)["against 0"]
    return f"Between equals, whoever starts a clash wins it {percent(equals)} of the time."


def _on_advantage(tables: Result) -> str:
    pools = {row["pool"]: row for row in tables.rows("advantage")}
    usual = {words: pools[dice] for dice, words in (("1d20", "a d20"), ("3d6", "3d6")) if dice in pools}
    rows = usual or dict(list(pools.items())[:2])
    gains = listed([f"{number(row['adv 1'])} to {words}" for words, row in rows.items()])
    more = [number(row["adv 2"] - row["adv 1"]) for row in rows.values() if "adv 2" in row]
    return f"One advantage adds {gains}. Another adds " + (f"{listed(more)} more." if more else "nothing.")


def _on_surprise(tables: Result) -> str:
    surprised = _row(tables, "initiative", "surprised", "the party")
    return (
        f"A surprised fighter still acts first in {percent(surprised['1 v 1'], 0)} of duels, "
        f"and a surprised party of four in {percent(surprised['4 v 4'], 0)} of even fights."
    )


def _on_defense(tables: Result) -> str:
    rows = tables.rows("damage")
    if "def 3" not in rows[0]:
        top = max(rows, key=lambda row: row["def 0"])
        return f"No weapon hits harder than {top['weapon']}, with {number(top['def 0'], 1)} damage on average."
    losses = sorted((1 - row["def 3"] / row["def 0"], row["weapon"]) for row in rows if row["def 0"] > 0)
    if not losses:
        return "No weapon does any damage in ordinary hands."
    (least, best), (most, worst) = losses[0], losses[-1]
    share = f"only {percent(least, 0)}" if least > 0 else "none"
    others = f", but {share} of {best}'s" if percent(least, 0) != percent(most, 0) else ""
    return f"In ordinary hands, a defense of 3 stops {percent(most, 0)} of {worst}'s damage{others}."
