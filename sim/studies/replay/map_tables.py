"""The tables of the fighters, bounds, terrain and objects in a replayed fight, from which its map is drawn."""

import math
from collections.abc import Mapping

from sim.game.lineups import SIDES, Lineup
from sim.game.schema.definition import Rules
from sim.result import Row, Table


def map_tables(lineups: Mapping[int | None, Lineup], rules: Rules) -> dict[str, Table]:
    """`lineups` has each fight under its step of the adventure, or under None. A table with no rows is left out."""
    cast, bounds, terrain, objects = list[Row](), list[Row](), list[Row](), list[Row]()
    for step, lineup in lineups.items():
        cast += [
            {
                "step": step,
                "side": SIDES[each.side],
                "fighter": each.label,
                "max_health": each.sheet.value("health"),
                "max_stamina": each.sheet.value("stamina"),
            }
            for each in lineup.entrants
        ]
        if math.isfinite((arena := lineup.arena(rules)).left):
            bounds.append({"step": step, **arena._asdict()})
        terrain += [
            {"step": step, "left": area.x[0], "right": area.x[1], "bottom": area.y[0], "top": area.y[1]}
            | {"height": area.height}
            for area in lineup.encounter.terrain
        ]
        objects += [
            {"step": step, "item": thing.item, "x": thing.at[0], "y": thing.at[1]} for thing in lineup.encounter.objects
        ]
    found = {"cast": cast, "bounds": bounds, "terrain": terrain, "objects": objects}
    return {name: Table.of(name.capitalize(), rows, only=[]) for name, rows in found.items() if rows}
