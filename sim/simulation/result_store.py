"""Plays scenarios in several versions of a game on the same luck, and keeps each fight's result."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np

from sim.agents.learning.play import Play
from sim.challenges.chains import MEASURES
from sim.challenges.sampling import walker
from sim.engine.state.codes import Outcome
from sim.execution.jobs import Job, Player, kept_spans
from sim.execution.runner import Runner
from sim.simulation.adventures import FINISHED, AdventureObserver, AdventureSimulator
from sim.simulation.fights.entry_point import engine
from sim.simulation.fights.job import FightJob
from sim.simulation.fights.results import RESULT, BlockCounts, FightResults, play_in_blocks
from sim.simulation.fights.tally import LATEST
from sim.simulation.learning.learner import Learner
from sim.simulation.option_values import derived_seed
from sim.simulation.run_options import RunOptions, affordable, worth_a_call
from sim.simulation.scenarios import GameVersion, Scenario

_Key = tuple[Scenario, str, str | None, int]  # a scenario, its fingerprint, the digest of its play, and the seed


class _AdventureJob(Job[FightResults]):
    """Trials of an adventure or a challenge, kept as the results of fights are. Finishing counts as a win."""

    def __init__(self, store: "ResultStore", version: GameVersion, scenario: Scenario, played: int, size: int) -> None:
        self.version, self.scenario, self.played, self.size = version, scenario, played, size
        self.seed, self.block, self.agents = store.seed_of(scenario), store.block, store.options.agents
        self.play = play = store.play_of(version, scenario)
        self.key = scenario, version.fingerprint(scenario), play and play.digest, self.seed, self.block, played, size
        self.kind, self.shared = scenario, (version, play) if play else (version,)
        has_fights = scenario.kind == "adventure"
        self.needs = (engine, walker) if has_fights else (walker,)
        self.least = worth_a_call(128 if has_fights else 4_096, self.agents)

    def open(self) -> Player[FightResults]:
        return partial(self._play, self.version.adventures(self.scenario, self.agents))

    def _play(self, adventures: Sequence[AdventureSimulator], start: int, length: int) -> FightResults:
        """With several parties, such as each build at a challenge, the trials go to them in turn."""
        results, numbers = np.zeros(length, RESULT), self.played + start + 1 + np.arange(length)
        measures, activations = np.zeros((len(MEASURES), length), np.int64), 0
        stride = LATEST if self.scenario.kind == "adventure" else length
        for turn, adventure in enumerate(adventures):
            own = np.flatnonzero(numbers % len(adventures) == turn)
            for rows in (own[first : first + stride] for first in range(0, len(own), stride)):
                parties = adventure.play(self.play, self.seed, numbers[rows], AdventureObserver())
                results["outcome"][rows] = np.where(parties.endings == FINISHED, Outcome.WIN, Outcome.LOSS)
                results["party_fell"][rows], results["rounds"][rows] = parties.fell, parties.rounds
                results["party"][rows], measures[:, rows] = parties.health_share, parties.measures
                activations += parties.activations
        blocks = BlockCounts.blank([], start, length, self.block)
        blocks.measures[:] = np.add.reduceat(measures, blocks.starts, axis=1).T
        policies = max(adventure.policies for adventure in adventures)
        by_policy = BlockCounts.blank_by_policy([], int(numbers[0]), length, policies)
        by_policy.measures[:] = [measures[:, numbers % policies == policy].sum(axis=1) for policy in range(policies)]
        return FightResults(results, activations, policies, blocks=blocks, by_policy=by_policy)


class ResultStore:
    """All that a study has played so far. Versions of a game in which a scenario is the same share its results."""

    def __init__(self, runner: Runner, options: RunOptions, block: int = 500) -> None:
        """Uses of skills are counted in blocks of `block` fights.

        Only `compare` needs small blocks, for its intervals.
        """
        self.runner, self.options, self.block, self.seed = runner, options, block, options.seed
        self.by_key: dict[_Key, FightResults] = {}
        self.learner = Learner(runner, options.plays)
        self._plays: dict[tuple[Scenario, str], Play | None] = {}  # by scenario and fingerprint

    @property
    def effort(self) -> dict[str, float]:
        """How much was played, for the `meta` of a Result."""
        fights = sum(len(played.results) for played in self.by_key.values())
        activations = sum(played.activations for played in self.by_key.values())
        return {"fights": fights, "activations": activations, "seconds": self.runner.seconds}

    def seed_of(self, scenario: Scenario) -> int:
        """Each duel of the suite has its own seed, so that a build's duels are independent and can be pooled."""
        return derived_seed(self.seed, scenario.matchup) % 10**9 if scenario.matchup else self.seed

    def results_of(self, version: GameVersion, scenario: Scenario) -> FightResults:
        """The fights played so far. It is the same object for versions that share them."""
        return self.by_key.setdefault(self._key(version, scenario), FightResults())

    def play_of(self, version: GameVersion, scenario: Scenario) -> Play | None:
        return self._plays.get((scenario, version.fingerprint(scenario)))

    def set_play(self, version: GameVersion, scenario: Scenario, play: Play | None) -> None:
        self._plays[scenario, version.fingerprint(scenario)] = play

    def use_stored_play(self, version: GameVersion, scenarios: Sequence[Scenario]) -> None:
        """Has this version play as it does in `sim fight`. That is what it does unless it is told otherwise."""
        lessons = [version.lesson(scenario, self.options.agents) for scenario in scenarios]
        for scenario, play in zip(scenarios, self.learner.stored_plays(version.game, lessons), strict=True):
            self.set_play(version, scenario, play)

    def use_play_at_hand(self, version: GameVersion, scenarios: Sequence[Scenario]) -> bool:
        """For a first look, without practice. Returns False if a scenario needs play, and none is near enough."""
        lessons = [version.lesson(scenario, self.options.agents) for scenario in scenarios]
        plays = self.learner.plays_at_hand(version.game, lessons)
        for scenario, play in zip(scenarios, plays, strict=True):
            self.set_play(version, scenario, play)
        return all(play or not lesson.setups for lesson, play in zip(lessons, plays, strict=True))

    def lend_play(self, owner: GameVersion, others: Sequence[GameVersion], scenarios: Sequence[Scenario]) -> None:
        """Has other versions play as `owner` does, without adapting. That is for a first look."""
        self.complete_plays((owner, scenario) for scenario in scenarios)
        for version, scenario in product(others, scenarios):
            if (play := self.play_of(owner, scenario)) and self.needs_play(version, scenario):
                self.set_play(version, scenario, play)

    def needs_play(self, version: GameVersion, scenario: Scenario) -> bool:
        """False if every fighter follows a priority list or plays at random."""
        return bool(version.lesson(scenario, self.options.agents).setups)

    def trials(
        self,
        first: GameVersion,
        wanted: Sequence[tuple[GameVersion, Scenario, Play | None]],
        fights: int,
        agents: tuple[str, str],
    ) -> list[tuple[FightResults, FightResults]]:
        """A few fights of each scenario under that play, in `first` and in the other version. They are not kept."""
        aside, jobs, keys = ResultStore(self.runner, replace(self.options, seed=0, agents=agents)), {}, []
        for version, scenario, play in wanted:
            for each in (first, version):
                aside.set_play(each, scenario, play if self.needs_play(each, scenario) else None)
                keys.append(key := aside._key(each, scenario))
                jobs[key] = aside._job(each, scenario, 0, affordable(fights, agents))
        played = dict(zip(jobs, self.runner.run_aside(list(jobs.values()), "trial fights played"), strict=True))
        return [(played[one], played[other]) for one, other in zip(keys[::2], keys[1::2], strict=True)]

    def complete_plays(self, wanted: Iterable[tuple[GameVersion, Scenario]]) -> None:
        """Gives the stored play to those that have been given no other."""
        lacking = defaultdict[GameVersion, dict[Scenario, None]](dict)
        for version, scenario in wanted:
            lacking[version][scenario] = None
        for version, scenarios in lacking.items():
            self.use_stored_play(
                version, [each for each in scenarios if (each, version.fingerprint(each)) not in self._plays]
            )

    def fill(self, wanted: Iterable[tuple[GameVersion, Scenario, int]], until: float = 1.0) -> None:
        """Plays each scenario up to that many fights. `until` is the share of the study that will then be done."""
        wanted = list(wanted)
        self.complete_plays((version, scenario) for version, scenario, _ in wanted)
        most: dict[_Key, tuple[GameVersion, Scenario, int]] = {}
        for version, scenario, fights in wanted:
            key = self._key(version, scenario)
            if fights > (most[key][2] if key in most else len(self.results_of(version, scenario))):
                most[key] = version, scenario, fights
        jobs = {
            key: [self._job(version, scenario, *span) for span in kept_spans(len(self.by_key[key]), fights, self.block)]
            for key, (version, scenario, fights) in most.items()
        }
        parts = iter(self.runner.run([job for own in jobs.values() for job in own], until))
        for key, own in jobs.items():
            self.by_key[key] = FightResults.joined([self.by_key[key], *(next(parts) for _ in own)])

    def _key(self, version: GameVersion, scenario: Scenario) -> _Key:
        play = self.play_of(version, scenario)
        return scenario, version.fingerprint(scenario), play.digest if play else None, self.seed

    def _job(self, version: GameVersion, scenario: Scenario, played: int, size: int) -> Job[FightResults]:
        if scenario.kind != "fight":
            return _AdventureJob(self, version, scenario, played, size)
        setup, play = version.setup(scenario, self.options.agents), self.play_of(version, scenario)
        collect = partial(play_in_blocks, self.block, played + 1)
        setup = replace(setup, key=(setup.key, self.block))
        return FightJob(setup, play, collect, self.seed_of(scenario), size, played + 1)
