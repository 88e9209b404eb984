"""Plays the first fights of the main run again, to record them or to let other agents play them."""

from dataclasses import dataclass, replace
from functools import partial

from sim.agents.learning.play import Play
from sim.agents.selection import agent_of
from sim.execution.jobs import P
from sim.execution.runner import Runner
from sim.game.game import Game
from sim.simulation.fights.job import Collector, FightJob, ScenarioSetup
from sim.simulation.fights.recording import play_for_events
from sim.simulation.play_lineups import Played, plays_for
from sim.simulation.run_options import RunOptions, are_slow
from sim.studies.fight.kinds import Kind, kinds_of
from sim.studies.fight.turn_records import FightRecord, Reader

FEWEST_SAMPLED, _MOST_SAMPLED = 20, 200
_STEPS_SAMPLED, _MOST_STEPS = 7_000, 200_000  # turns and activations: for a duel as a rule, and at most
_CROWD_FACTOR = 2.5


@dataclass(frozen=True)
class Reruns:
    """How much is played again depends on the main run's counts, and never on the clock."""

    runner: Runner
    game: Game
    played: Played
    options: RunOptions
    kinds: list[Kind]
    setup: ScenarioSetup
    play: Play | None

    @classmethod
    def of(cls, runner: Runner, game: Game, played: Played, options: RunOptions) -> "Reruns":
        setup = ScenarioSetup.of(game, played.lineup, options.agents)
        return cls(runner, game, played, options, kinds_of(played.lineup), setup, played.play)

    def with_tactical(self, side: int) -> "Reruns":
        """The same fights with no priority lists on this side, and the play that is learned for them."""
        party, foes = self.setup.agents
        lineup = self.played.lineup
        setup = ScenarioSetup.of(self.game, lineup, ("tactical", foes) if side == 0 else (party, "tactical"))
        return replace(self, setup=setup, play=plays_for(self.runner, self.game, [lineup], [setup], self.options)[0])

    def played_by(self, agent: str, side: int) -> list[Kind]:
        own = self.setup.agents[side]
        return [kind for kind in self.kinds if kind.side == side and agent_of(kind.sheet, own) == agent]

    @property
    def steps(self) -> float:
        """The turns and activations of an average fight."""
        counts = self.played.counts
        return max(1.0, (counts.activations + int(counts.endings.sum())) / counts.fights)

    def fights_within(self, steps: int) -> int:
        """As many fights as take about this many steps. A crowd, whose main run is slow too, is allowed more."""
        return int(steps * min(self.setup.fighters / 2, _CROWD_FACTOR) / self.steps)

    def run(self, purpose: str, collect: Collector[P], fights: int) -> P:
        """Its time is not counted. `purpose` is shown with its progress, and tells it from the other reruns."""
        job = FightJob(self.setup, self.play, collect, self.options.seed, fights)
        job.key = job.key, purpose
        return self.runner.run_aside([job], f"fights played {purpose}")[0]

    def sample(self) -> list[FightRecord]:
        """It is empty if the fights are too few or too long to learn anything from in a moment."""
        available = self.played.counts.fights // (10 if are_slow(self.setup.agents) else 1)
        size = min(available, _MOST_SAMPLED, max(FEWEST_SAMPLED, self.fights_within(_STEPS_SAMPLED)))
        if size < FEWEST_SAMPLED or size * self.steps > _MOST_STEPS:
            return []
        fights, reader = self.run("again", partial(play_for_events, Reader.KINDS), size), Reader(self.setup.packed)
        return [reader.read(number, events) for number, events in enumerate(fights, 1)]
