"""Plays line-ups for their totals, as `fight` and `matrix` do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sim.agents.learning.play import Play
from sim.game.game import Game
from sim.game.lineups import Lineup
from sim.game.versions.fingerprints import Fingerprints
from sim.simulation.fights.job import FightJob, ScenarioSetup
from sim.simulation.fights.totals import Counts, play_for_totals
from sim.simulation.learning.learner import Learner
from sim.simulation.learning.lessons import Lesson
from sim.simulation.run_options import RunOptions
from sim.stats.policies import ByPolicy


@dataclass(frozen=True)
class Played:
    lineup: Lineup
    counts: Counts
    play: Play | None


def play(
    game: Game, lineups: Sequence[Lineup], options: RunOptions, successes: Callable[[Counts], ByPolicy] = Counts.wins
) -> tuple[list[Played], float]:
    """Each line-up's counts, and the seconds spent playing. A precision applies to the rate of `successes`."""
    setups = [ScenarioSetup.of(game, each, options.agents) for each in lineups]
    precision = options.precision_of(successes)
    scenes = [(lineup.arguments, lineup.encounter.distance) for lineup in lineups]
    fingerprints = Fingerprints(game)
    lessons = [Lesson.of_fight(each, fingerprints.of(each), setup) for each, setup in zip(lineups, setups, strict=True)]
    with options.runner(game, scenes, successes.__name__) as runner:
        plays = Learner(runner, options.plays).stored_plays(game, lessons)
        jobs = [
            FightJob(setup, play, play_for_totals, options.seed, options.fights, 1, precision)
            for setup, play in zip(setups, plays, strict=True)
        ]
        totals = runner.run(jobs)
    return [Played(*each) for each in zip(lineups, totals, plays, strict=True)], runner.seconds
