"""The tables from which a replayed fight is drawn: its fighters, their resources and areas, and the ground."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from sim.game.lineups import SIDES
from sim.game.schema.definition import Terrain, Zone
from sim.game.schema.effects import SHAPES, AreaKeys, Effect, all_effects
from sim.jit.records import Ints
from sim.result import Row, Table
from sim.simulation.fights.packed_scenario import PackedScenario
from sim.studies.replay.pools import pools_of

NAMES = ("cast", "resources", "areas", "bounds", "terrain", "zones", "objects")


class ReplayedFight(NamedTuple):
    packed: PackedScenario
    party: Ints | None = None  # what an adventure's party brings to it


def map_tables(fights: Mapping[int | None, ReplayedFight]) -> dict[str, Table]:
    """`fights` has each under its step of the adventure, or under None. A table with no rows is left out."""
    found = defaultdict[str, list[Row]](list)
    for step, fight in fights.items():
        for name, row in _rows(fight):
            found[name].append({"step": step} | row)
    return {name: Table.of(name.capitalize(), found[name], only=[]) for name in NAMES if found[name]}


def _rows(fight: ReplayedFight) -> Iterator[tuple[str, Row]]:
    lineup, game = fight.packed.lineup, fight.packed.game
    for each, pools in zip(lineup.entrants, pools_of(*fight), strict=True):
        most = {"max_health": each.sheet.value("health"), "max_stamina": each.sheet.value("stamina")}
        yield "cast", {"side": SIDES[each.side], "fighter": each.label} | most
        for name, pool in pools.items():
            amounts = {"start": pool.start, "max": pool.most, "refill": game.data.resources[name].refill}
            yield "resources", {"fighter": each.label, "resource": name} | amounts
    for name in dict.fromkeys(name for _, name in fight.packed.names.skills):
        skill = game.data.skills[name]
        areas = (
            _area(each) for each in (skill, *all_effects(skill.effects)) if each.shape and each.around != "previous"
        )
        yield from (("areas", {"skill": name} | area) for area in areas)
    if math.isfinite((arena := lineup.arena(game.rules)).left):
        yield "bounds", arena._asdict()
    yield from (("terrain", _edges(area) | {"height": area.height}) for area in lineup.encounter.terrain)
    yield from (("zones", _edges(zone) | {"condition": zone.condition}) for zone in lineup.encounter.zones)
    for thing in lineup.encounter.objects:
        yield "objects", {"item": thing.item, "x": thing.at[0], "y": thing.at[1]}


def _edges(area: Terrain | Zone) -> Row:
    return {"left": area.x[0], "right": area.x[1], "bottom": area.y[0], "top": area.y[1]}


def _area(area: AreaKeys) -> Row:
    shape = str(area.shape)
    on_user = shape != "radius" or area.around == "self" or (isinstance(area, Effect) and area.to == "self")
    spread = None if shape == "radius" else getattr(area, SHAPES[shape])
    return {"shape": shape, "feet": getattr(area, shape), "spread": spread, "around": "self" if on_user else "target"}
