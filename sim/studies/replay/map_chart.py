"""The map in the chart of `sim replay`: where each fighter went, and every zone and area of the fight."""

from collections import defaultdict
from typing import Any

from matplotlib.axes import Axes
from matplotlib.patches import Circle, Polygon, Rectangle

from sim.common.wording import some_of
from sim.output.drawing import BAND, BLUE, INK, MUTED, ORANGE, label
from sim.result import Row
from sim.studies.replay.outlines import Point

_COLOURS = {"party": BLUE, "foes": ORANGE}
_ZONE = "#6a3d9a"
_MOST_AREAS = 12
_MOST_NAMES = 12


def draw_map(axes: Axes, playback: dict[str, Any]) -> None:
    cast, steps = playback["cast"], playback["steps"]
    paths, state = defaultdict[int, list[Point]](list), defaultdict[int, Row](dict)
    zones, areas = dict[tuple[Any, ...], None](), dict[tuple[Any, ...], None]()
    for step in steps:
        for who, change in step["fighters"].items():
            state[who] |= change
            if change.keys() & {"x", "y"}:
                paths[who].append((state[who]["x"], state[who]["y"]))
        for zone in filter(None, step["zones"].values()):
            zones[(zone["x"], zone["y"]), zone["radius"], zone["condition"], zone["follows"] is not None] = None
        areas |= {(cast[area["who"]]["side"], area["skill"], *area["corners"]): None for area in step["areas"]}
    for area in playback["terrain"]:
        height = f"{abs(area['height']):g} ft {'down' if area['height'] < 0 else 'up'}"
        _rectangle(axes, area, height, facecolor=BAND, edgecolor=MUTED)
    for zone in playback["zones"]:
        _rectangle(axes, zone, zone["condition"], facecolor=(_ZONE, 0.1), edgecolor=_ZONE)
    for centre, radius, condition, is_aura in list(zones)[:_MOST_AREAS]:
        axes.add_patch(Circle(centre, radius, facecolor=(_ZONE, 0.1), edgecolor=_ZONE, ls=":" if is_aura else "-"))
        _note(axes, label(condition) + " (aura, as made)" * is_aura, (centre[0], centre[1] + radius), _ZONE, "center")
    for side, colour in _COLOURS.items():
        own = [area for area in list(areas)[:_MOST_AREAS] if area[0] == side]
        name = f"areas of {some_of([*dict.fromkeys(label(skill) for _, skill, *_ in own)], 3)}" if own else ""
        for index, (_, _, *corners) in enumerate(own):
            axes.add_patch(
                Polygon(corners, facecolor=(colour, 0.07), edgecolor=colour, lw=0.6, label=name * (not index))
            )
        for who, path in ((who, path) for who, path in paths.items() if cast[who]["side"] == side):
            axes.plot(*zip(*path, strict=True), color=colour, lw=1.2)
            axes.plot(*path[0], "o" if side == "party" else "s", color=colour)
            if len(paths) <= _MOST_NAMES:
                _note(axes, f"  {label(cast[who]['fighter'])}", path[0], INK, "left")
    axes.set(xlabel="feet. Each fighter's path starts at its name.", ylabel="feet")
    axes.set_aspect("equal", adjustable="datalim")
    if areas:
        first = f"the first {_MOST_AREAS} of {len(areas)}" if len(areas) > _MOST_AREAS else None
        axes.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 1.02), ncols=2, fontsize=9, title=first)


def _rectangle(axes: Axes, area: Row, text: str, **look: Any) -> None:
    width, height = area["right"] - area["left"], area["top"] - area["bottom"]
    # As an artist it leaves the view alone, since a wall or a marsh may run far beyond the fight.
    axes.add_artist(Rectangle((area["left"], area["bottom"]), width, height, **look))
    _note(axes, label(text), (area["left"] + width / 2, area["bottom"] + height / 2), look["edgecolor"], "center")


def _note(axes: Axes, text: str, place: Point, colour: str, align: str) -> None:
    axes.text(*place, text, color=colour, size=8.5, ha=align, va="bottom", clip_on=True, in_layout=False)
