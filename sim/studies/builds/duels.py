"""Plays many short runs of duels, each in a game and on a seed of its own.

With --party, a build's "duel" is a fight of its whole party, and `foes` is the title of a `PartyFight`.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import partial

from sim.agents.learning.play import Play
from sim.errors import InputError
from sim.execution.runner import Runner
from sim.game.game import Game
from sim.game.lineups import Lineup, line_up
from sim.game.versions.fingerprints import Fingerprints
from sim.simulation.fights.job import FightJob, ScenarioSetup
from sim.simulation.fights.packed_scenario import PackedScenario
from sim.simulation.fights.results import FightResults, play_for_results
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


@dataclass(frozen=True)
class PartyFight:
    allies: tuple[str, ...]
    foes: str  # as in goblin@1:8
    health: int  # of each foe
    kind: str
    is_even: bool


Sides = tuple[str, str | PartyFight]


def skills_used(counts: Counts) -> frozenset[str]:
    """The skills that the party's first fighter used at least once."""
    uses = zip(counts.names.skills, counts.skills[0], strict=True)
    return frozenset(skill for (who, skill), count in uses if who == 0 and count)


def work(duels: int, fights: int) -> int:
    """The cost of some duels, in fights. Unlike seconds, it is the same on every machine."""
    return duels * (fights + _PACKING)


def _line_up(game: Game, build: str, against: str | PartyFight, distance: float | None) -> Lineup:
    if isinstance(against, str):
        return line_up(game, build, against, distance)
    lineup = line_up(game, [build, *against.allies], against.foes, distance)
    foe = next(each.sheet for each in lineup.entrants if each.side == 1)
    scaled = replace(foe, own_rules=foe.own_rules | {"health": str(against.health)})
    entrants = (
        replace(each, sheet=scaled) if each.side == 1 and not each.summoned else each for each in lineup.entrants
    )
    return replace(lineup, entrants=tuple(entrants))


def _pack(game: Game, sides: Sides, distance: float | None, agents: tuple[str, str]) -> PackedScenario:
    return PackedScenario.pack(game, _line_up(game, *sides, distance), agents)


class DuelRunner:
    """Plays the duels of a search, and counts the work done, for its budget and its progress."""

    def __init__(self, runner: Runner, log: PlayLog, level: int, distance: float | None, expected_work: int) -> None:
        self.runner, self.level, self.distance, self.expected_work = runner, level, distance, expected_work
        self.fights = self.activations = self.work = 0
        self.learner = Learner(runner, log)
        self.learned: Play | None = None
        self.party_fights: dict[str, PartyFight] = {}
        self._kept: dict[Hashable, FightResults] = {}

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

    def adapted(self, versions: Sequence[Sequence[Duel]]) -> Sequence[Play | None]:
        """A play for each version of some duels, where the present play has learned the first."""
        if self.learned is None:
            return [None] * len(versions)
        lessons = [[self._lesson(duel) for duel in duels] for duels in versions]
        return self.learner.adapted_together(versions[0][0].game, self.learned, lessons, 1)

    def play_paired(self, duels: Sequence[Duel], play: Play | None = None) -> list[FightResults]:
        """Keeps each fight's result. The duels are of one game. Any that no edit has reached is played only once."""
        fingerprints, play = Fingerprints(duels[0].game), play or self.learned
        jobs = []
        for duel in duels:
            setup = self._setup(duel, fingerprints.of(self._lineup(duel)))
            jobs.append(FightJob(setup, play, play_for_results, duel.seed, duel.fights, least=_PACKING))
        missing = {job.key: job for job in jobs if job.key not in self._kept}
        self.work += work(len(missing), duels[0].fights)
        results = self.runner.attempt(list(missing.values()), min(0.99, self.work / self.expected_work))
        for key, result in zip(missing, results, strict=True):
            if isinstance(result, InputError):
                raise result
            self._kept[key] = result
            self.fights, self.activations = self.fights + len(result), self.activations + result.activations
        return [self._kept[job.key] for job in jobs]

    def _sides(self, duel: Duel) -> Sides:
        return f"{duel.party}@{self.level}", self.party_fights.get(duel.foes, f"{duel.foes}@{self.level}")

    def _lineup(self, duel: Duel) -> Lineup:
        return _line_up(duel.game, *self._sides(duel), self.distance)

    def _lesson(self, duel: Duel) -> Lesson:
        lineup = self._lineup(duel)
        setup = ScenarioSetup.of(duel.game, lineup, USUAL_AGENTS)
        return Lesson.of_fight(lineup, Fingerprints(duel.game).of(lineup), setup)

    def _setup(self, duel: Duel, key: str) -> ScenarioSetup:
        """A candidate has no priority list, and so the usual agent for it is the tactical one."""
        sides = self._sides(duel)
        fighters = 2 if isinstance(sides[1], str) else 2 * (1 + len(sides[1].allies))  # near enough to size the chunks
        pack = partial(_pack, duel.game, sides, self.distance)
        return ScenarioSetup(pack, USUAL_AGENTS, fighters, (key, repr(sides), self.distance), (duel.game,))

    def _job(self, duel: Duel) -> FightJob[Counts]:
        # The search's games differ from the study's only in the party's build.
        build = duel.game.data.characters[duel.party].model_dump_json(exclude_defaults=True, warnings=False)
        return FightJob(self._setup(duel, build), self.learned, play_for_totals, duel.seed, duel.fights, least=_PACKING)
