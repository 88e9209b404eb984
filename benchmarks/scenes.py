"""Challenges rolled with dice, and the fights of an adventure against the same fights alone."""

import statistics

from fights import CASES
from measuring import REPEATS, show

import sim
from sim.common.files import STARTER


def challenges():
    game, rates = sim.load(STARTER), {}
    for name, challenge in game.data.challenges.items():
        runs = [
            sim.challenge(game, name, f"mage@{challenge.level}", fights=2 * 10**6, workers=1) for _ in range(REPEATS)
        ]
        rates[name] = statistics.median(run.meta["trials"] / run.meta["seconds"] for run in runs)
    for name in (min(rates, key=rates.get), max(rates, key=rates.get)):
        show(f"challenge {name}: trials a second on one core", f"{rates[name] / 1e6:.1f} M", ">= 5 M")


def adventures():
    for file, encounter, fights in ((CASES, "brawl", 50_000), (STARTER, "skirmish", 2_000)):
        game = sim.load(file, set={"rules.max_rounds": 100})
        party = [each.who for each in game.data.encounters[encounter].party]
        steps = [{"fight": encounter}, {"rest": "long"}, {"fight": encounter}]
        game = sim.load(game, {"adventures.twice": {"party": party, "steps": steps}})
        ratios = []
        for _ in range(REPEATS):
            pair = (
                sim.adventure(game, "twice", fights=fights, workers=1),
                sim.fight(game, encounter, fights=fights, workers=1),
            )
            within, alone = (result.meta["activations"] / result.meta["seconds"] for result in pair)
            ratios.append(within / alone)
        show(f"{encounter} in an adventure: its speed over that of fight", f"{statistics.median(ratios):.2f}", ">= 0.5")
