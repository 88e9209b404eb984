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
    bouts: dict[int, list[Matchup]] = field(default_factory=dict)
    uneven: list[Matchup] = field(default_factory=list)  # left out, since no health makes them close
    skill: str | None = None  # if it is only for one skill, which needs a build other than the usual

    @property
    def alone(self) -> tuple[int, ...]:
        return tuple(setting for setting in self.bouts if setting != WITH_AN_ALLY)


@dataclass(frozen=True)
class PlayRequest:
    station: StudiedBuild
    version: Variant
    settings: tuple[int, ...]
    fights: int  # in each setting


def setting_name(setting: int) -> str:
    return "2 foes, with an ally" if setting == WITH_AN_ALLY else plural(setting, "foe")


def _quick(agent: str) -> str:
    return "tactical" if agent.startswith("search") else agent


class Experiment:
    def __init__(self, runner: Runner, plan: RunOptions, distance: float) -> None:
        self.runner, self.plan, self.distance = runner, plan, distance
        self.fights = self.activations = 0
        self.stages: dict[Sheet, PackedRoster] = {}  # where each sheet under study is packed
        self.runs: dict[tuple[Matchup, Variant, str], FightResults] = {}

    def trial(
        self, bout: Matchup, version: Variant, purpose: str, first: int, fights: int, agent: str | None = None
    ) -> RosterRun:
        cast, sheet = RosterSides((version.sheet, *bout.allies), bout.foes, self.distance), version.sheet
        seed = derived_seed(self.plan.seed, purpose, sheet.name, sheet.level, bout.title)
        agents = (agent, agent) if agent else self.plan.agents
        if purpose not in (MEASURE, SECOND):  # these are many fights, and only set the scene
            agents = _quick(agents[0]), _quick(agents[1])
        return RosterRun(
            self.stages[sheet], cast, version.known, bout.health, agents, seed, first, fights, purpose == MEASURE
        )

    def fill(self, orders: Iterable[PlayRequest], purpose: str, until: float, agent: str | None = None) -> None:
        """Play whatever the orders still lack. `until` is the share of the study that will then be done."""
        wanted: dict[tuple[Matchup, Variant, str], int] = {}
        for order in orders:
            for bouts in (order.station.bouts[setting] for setting in order.settings):
                for key in ((bout, order.version, purpose) for bout in bouts):
                    wanted[key] = max(wanted.get(key, 0), math.ceil(order.fights / len(bouts)))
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
        self, station: StudiedBuild, version: Variant, setting: int, purpose: str = MEASURE
    ) -> list[FightResults]:
        return [self.runs[bout, version, purpose] for bout in station.bouts[setting]]

    def contrast(
        self,
        station: StudiedBuild,
        terms: Sequence[tuple[int, Variant]],
        setting: int,
        purpose: str,
        of: str = "scores",
    ) -> NDArray[Any]:
        """For each fight that all the versions have played, the sum of their results with these signs."""
        series = [
            (sign, [getattr(run, of) for run in self.runs_of(station, version, setting, purpose)])
            for sign, version in terms
        ]
        shared = min(len(values) for _, runs in series for values in runs)
        return np.sum([sign * np.concatenate([values[:shared] for values in runs]) for sign, runs in series], axis=0)  # type: ignore[no-any-return]
