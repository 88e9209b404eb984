"""A hill-climbing search from the game's builds to stronger ones.

The winners of a search were partly lucky, so its scores are too high to report. The study plays them again.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from random import Random
from statistics import fmean

import numpy as np

from sim.errors import InputError
from sim.game.learning import lineage
from sim.simulation.fights.tally import MARGINS
from sim.simulation.fights.totals import Counts
from sim.simulation.option_values import derived_seed
from sim.studies.builds.candidates import Candidate, Choices
from sim.studies.builds.duels import Duel, DuelRunner, skills_used, work
from sim.studies.builds.mutations import Mutator, combined

FINALISTS = 3
_FIGHTS, _PLAY_OFF_FIGHTS = 120, 600  # in one trial
_TRIALS = 8  # with few opponents, each is met on several seeds
_BUDGET = 120  # at effort 1, in builds that play every trial
_PHASES = ((0.2, 5), (0.7, FINALISTS), (1.0, 1))  # up to this share of the budget, this many climbers go on
_CHILDREN, _ATTEMPTS = 10, 60  # in one generation: the legal variations to play, and the tries to find them
_HALVINGS = ((1 / 8, 5), (3 / 8, 2))  # after this share of the trials, this many children go on
HEALTH_WEIGHT, _PLAY_OFF_HEALTH_WEIGHT = 0.3, 0.01  # of the lead in health, which tells builds apart at 100% wins
_MOST_STALLED = 8  # generations with nothing new to try, after which a climber stops


@dataclass(frozen=True)
class DuelScore:
    score: float
    lead: float  # in shares of health, from -1 to 1
    used: frozenset[str]

    @classmethod
    def of(cls, counts: Counts) -> "DuelScore":
        per_cent = int(counts.margins.sum(axis=0) @ (np.arange(MARGINS) - MARGINS // 2))
        return cls(counts.score().mean, per_cent / (MARGINS // 2) / counts.fights, skills_used(counts))


_FAILED = DuelScore(-math.inf, 0, frozenset())


@dataclass
class Climber:
    """One independent hill climb, with the best build that it has reached."""

    best: Candidate
    mutator: Mutator
    stalled: int = 0


def _trials(opponents: Sequence[str]) -> list[str]:
    return list(opponents) * max(1, round(_TRIALS / len(opponents)))


def _budget(opponents: Sequence[str], effort: float) -> int:
    return work(round(effort * _BUDGET * max(_TRIALS, len(_trials(opponents)))), _FIGHTS)


def expected_work(starts: int, opponents: Sequence[str], effort: float) -> int:
    trials = len(_trials(opponents))
    return work(starts * trials, _FIGHTS) + _budget(opponents, effort) + work(FINALISTS * trials, _PLAY_OFF_FIGHTS)


class Search:
    """A trial is one opponent on one seed. Every candidate plays it under the same name, and so with the same luck."""

    def __init__(
        self, choices: Choices, opponents: Sequence[str], name: str, seed: int, duel_runner: DuelRunner
    ) -> None:
        self.choices, self.opponents, self.duel_runner = choices, opponents, duel_runner
        self.name, self.seed = name, seed
        self.foes = _trials(opponents)
        self.all_trials = range(len(self.foes))
        self.results: dict[Candidate, dict[int, DuelScore]] = {}
        self.tried: set[Candidate] = set()  # under earlier play
        self.faults: dict[Candidate, InputError] = {}

    def run(self, starts: Sequence[str], effort: float) -> list[Candidate]:
        """The best build of each of a few climbers, the most promising first."""
        firsts = [self.first(name) for name in starts]
        self._learn(firsts)
        self._play([build for build in firsts if build not in self.faults], self.all_trials)
        if not (firsts := [build for build in firsts if build not in self.faults]):
            raise next(iter(self.faults.values()))
        climbers = [
            Climber(
                firsts[number % len(firsts)], Mutator(self.choices, Random(derived_seed(self.seed, "line", number)))
            )
            for number in range(max(FINALISTS, len(firsts)))
        ]
        begun, budget = self.duel_runner.work, _budget(self.opponents, effort)
        for share, count in _PHASES:
            climbing = self._ranked(climbers)[:count]
            self._learn([each for climber in climbing for each in (climber.best, *self._children(climber))])
            self._play([climber.best for climber in climbers], self.all_trials)
            while self.duel_runner.work - begun < share * budget and any(
                climber.stalled < _MOST_STALLED for climber in climbing
            ):
                if climbing[0].stalled < _MOST_STALLED:
                    self._climb(climbing[0])
                climbing = climbing[1:] + climbing[:1]
        return self._play_off(list(dict.fromkeys(climber.best for climber in self._ranked(climbers)))[:FINALISTS])

    def _learn(self, builds: Sequence[Candidate]) -> None:
        """Has the agent practise with builds like those to come. Scores from before that are forgotten."""
        count = len(self.foes)
        duels = {
            build: self._duels(build, [number % count, (number + count // 2) % count], "practice", 0)
            for number, build in enumerate(dict.fromkeys(builds))
        }
        try:
            self.duel_runner.learn([duel for own in duels.values() for duel in own], 1)
        except InputError:  # a formula fails for some build, and the others still need their practice
            for build, own in duels.items():
                try:
                    self.duel_runner.learn(own, 1 / len(duels))
                except InputError as error:
                    self.faults.setdefault(build, error)
        self.tried |= self.results.keys()
        self.results.clear()

    def first(self, name: str) -> Candidate:
        build = self.choices.start(name)
        for version in (build, replace(build, weapons=()), replace(build, weapons=(), armor=())):
            if legal := self.choices.legal(version):
                return legal
        has_ranges = self.choices.game.data.characters[name].allowed.attributes
        fix = "Widen its allowed.attributes, or start" if has_ranges else "Start"
        problem = f"with its points put right, it is not legal at level {self.choices.level}. {fix} from another build."
        raise self.choices.game.error(("characters", name), problem)

    def _ranked(self, climbers: list[Climber]) -> list[Climber]:
        return sorted(climbers, key=lambda climber: -self._fitness(climber.best, self.all_trials))

    def _fitness(self, build: Candidate, trials: Sequence[int]) -> float:
        results = self.results[build]
        return fmean(results[trial].score + HEALTH_WEIGHT * results[trial].lead for trial in trials)

    def _duels(self, build: Candidate, trials: Sequence[int], stage: str, fights: int) -> list[Duel]:
        game = self.choices.game_with({self.name: build})
        return [Duel(game, self.name, self.foes[each], derived_seed(self.seed, stage, each), fights) for each in trials]

    def _read(self, build: Candidate, result: Counts | InputError) -> DuelScore:
        if isinstance(result, Counts):
            return DuelScore.of(result)
        self.faults.setdefault(build, result)
        return _FAILED

    def _play(self, builds: Sequence[Candidate], trials: Sequence[int]) -> None:
        wanted = {
            build: [each for each in trials if each not in self.results.setdefault(build, {})] for build in builds
        }
        duels = [duel for build, left in wanted.items() for duel in self._duels(build, left, "search", _FIGHTS)]
        results = iter(self.duel_runner.play(duels))
        for build, left in wanted.items():
            self.results[build] |= {trial: self._read(build, next(results)) for trial in left}

    def _unused_skills(self, build: Candidate) -> set[str]:
        game = self.choices.game
        used = {name for trial in self.results[build].values() for name in trial.used}
        used |= {name for name in build.skills if game.data.skills[name].passive}
        return set(build.skills) - {base for name in used for base in lineage(game, name)}

    def _children(self, climber: Climber) -> list[Candidate]:
        children: list[Candidate] = []
        unused = self._unused_skills(climber.best)
        for attempt in range(_ATTEMPTS):
            child = climber.mutator.vary(climber.best, unused)
            if attempt >= _ATTEMPTS // 2:  # most single changes have been tried, so make two
                child = climber.mutator.vary(self.choices.legal(child) or climber.best, unused)
            # One that was dropped early may have met the wrong opponent, and can have another chance.
            settled = len(self.results.get(child, ())) == len(self.foes) or child in self.faults
            if not settled and (legal := self.choices.legal(child)) and legal not in (climber.best, *children):
                children.append(legal)
            if len(children) == _CHILDREN:
                break
        return children

    def _climb(self, climber: Climber) -> None:
        """One generation, by successive halving. Hard opponents tend to come first, as most is to be gained there."""
        parent, children, before = climber.best, self._children(climber), self.duel_runner.work
        known, rng = self.results[parent], climber.mutator.rng
        order = sorted(self.all_trials, key=lambda trial: rng.expovariate(1.15 - known[trial].score))
        for share, survivors in _HALVINGS:
            trials = order[: max(1, round(share * len(order)))]
            self._play(children, trials)
            fitness = {build: self._fitness(build, trials) for build in (parent, *children)}
            children = sorted(children, key=lambda build: -fitness[build])[:survivors]
        children = [build for build in children if fitness[build] >= fitness[parent]]
        if len(children) > 1 and (both := self.choices.legal(combined(self.choices, parent, *children[:2]))):
            children.append(both)
        self._play(children, self.all_trials)
        # A tie goes to the child, so that skills which make no difference keep changing.
        climber.best = max([*children, parent], key=lambda build: self._fitness(build, self.all_trials))
        climber.stalled = climber.stalled + 1 if self.duel_runner.work == before else 0

    def _play_off(self, builds: list[Candidate]) -> list[Candidate]:
        def strength(build: Candidate) -> float:
            results = self.duel_runner.play(self._duels(build, self.all_trials, "play-off", _PLAY_OFF_FIGHTS))
            trials = [self._read(build, result) for result in results]
            return fmean(trial.score + _PLAY_OFF_HEALTH_WEIGHT * trial.lead for trial in trials)

        if not (ranked := [build for build in sorted(builds, key=strength, reverse=True) if build not in self.faults]):
            raise self.faults[builds[0]]
        return ranked
