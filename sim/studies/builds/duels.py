"""Plays many short runs of duels, each in a game and on a seed of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from sim.agents.learning.play import Play
from sim.errors import InputError
from sim.execution.runner import Runner
from sim.game.game import Game
from sim.game.lineups import Lineup, line_up
from sim.game.versions.fingerprints import Fingerprints
from sim.simulation.fights.job import FightJob, ScenarioSetup
from sim.simulation.fights.packed_scenario import PackedScenario
from sim.simulation.fights.totals import Counts, play_for_totals
from sim.simulation.learning.learner import Learner
from sim.simulation.learning.lessons import Lesson
from sim.simulation.run_options import USUAL_AGENTS, PlayLog

_PACKING = 200  # packing a duel takes about as long as this many fights


@dataclass(frozen=True)
class Duel:
    game: Game
    party: str
    foes: str
    seed: int
    fights: int


def skills_used(counts: Counts) -> frozenset[str]:
    """The skills that the party's fighter used at least once."""
    uses = zip(counts.names.skills, counts.skills[0], strict=True)
    return frozenset(skill for (who, skill), count in uses if who == 0 and count)


def work(duels: int, fights: int) -> int:
    """The cost of some duels, in fights. Unlike seconds, it is the same on every machine."""
    return duels * (fights + _PACKING)


def _pack(game: Game, sides: tuple[str, str], distance: float | None, agents: tuple[str, str]) -> PackedScenario:
    return PackedScenario.pack(game, line_up(game, *sides, distance), agents)


class DuelRunner:
    """Plays the duels of a search, and counts the work done, for its budget and its progress."""

    def __init__(self, runner: Runner, log: PlayLog, level: int, distance: float | None, expected_work: int) -> None:
        self.runner, self.level, self.distance, self.expected_work = runner, level, distance, expected_work
        self.fights = self.activations = self.work = 0
        self.learner = Learner(runner, log)
        self.learned: Play | None = None

    def learn(self, duels: Sequence[Duel], share: float) -> None:
        """Practises these duels. The play goes on from the last call's, and is used for all duels until the next."""
        if lessons := [lesson for duel in duels if (lesson := self._lesson(duel)).setups]:
            self.learned = self.learner.practised(duels[0].game, self.learned, lessons, share)

    def play(self, duels: Sequence[Duel]) -> list[Counts | InputError]:
        """A duel gives an error if a formula fails in it, as can happen with stats that the designer never tried."""
        self.work += sum(work(1, duel.fights) for duel in duels)
        results = self.runner.attempt([self._job(duel) for duel in duels], min(0.99, self.work / self.expected_work))
        for result in results:
            if isinstance(result, Counts):
                self.fights, self.activations = self.fights + result.fights, self.activations + result.activations
        return results

    def _lineup(self, duel: Duel) -> Lineup:
        return line_up(duel.game, f"{duel.party}@{self.level}", f"{duel.foes}@{self.level}", self.distance)

    def _lesson(self, duel: Duel) -> Lesson:
        lineup = self._lineup(duel)
        setup = ScenarioSetup.of(duel.game, lineup, USUAL_AGENTS)
        return Lesson.of_fight(lineup, Fingerprints(duel.game).of(lineup), setup)

    def _job(self, duel: Duel) -> FightJob[Counts]:
        """A candidate has no priority list, and so the usual agent for it is the tactical one."""
        sides = f"{duel.party}@{self.level}", f"{duel.foes}@{self.level}"
        # The search's games differ from the study's only in the party's build.
        build = duel.game.data.characters[duel.party].model_dump_json(exclude_defaults=True, warnings=False)
        pack = partial(_pack, duel.game, sides, self.distance)
        setup = ScenarioSetup(pack, USUAL_AGENTS, 2, (build, sides, self.distance), (duel.game,))
        return FightJob(setup, self.learned, play_for_totals, duel.seed, duel.fights, least=_PACKING)
