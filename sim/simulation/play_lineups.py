"""Plays line-ups for their totals, as `fight` and `matrix` do."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from sim.agents.learning.play import Play
from sim.execution.runner import Runner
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
    with runner_for(game, lineups, options, successes) as runner:
        played = play_with(runner, game, lineups, options, successes)
    return played, runner.seconds


def runner_for(
    game: Game, lineups: Sequence[Lineup], options: RunOptions, successes: Callable[[Counts], ByPolicy] = Counts.wins
) -> Runner:
    scenes = [(lineup.arguments, lineup.encounter.distance) for lineup in lineups]
    return options.runner(game, scenes, successes.__name__)


def play_with(
    runner: Runner,
    game: Game,
    lineups: Sequence[Lineup],
    options: RunOptions,
    successes: Callable[[Counts], ByPolicy] = Counts.wins,
) -> list[Played]:
    """As `play`, for a study that has more work for the same runner."""
    setups = [ScenarioSetup.of(game, each, options.agents) for each in lineups]
    plays, precision = plays_for(runner, game, lineups, setups, options), options.precision_of(successes)
    jobs = [
        FightJob(setup, play, play_for_totals, options.seed, options.fights, 1, precision)
        for setup, play in zip(setups, plays, strict=True)
    ]
    return [Played(*each) for each in zip(lineups, runner.run(jobs), plays, strict=True)]


def plays_for(
    runner: Runner, game: Game, lineups: Sequence[Lineup], setups: Sequence[ScenarioSetup], options: RunOptions
) -> list[Play | None]:
    """The play for each line-up, which is learned now if it is not stored."""
    fingerprints = Fingerprints(game)
    lessons = [Lesson.of_fight(each, fingerprints.of(each), setup) for each, setup in zip(lineups, setups, strict=True)]
    return Learner(runner, options.plays).stored_plays(game, lessons)
