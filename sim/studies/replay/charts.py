"""The chart of `sim replay`: each side's health as the rounds go by."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sim.output.drawing import BLUE, ORANGE, RULE, label, new_figure, styled
from sim.result import Result
from sim.studies.replay.player import playbacks_of

_MOST_FIGHTS = 6


@styled
def draw(result: Result) -> Figure | None:
    if not (playbacks := playbacks_of(result)[-_MOST_FIGHTS:]):
        return None
    figure = new_figure(f"{result.meta['title']}: {result.meta['findings'][0].rstrip('.')}", 0.7 + 2.3 * len(playbacks))
    for playback, axes in zip(playbacks, figure.subplots(len(playbacks), squeeze=False)[:, 0], strict=True):
        health, turns, steps = dict[int, int](), playback["turns"], playback["steps"]
        starters = {who: playback["cast"][who] for who in steps[0]["fighters"]}
        left = []
        for turn, end in zip(turns, [*(turn["first"] for turn in turns[1:]), len(steps)], strict=True):
            for step in steps[turn["first"] : end]:
                health |= {who: change["health"] for who, change in step["fighters"].items() if "health" in change}
            left.append(dict(health))
        rounds = [turn["round"] for turn in turns]
        times = [
            now - 1 + rounds[: at + 1].count(now) / rounds.count(now) if now else 0 for at, now in enumerate(rounds)
        ]
        for side, colour, dashes in (("party", BLUE, "-"), ("foes", ORANGE, "--")):
            own = [who for who, row in starters.items() if row["side"] == side]
            most = sum(starters[who]["max_health"] for who in own)
            shares = [sum(each[who] for who in own) / most for each in left]
            axes.plot(times, shares, dashes, color=colour, label=f"the {side}", clip_on=False)
        axes.set(xlabel="rounds played", ylabel="health left", xlim=(0, None), ylim=(0, 1))
        axes.set_title(label(playback["title"], 70) * (playback["title"] != result.meta["title"]), loc="left")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="y", color=RULE, lw=0.5)
        axes.legend(frameon=False)
    return figure
