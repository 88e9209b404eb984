"""The starter's shipped play against the hand-written agent. `matches.py` runs this in a checkout that has both."""

from itertools import combinations
from statistics import fmean

from measuring import show

import sim
from sim.agents.mind import Agent
from sim.common.files import STARTER
from sim.game.player_options import player_builds
from sim.simulation.fights.results import play_for_results
from sim.simulation.fights.simulator import Simulator
from sim.simulation.learning.stored_play import shipped_play
from sim.simulation.run_options import USUAL_AGENTS
from sim.simulation.scenarios import GameVersion, Scenario

GAME, LEVELS = sim.load(STARTER), (1, 5, 10)
VERSION, BUILDS = GameVersion(GAME), player_builds(GAME)


def score(sides, previous, fights):
    """The party's score, when the previous agent takes the tactical agent's place on the sides in `previous`."""
    packed = VERSION.packed(Scenario("match", *sides), USUAL_AGENTS)
    simulator = Simulator(packed, shipped_play())
    for who, entrant in enumerate(packed.lineup.entrants):
        if entrant.side in previous and simulator.mind.agents[who] != Agent.SCRIPTED:
            simulator.mind.agents[who] = Agent.PREVIOUS
    return float(play_for_results(simulator, 1, 1, fights).scores.mean())


# Each duel is played both ways round, so that the builds' own strength cancels out.
duels = {
    (level, pair): (score(sides, [1], 800) + 1 - score(sides, [0], 800)) / 2
    for level in LEVELS
    for pair in combinations(BUILDS, 2)
    for sides in [[f"{build}@{level}" for build in pair]]
}
by_level = {level: fmean(each for key, each in duels.items() if key[0] == level) for level in LEVELS}
by_build = {build: fmean(each for key, each in duels.items() if build in key[1]) for build in BUILDS}
show("score against the previous agent, in duels", f"{fmean(duels.values()):.1%}", ">= 60%")
print("   ", ", ".join(f"level {level} {each:.1%}" for level, each in by_level.items()))
show("the least in the duels of one build", f"{min(by_build.values()):.1%}", ">= 50%")
print("   ", ", ".join(f"{build} {each:.0%}" for build, each in by_build.items()))
for name in GAME.data.encounters:
    usual, party, foes = (score([name], previous, 2_400) for previous in ([0, 1], [1], [0]))
    gains = f"{100 * (party - usual):+.0f}, {100 * (usual - foes):+.0f}"
    show(f"{name}: points gained as the party, and as the foes", gains, ">= -3")
