"""The outline of a skill's area on the map, as seen from above."""

import math

from sim.result import Row

Point = tuple[float, float]
_DEGREES = 6  # between the corners of an arc


def outline(area: Row, user: Point, target: Point) -> list[Point]:
    """The corners of a row of the `areas` table. A cone or a line has none if it points at its user's own spot."""
    feet, heading = area["feet"], math.atan2(target[1] - user[1], target[0] - user[0])
    if area["shape"] == "radius":
        origin, corners = user if area["around"] == "self" else target, _arc(feet, 360)
    elif user == target:
        return []
    elif area["shape"] == "cone":
        origin, corners = user, [(0.0, 0.0)] * (area["spread"] < 360) + _arc(feet, area["spread"])
    else:
        half = area["spread"] / 2
        origin, corners = user, [(0, -half), (feet, -half), (feet, half), (0, half)]
    cos, sin = math.cos(heading), math.sin(heading)
    return [(round(origin[0] + x * cos - y * sin, 1), round(origin[1] + x * sin + y * cos, 1)) for x, y in corners]


def _arc(radius: float, degrees: float) -> list[Point]:
    count = max(1, math.ceil(degrees / _DEGREES))
    angles = (math.radians(degrees * (step / count - 0.5)) for step in range(count + 1))
    return [(radius * math.cos(angle), radius * math.sin(angle)) for angle in angles]
