"""Plays versions of one build against the same foes, on the same luck, and remembers what it has played."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.common.wording import plural
from sim.execution.runner import Runner
from sim.game import limits
from sim.game.characters import Sheet
from sim.packing.roster import RosterSides, Skills
from sim.simulation.fights.results import FightResults
from sim.simulation.fights.roster_runs import PackedRoster, RosterRun, play_roster_runs
from sim.simulation.option_values import derived_seed
from sim.simulation.run_options import RunOptions

WITH_AN_ALLY = 0  # a setting, beside those that are a number of foes
MEASURE, SECOND = "measure", "second"  # purposes. Each has luck of its own, so that choosing never biases measuring.


@dataclass(frozen=True)
class Variant:
    """A build as packed, with some of its skills."""

    sheet: Sheet
    known: Skills


@dataclass(eq=False)
class Matchup:
    """One group of foes for one build."""

    title: str
    allies: tuple[Sheet, ...]
    foes: tuple[Sheet, ...]
    full_health: dict[Sheet, int]
    scale: float = 1.0  # of the foes' health
    flaw: str | None = None  # why no health makes it close

    @property
    def health(self) -> dict[Sheet, int]:
        return {sheet: max(1, min(limits.AMOUNT, round(full * self.scale))) for sheet, full in self.full_health.items()}


@dataclass(eq=False)
class StudiedBuild:
    """One build at one level, with its bouts in each setting."""

    sheet: Sheet
    usual: Variant
    matchups: dict[int, list[Matchup]] = field(default_factory=dict)
    uneven: list[Matchup] = field(default_factory=list)  # left out, since no health makes them close
    skill: str | None = None  # if it is only for one skill, which needs a build other than the usual

    @property
    def alone(self) -> tuple[int, ...]:
        return tuple(setting for setting in self.matchups if setting != WITH_AN_ALLY)


@dataclass(frozen=True)
class PlayRequest:
    build: StudiedBuild
    variant: Variant
    settings: tuple[int, ...]
    fights: int  # in each setting


def setting_name(setting: int) -> str:
    return "2 foes, with an ally" if setting == WITH_AN_ALLY else plural(setting, "foe")


def _quick(agent: str) -> str:
    return "tactical" if agent.startswith("search") else agent


class Experiment:
    def __init__(self, runner: Runner, options: RunOptions, distance: float) -> None:
        self.runner, self.options, self.distance = runner, options, distance
        self.fights = self.activations = 0
        self.rosters: dict[Sheet, PackedRoster] = {}  # where each sheet under study is packed
        self.runs: dict[tuple[Matchup, Variant, str], FightResults] = {}

    def trial(
        self, matchup: Matchup, variant: Variant, purpose: str, first: int, fights: int, agent: str | None = None
    ) -> RosterRun:
        cast, sheet = RosterSides((variant.sheet, *matchup.allies), matchup.foes, self.distance), variant.sheet
        seed = derived_seed(self.options.seed, purpose, sheet.name, sheet.level, matchup.title)
        agents = (agent, agent) if agent else self.options.agents
        if purpose not in (MEASURE, SECOND):  # these are many fights, and only set the scene
            agents = _quick(agents[0]), _quick(agents[1])
        return RosterRun(
            self.rosters[sheet], cast, variant.known, matchup.health, agents, seed, first, fights, purpose == MEASURE
        )

    def fill(self, requests: Iterable[PlayRequest], purpose: str, until: float, agent: str | None = None) -> None:
        """Play whatever the orders still lack. `until` is the share of the study that will then be done."""
        wanted: dict[tuple[Matchup, Variant, str], int] = {}
        for request in requests:
            for matchups in (request.build.matchups[setting] for setting in request.settings):
                for key in ((matchup, request.variant, purpose) for matchup in matchups):
                    wanted[key] = max(wanted.get(key, 0), math.ceil(request.fights / len(matchups)))
        played = {key: len(self.runs[key].scores) if key in self.runs else 0 for key in wanted}
        keys = [key for key in wanted if wanted[key] > played[key]]
        trials = [self.trial(*key, played[key] + 1, wanted[key] - played[key], agent) for key in keys]
        for key, run in zip(keys, self.play(trials, until), strict=True):
            self.runs[key] = self.runs[key] + run if key in self.runs else run

    def play(self, trials: Sequence[RosterRun], until: float) -> list[FightResults]:
        runs = play_roster_runs(self.runner, trials, until)
        self.fights += sum(len(run.scores) for run in runs)
        self.activations += sum(run.activations for run in runs)
        return runs

    def runs_of(
        self, build: StudiedBuild, variant: Variant, setting: int, purpose: str = MEASURE
    ) -> list[FightResults]:
        return [self.runs[matchup, variant, purpose] for matchup in build.matchups[setting]]

    def contrast(
        self,
        build: StudiedBuild,
        terms: Sequence[tuple[int, Variant]],
        setting: int,
        purpose: str,
        of: str = "scores",
    ) -> NDArray[Any]:
        """For each fight that all the versions have played, the sum of their results with these signs."""
        series = [
            (sign, [getattr(run, of) for run in self.runs_of(build, variant, setting, purpose)])
            for sign, variant in terms
        ]
        shared = min(len(values) for _, runs in series for values in runs)
        return np.sum([sign * np.concatenate([values[:shared] for values in runs]) for sign, runs in series], axis=0)  # type: ignore[no-any-return]
