"""Measures each build's worth to a party in several versions of a game, against the same foes and on the same luck."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.game import limits
from sim.game.game import Game
from sim.game.player_options import player_builds
from sim.simulation.fights.results import FightResults
from sim.simulation.scenarios import GameVersion, Scenario
from sim.stats.contrasts import contrasts
from sim.stats.paired import PairedDifference
from sim.studies.common.ablation.experiment import MEASURE, Experiment
from sim.studies.common.parties.trial import PartyTrial

_Key = tuple[tuple[str, ...], int, float, int]  # the members' fingerprints, the foes and their scale, and the seed
_STILL_CLOSE = 0.15  # how far from 50% an edit may move the average party's score, before the foes are evened out again


class WorthMeter:
    """For one level and size of party. A party that an edit cannot reach is not played again."""

    def __init__(self, experiment: Experiment, game: Game, level: int, size: int) -> None:
        self.builds = player_builds(game)
        self.trial = PartyTrial(experiment, game, self.builds, level, size)
        self.trial.prepare(experiment.runner.done)
        self._played: dict[_Key, FightResults] = {}
        self._scales: dict[GameVersion, list[float]] = {}  # of the health of each group of foes
        self._worths: dict[tuple[GameVersion, int, int], dict[str, PairedDifference]] = {}

    @property
    def is_uneven(self) -> bool:
        return any(matchup.flaw for matchup in self.trial.kinds)

    def _keys(self, version: GameVersion, seed: int) -> list[_Key]:
        """One for each party and group of foes. A party's fight depends on what its members' duels with a foe do."""
        foes = [f"{matchup.foes[0].name}@{matchup.foes[0].level}" for matchup in self.trial.kinds]
        members = [f"{build}@{self.trial.level}" for build in self.builds]
        prints = [[version.fingerprint(Scenario(member, member, foe)) for member in members] for foe in foes]
        return [
            (tuple(own[place] for place in party), group, self._scales[version][group], seed)
            for party in self.trial.design.parties
            for group, own in enumerate(prints)
        ]

    def _each(self, fights: int) -> int:
        """The fights of one party against one group, out of `fights` in all."""
        count = len(self.trial.design.parties) * len(self.trial.kinds)
        return limits.POLICIES * math.ceil(fights / count / limits.POLICIES)

    def _trial_in(self, version: GameVersion) -> PartyTrial:
        trial = self.trial.in_version(version.game)
        for matchup, scale in zip(trial.kinds, self._scales[version], strict=True):
            matchup.scale = scale
        return trial

    def fill(self, version: GameVersion, fights: int, seed: int, until: float) -> None:
        """A large edit gets foes that are even for it. Against the old ones, every build would be worth nothing."""
        if version not in self._scales:
            self._scales[version] = [matchup.scale for matchup in self.trial.kinds]
            self._play(version, fights, seed, until)
            if (
                version.game is not self.trial.game
                and abs(self.scores(version, fights, seed).mean() - 0.5) > _STILL_CLOSE
            ):
                (trial := self._trial_in(version)).even_out_again()
                self._scales[version] = [matchup.scale for matchup in trial.kinds]
        self._play(version, fights, seed, until)

    def _play(self, version: GameVersion, fights: int, seed: int, until: float) -> None:
        each, keys = self._each(fights), self._keys(version, seed)
        played = [len(self._played.setdefault(key, FightResults())) for key in keys]
        if min(played) >= each:
            return
        trial = self._trial_in(version)
        runs = zip(keys, trial.runs(trial.design.parties, (MEASURE, seed), each), played, strict=True)
        lacking = {key: replace(run, first=count + 1, fights=each - count) for key, run, count in runs if count < each}
        for key, more in zip(lacking, trial.experiment.play(list(lacking.values()), until), strict=True):
            self._played[key] += more

    def scores(self, version: GameVersion, fights: int, seed: int) -> NDArray[Any]:
        """By party, group of foes and fight."""
        each, runs = self._each(fights), [self._played[own] for own in self._keys(version, seed)]
        return np.array([run.scores[:each] for run in runs]).reshape(len(self.trial.design.parties), -1, each)

    def worths(self, version: GameVersion, fights: int, seed: int) -> dict[str, PairedDifference]:
        if (key := (version, self._each(fights), seed)) not in self._worths:
            design, scores = self.trial.design, self.scores(version, fights, seed)
            policies = max(self._played[own].policies for own in self._keys(version, seed))
            misfits = design.misfits(scores.mean(axis=(1, 2)))
            found = contrasts(design.worth_weights, scores, policies, misfits)
            self._worths[key] = dict(zip(self.builds, found, strict=True))
        return self._worths[key]
