"""Plays many short runs of duels, each in a game and on a seed of its own."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial

from sim.agents.selection import USUAL_AGENTS
from sim.errors import InputError
from sim.execution.runner import Runner
from sim.game.game import Game
from sim.game.lineups import line_up
from sim.simulation.fights.job import FightJob, ScenarioSetup
from sim.simulation.fights.packed_scenario import PackedScenario
from sim.simulation.fights.totals import Counts, play_for_totals

_PACKING = 200  # takes about as long as this many fights


@dataclass(frozen=True)
class Duel:
    game: Game
    party: str
    foes: str
    seed: int
    fights: int


def skills_used(counts: Counts) -> frozenset[str]:
    """By the party's fighter."""
    uses = zip(counts.names.skills, counts.skills[0], strict=True)
    return frozenset(skill for (who, skill), count in uses if who == 0 and count)


def work(bouts: int, fights: int) -> int:
    """A measure of time that does not depend on the machine."""
    return bouts * (fights + _PACKING)


def _pack(game: Game, sides: tuple[str, str], distance: float | None, agents: tuple[str, str]) -> PackedScenario:
    return PackedScenario.pack(game, line_up(game, *sides, distance), agents)


class DuelRunner:
    """Where all the duels of a search are played."""

    def __init__(self, runner: Runner, level: int, distance: float | None, expected_work: int) -> None:
        self.runner, self.level, self.distance, self.expected_work = runner, level, distance, expected_work
        self.fights = self.activations = self.work = 0

    def play(self, bouts: Sequence[Duel]) -> list[Counts | InputError]:
        """An error stands for a bout in which a formula failed, as one may for stats that its designer never tried."""
        self.work += sum(work(1, bout.fights) for bout in bouts)
        results = self.runner.attempt([self._job(bout) for bout in bouts], min(0.99, self.work / self.expected_work))
        for result in results:
            if isinstance(result, Counts):
                self.fights, self.activations = self.fights + result.fights, self.activations + result.activations
        return results

    def _job(self, bout: Duel) -> FightJob[Counts]:
        """A candidate has no priority list, and so the usual agent for it is the tactical one."""
        sides = f"{bout.party}@{self.level}", f"{bout.foes}@{self.level}"
        # The search's games differ from the study's only in the party's build.
        build = bout.game.data.characters[bout.party].model_dump_json(exclude_defaults=True, warnings=False)
        pack = partial(_pack, bout.game, sides, self.distance)
        setup = ScenarioSetup(pack, USUAL_AGENTS, 2, (build, sides, self.distance), (bout.game,))
        return FightJob(setup, play_for_totals, bout.seed, bout.fights, least=_PACKING)
