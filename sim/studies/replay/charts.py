"""Charts of one character, and of the fighters of one fight."""

from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator, PercentFormatter

from sim.output.drawing import BLUE, ORANGE, RULE, label, new_figure, styled
from sim.output.player import films_of
from sim.result import Result

_MOST_FIGHTS = 6


@styled
def sheet(result: Result) -> Figure | None:
    if "sheet" not in result:
        return None
    (row,), names = result.rows("sheet"), result.meta["attributes"]
    best = max(row[name] for name in names)
    highest = " and ".join(label(name) for name in names if row[name] == best)
    about = f"is highest in {highest}" if min(row[name] for name in names) < best else "is even in all its attributes"
    figure = new_figure(f"{label(row['name'])} at level {row['level']} {about}", 8.6, 1.1 + 0.3 * len(names))
    axes = figure.subplots()
    axes.bar_label(axes.barh(range(len(names)), [row[name] for name in names], 0.62, color=BLUE), padding=4)
    axes.set_yticks(range(len(names)), list(map(label, names)))
    axes.xaxis.set_major_locator(MaxNLocator(integer=True))
    axes.set(xlabel="stat, without gear or conditions", ylim=(len(names) - 0.5, -0.5))
    return figure


@styled
def replay(result: Result) -> Figure | None:
    if not (films := films_of(result)[-_MOST_FIGHTS:]):
        return None
    figure = new_figure(
        f"{result.meta['title']}: {result.meta['findings'][0].rstrip('.')}", 8.6, 0.7 + 2.3 * len(films)
    )
    for film, axes in zip(films, figure.subplots(len(films), squeeze=False)[:, 0], strict=True):
        health, turns, steps = dict[int, int](), film["turns"], film["steps"]
        starters = {who: film["cast"][who] for who in steps[0]["fighters"]}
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
        axes.set_title(label(film["title"], 70) * (film["title"] != result.meta["title"]), loc="left")
        axes.xaxis.set_major_locator(MaxNLocator(integer=True))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.grid(axis="y", color=RULE, lw=0.5)
        axes.legend(frameon=False)
    return figure
