"""Heights, distances and bearings."""

import math
from itertools import pairwise

SLACK = 1e-6
# The rules do not say how far short of an edge a fighter stops.
EDGE = 0.02


def within(one, other, feet):
    return math.dist(one, other) <= feet + SLACK


def across(one, other):
    return math.dist(one[:2], other[:2])


def bearing(origin, goal):
    """A level unit vector, or None between two points on one spot."""
    length = across(origin, goal)
    return ((goal[0] - origin[0]) / length, (goal[1] - origin[1]) / length) if length > SLACK else None


def along(origin, way, feet):
    return origin[0] + way[0] * feet, origin[1] + way[1] * feet


class Ground:
    def __init__(self, encounter, margin, starts):
        self.terrain = encounter.terrain
        margin = math.inf if margin == "unlimited" else margin
        spots = [*starts, *(thing.at for thing in encounter.objects)]
        spots += [(x, y) for area in [*self.terrain, *encounter.zones] for x in area.x for y in area.y]
        around = [(min(axis) - margin, max(axis) + margin) for axis in zip(*spots, strict=True)]
        self.spans = [encounter.bounds.x, encounter.bounds.y] if encounter.bounds else around

    def holds(self, spot):
        return all(low - SLACK <= at <= high + SLACK for at, (low, high) in zip(spot, self.spans, strict=False))

    def room(self, origin, way, feet):
        """The part of `feet` that is left before the ground ends."""
        axes = zip(origin, way, self.spans, strict=False)
        return max(0, min([feet, *((span[step > 0] - at) / step for at, step, span in axes if abs(step) > 1e-12)]))

    def height(self, x, y):
        """A later rectangle lies over an earlier one, and an edge counts as its higher side."""
        return max(self.heights_near(x, y, 1e-9))

    def heights_near(self, x, y, feet=SLACK):
        return {self._under(x + dx, y + dy) for dx in (-feet, feet) for dy in (-feet, feet)}

    def _under(self, x, y):
        """What lies beyond the end of the ground does not count."""
        x, y = (min(max(at, low + 1e-9), high - 1e-9) for at, (low, high) in zip((x, y), self.spans, strict=True))
        under = [area for area in self.terrain if area.x[0] <= x <= area.x[1] and area.y[0] <= y <= area.y[1]]
        return under[-1].height if under else 0

    def profile(self, origin, goal):
        """The level stretches of a straight path, as (feet at its start, feet at its end, height)."""
        way, length = bearing(origin, goal), across(origin, goal)
        if not way:
            return []
        edges = {
            (edge - origin[axis]) / way[axis]
            for area in self.terrain
            for axis, span in enumerate((area.x, area.y))
            for edge in span
            if way[axis]
        }
        cuts = sorted({0, length} | {feet for feet in edges if 0 < feet < length})
        stretches = [(start, end) for start, end in pairwise(cuts) if end - start > 1e-7]
        return [(start, end, self.height(*along(origin, way, (start + end) / 2))) for start, end in stretches]

    def slide(self, origin, way, feet, deepest):
        """The feet covered before a wall or a drop past `deepest`, the height there, and whether a drop ended it."""
        level, feet = origin[2], self.room(origin, way, feet)
        for start, _, height in self.profile(origin, along(origin, way, feet)):
            if not level - deepest <= height <= level:
                return start, level, height < level
            level = height
        return feet, level, False

    def ledge_near(self, spot, reach, highest):
        """Ledges are looked for square to the axes, as their faces are."""
        for way in ((1, 0), (-1, 0), (0, 1), (0, -1)):
            stretches = self.profile(spot, along(spot, way, self.room(spot, way, reach + 1e-4)))
            if 0 < next((height - spot[2] for *_, height in stretches if height != spot[2]), 0) <= highest:
                return True
        return False
