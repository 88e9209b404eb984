"""Plays line-ups for their totals, as `fight` and `matrix` do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

from sim.game.game import Game
from sim.game.lineups import Lineup
from sim.simulation.fights.job import FightJob, ScenarioSetup
from sim.simulation.fights.packed_scenario import PackedScenario
from sim.simulation.fights.totals import Counts, play_for_totals
from sim.simulation.run_options import RunOptions
from sim.stats.policies import ByPolicy


@dataclass(frozen=True)
class Played:
    lineup: Lineup
    counts: Counts


def play(
    game: Game, lineups: Sequence[Lineup], options: RunOptions, successes: Callable[[Counts], ByPolicy] = Counts.wins
) -> tuple[list[Played], float]:
    """Each line-up's counts, and the seconds spent playing. A precision applies to the rate of `successes`."""
    setups = [
        ScenarioSetup(
            partial(PackedScenario.pack, game, each), options.agents, len(each.entrants), each.arguments, (game,)
        )
        for each in lineups
    ]
    precision = options.precision_of(successes)
    scenes = [(lineup.arguments, lineup.encounter.distance) for lineup in lineups]
    with options.runner(game, scenes, successes.__name__) as runner:
        totals = runner.run(
            [FightJob(each, play_for_totals, options.seed, options.fights, 1, precision) for each in setups]
        )
    return [Played(*pair) for pair in zip(lineups, totals, strict=True)], runner.seconds
