"""The chart of `sim replay`: each side's health as the rounds go by, and any resources, zones, cones and lines."""

from collections.abc import Callable
from itertools import cycle
from typing import Any

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sim.output.drawing import BLUE, ORANGE, RULE, label, new_figure, styled
from sim.result import Result, Row
from sim.studies.replay.map_chart import draw_map
from sim.studies.replay.player import playbacks_of

Playback = dict[str, Any]
Panel = Callable[[Axes, Playback], None]
_MOST_PANELS = 6
_MOST_RESOURCES = 8
_COLOURS = {"party": BLUE, "foes": ORANGE}


@styled
def draw(result: Result) -> Figure | None:
    panels: list[tuple[Panel, Playback]] = []
    for playback in reversed(playbacks_of(result)):  # of a long adventure, the last fights
        own: list[Panel] = [_draw_health]
        own += [_draw_resources] if _changed_resources(playback) else []
        own += (
            [draw_map] if playback["zones"] or any(step["zones"] or step["areas"] for step in playback["steps"]) else []
        )
        if len(panels) + len(own) > _MOST_PANELS:
            break
        panels[:0] = [(panel, playback) for panel in own]
    if not panels:
        return None
    heights = [4.2 if panel is draw_map else 2.3 for panel, _ in panels]
    figure = new_figure(f"{result.meta['title']}: {result.meta['findings'][0].rstrip('.')}", 0.7 + sum(heights))
    column = figure.subplots(len(panels), squeeze=False, height_ratios=heights)[:, 0]
    for (panel, playback), axes in zip(panels, column, strict=True):
        panel(axes, playback)
        if panel is _draw_health and playback["title"] != result.meta["title"]:
            axes.set_title(label(playback["title"], 70), loc="left")
    return figure


def _after_each_turn(playback: Playback) -> tuple[list[float], list[dict[int, Row]]]:
    """The rounds played, and the state of each fighter that has appeared, as each turn ends."""
    state, turns, steps = dict[int, Row](), playback["turns"], playback["steps"]
    states = []
    for turn, end in zip(turns, [*(turn["first"] for turn in turns[1:]), len(steps)], strict=True):
        for step in steps[turn["first"] : end]:
            state |= {who: state.get(who, {}) | change for who, change in step["fighters"].items()}
        states.append(dict(state))
    rounds = [turn["round"] for turn in turns]
    times = [now - 1 + rounds[: at + 1].count(now) / rounds.count(now) if now else 0 for at, now in enumerate(rounds)]
    return times, states


def _by_round(axes: Axes, what: str) -> None:
    axes.set(xlabel="rounds played", ylabel=what, ylim=(0, 1))
    axes.margins(x=0)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.yaxis.set_major_formatter(PercentFormatter(1))
    axes.grid(axis="y", color=RULE, lw=0.5)


def _draw_health(axes: Axes, playback: Playback) -> None:
    times, states = _after_each_turn(playback)
    starters = {who: playback["cast"][who] for who in playback["steps"][0]["fighters"]}
    for side, dashes in (("party", "-"), ("foes", "--")):
        own = [who for who, row in starters.items() if row["side"] == side]
        most = sum(starters[who]["max_health"] for who in own)
        shares = [sum(state[who]["health"] for who in own) / most for state in states]
        axes.plot(times, shares, dashes, color=_COLOURS[side], label=f"the {side}", clip_on=False)
    _by_round(axes, "health left")
    axes.legend(frameon=False)


def _changed_resources(playback: Playback) -> list[tuple[int, Row]]:
    """The rows of `resources` whose amounts change, with their fighters, but for those that refill in every turn."""
    numbers = {row["fighter"]: number for number, row in enumerate(playback["cast"])}
    seen = {
        (who, name, amount)
        for step in playback["steps"]
        for who, change in step["fighters"].items()
        for name, amount in change.get("resources", {}).items()
    }
    rows = ((numbers[row["fighter"]], row) for row in playback["resources"] if row["refill"] != "turn")
    return [(who, row) for who, row in rows if sum(each[:2] == (who, row["resource"]) for each in seen) > 1]


def _draw_resources(axes: Axes, playback: Playback) -> None:
    times, states = _after_each_turn(playback)
    changed = _changed_resources(playback)
    dashes = {side: cycle(("-", "--", ":", "-.")) for side in _COLOURS}
    for who, row in changed[:_MOST_RESOURCES]:
        side, name = playback["cast"][who]["side"], row["resource"]
        shares = [state[who]["resources"][name] / row["max"] if who in state else float("nan") for state in states]
        text = f"{label(row['fighter'], 16)}'s {label(name, 16)}, of {row['max']}"
        axes.step(times, shares, next(dashes[side]), where="post", color=_COLOURS[side], label=text, clip_on=False)
    _by_round(axes, "resources after each turn")
    more = f"the first {_MOST_RESOURCES} of {len(changed)}" if len(changed) > _MOST_RESOURCES else None
    axes.legend(frameon=False, loc="lower left", bbox_to_anchor=(0, 1.02), ncols=3, fontsize=9, title=more)
