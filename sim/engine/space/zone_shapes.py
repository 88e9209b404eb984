"""Where a zone lies: whether a place is in it, and whether a straight line passes through it."""

import math

from sim.engine.space.geometry import length
from sim.engine.space.terrain import span_between
from sim.engine.state.codes import NOBODY, SLACK
from sim.engine.state.fight import Fight, Zone
from sim.jit.decorators import compiled, inlined


@inlined
def is_sphere(zone: Zone) -> bool:
    """An encounter's own zone is a rectangle, which covers the ground at any height."""
    return zone.maker != NOBODY


@inlined
def affects(fight: Fight, zone: Zone, who: int) -> bool:
    """An aura does nothing while the fighter that it follows is out."""
    is_on = zone.follows == NOBODY or fight.fighters[zone.follows].health > 0
    return is_on and zone.sides >> fight.fighters[who].side & 1 == 1


@compiled
def feet_outside(zone: Zone, x: float, y: float, z: float) -> float:
    """How far a place is from the zone. It is 0 or less inside."""
    if is_sphere(zone):
        return length(length(x - zone.x, y - zone.y), z - zone.z) - zone.half_x
    beyond_x, beyond_y = abs(x - zone.x) - zone.half_x, abs(y - zone.y) - zone.half_y
    return length(beyond_x, beyond_y) if min(beyond_x, beyond_y) > 0 else max(beyond_x, beyond_y)


@inlined
def contains(zone: Zone, x: float, y: float, z: float) -> bool:
    return feet_outside(zone, x, y, z) <= SLACK


@compiled
def entry_into(zone: Zone, x: float, y: float, far_x: float, far_y: float, z: float) -> float:
    """The share of a level line, from 0 to 1, that comes before its first point in the zone. Infinite if none is."""
    dx, dy = far_x - x, far_y - y
    if not is_sphere(zone):
        in_x, out_x = span_between(zone.x - zone.half_x, zone.x + zone.half_x, x, dx)
        in_y, out_y = span_between(zone.y - zone.half_y, zone.y + zone.half_y, y, dy)
        enters = max(in_x, in_y, 0.0)
        return enters if enters <= min(out_x, out_y, 1.0) else math.inf
    feet = max(length(dx, dy), SLACK)
    ahead = ((zone.x - x) * dx + (zone.y - y) * dy) / feet
    nearest = min(max(ahead / feet, 0.0), 1.0)
    if not contains(zone, x + nearest * dx, y + nearest * dy, z):
        return math.inf
    apart = length(length(zone.x - x, zone.y - y), zone.z - z)
    half_chord = math.sqrt(max(0.0, zone.half_x * zone.half_x - apart * apart + ahead * ahead))
    return min(max((ahead - half_chord) / feet, 0.0), 1.0)


@inlined
def is_crossed(zone: Zone, x: float, y: float, far_x: float, far_y: float, z: float) -> bool:
    return entry_into(zone, x, y, far_x, far_y, z) < math.inf
