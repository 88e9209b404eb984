"""Where the ground of a fight ends."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from sim.game.schema.definition import Encounter, Rules, Terrain, Zone

Spot = tuple[float, float]
_ROUNDING = 1e-6  # feet


class Arena(NamedTuple):
    """The least and the greatest x and y of the ground. They are infinite if it has no end."""

    left: float
    right: float
    bottom: float
    top: float

    def holds(self, x: float, y: float) -> bool:
        return self.left <= x <= self.right and self.bottom <= y <= self.top

    def ends_at(self, x: float, y: float) -> bool:
        return min(x - self.left, self.right - x, y - self.bottom, self.top - y) < _ROUNDING

    def __str__(self) -> str:
        return f"x = [{self.left:g}, {self.right:g}], y = [{self.bottom:g}, {self.top:g}]"


def arena_of(rules: Rules, encounter: Encounter, starts: Sequence[Spot]) -> Arena:
    """The encounter's own bounds, or else the box around all that is in it, with `arena_margin` on each side."""
    if encounter.bounds:
        return Arena(*encounter.bounds.x, *encounter.bounds.y)
    margin = math.inf if rules.arena_margin == "unlimited" else rules.arena_margin
    rectangles: list[Terrain | Zone] = [*encounter.terrain, *encounter.zones]
    corners = (corner for area in rectangles for corner in zip(area.x, area.y, strict=True))
    xs, ys = zip(*starts, *corners, *(thing.at for thing in encounter.objects), strict=True)
    return Arena(min(xs) - margin, max(xs) + margin, min(ys) - margin, max(ys) + margin)
