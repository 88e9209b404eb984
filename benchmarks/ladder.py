"""How the agents rank in mirror matches of the starter's builds, and how steady the tactical one is."""

import argparse
from itertools import combinations, product

from measuring import show

import sim
from sim.common.files import STARTER
from sim.common.wording import rate_with_bounds
from sim.game.player_options import player_builds
from sim.stats.intervals import wilson

LEVELS = (1, 5, 10)
RUNGS = (
    ("tactical,random", 500, ">= 90%"),
    ("tactical,casual", 500, ""),
    ("search:16,tactical", 50, ""),
    ("search:64,tactical", 50, ""),
    ("search:256,tactical", 50, ">= 55%"),
)

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--workers")
workers, game = parser.parse_args().workers, sim.load(STARTER)
mirrors = [(build, level) for build in player_builds(game) for level in LEVELS]
for agents, fights, target in RUNGS:
    scores, seconds = {}, 0
    for seed, (build, level) in enumerate(mirrors):
        side = f"{build}@{level}"
        result = sim.fight(game, side, side, agent=agents, fights=fights, seed=seed, workers=workers)
        win, _, draw, timeout = (row["count"] for row in result.rows("outcomes"))
        scores[build, level], seconds = win + (draw + timeout) / 2, seconds + result.meta["seconds"]
    total, count = sum(scores.values()), fights * len(mirrors)
    show(
        f"{agents}: {count:,} fights in {seconds:.0f} s", rate_with_bounds(total / count, *wilson(total, count)), target
    )
    by_build = {build: sum(scores[build, level] for level in LEVELS) for build, _ in mirrors}
    print("   ", ", ".join(f"{build} {score / fights / len(LEVELS):.0%}" for build, score in by_build.items()))

# A slower or dearer weapon is never better, so whatever it gains is the agent's doing.
gains = []
for build in player_builds(game):
    for key, values in (("seconds", (1, 1.25, 1.5, 1.75)), ("stamina", (5, 7, 9, 11, 13))):
        versions = [
            sim.load(game, {f"weapons.{game.data.characters[build].weapons[0]}.{key}": each}) for each in values
        ]
        for level, foe in product((1, 5), player_builds(game)):
            if game.data.characters[foe].weapons != game.data.characters[build].weapons:
                duels = (
                    sim.fight(each, f"{build}@{level}", f"{foe}@{level}", fights=2000, workers=workers)
                    for each in versions
                )
                rates = [duel.rows("outcomes")[0]["rate"] for duel in duels]
                gains.append(max(later - earlier for earlier, later in combinations(rates, 2)))
show(f"of {len(gains)} series, those where a worse weapon gains over 5 points", sum(gain > 0.05 for gain in gains))
show("the largest such gain, in points", f"{100 * max(gains):.0f}")
