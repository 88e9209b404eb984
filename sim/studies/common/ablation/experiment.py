"""Plays variants of a build, such as with and without a skill, against the same foes and on the same luck."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np

from sim.agents.learning.play import Play
from sim.common.wording import plural
from sim.execution.runner import Runner
from sim.game import limits
from sim.game.characters import Sheet
from sim.game.game import Game
from sim.packing.roster import RosterSides, Skills
from sim.simulation.fights.results import FightResults
from sim.simulation.fights.roster_runs import PackedRoster, RosterRun, play_roster_runs
from sim.simulation.learning.learner import Learner
from sim.simulation.learning.lessons import Lesson, member_fingerprints
from sim.simulation.option_values import derived_seed
from sim.simulation.run_options import RunOptions
from sim.stats.paired import PairedDifference, paired

WITH_AN_ALLY = 0  # the setting with two foes and one ally
HORDE, EVEN, BOSS = "horde", "even group", "boss"
PARTY_SETTINGS = {-1: HORDE, -2: EVEN, -3: BOSS}  # a build that is studied in a party has these, and no others
MEASURE, SECOND = "measure", "second"  # each purpose has its own luck, so choosing never biases measuring


@dataclass(frozen=True)
class Variant:
    """A build with a chosen list of skills. `sheet` was packed with every skill that any variant needs."""

    sheet: Sheet
    known: Skills


@dataclass(eq=False)
class Matchup:
    """One group of foes for a studied build, with their health scaled to make the fight close."""

    title: str
    allies: tuple[Sheet, ...]
    foes: tuple[Sheet, ...]
    full_health: dict[Sheet, int]
    scale: float = 1.0  # of the foes' health
    flaw: str | None = None  # why no scale makes the fight close

    @property
    def health(self) -> dict[Sheet, int]:
        return {sheet: max(1, min(limits.AMOUNT, round(full * self.scale))) for sheet, full in self.full_health.items()}


@dataclass(eq=False)
class StudiedBuild:
    """One build at one level, with its matchups in each setting.

    A setting is a number of foes, or WITH_AN_ALLY, or one of PARTY_SETTINGS.
    """

    sheet: Sheet
    usual: Variant
    matchups: dict[int, list[Matchup]] = field(default_factory=dict)
    uneven: list[Matchup] = field(default_factory=list)  # left out, since no health makes them close
    skill: str | None = None  # set if this is an altered build, made to try just that skill

    @property
    def main_settings(self) -> tuple[int, ...]:
        """Those in which every change to the build is tried."""
        return tuple(setting for setting in self.matchups if setting != WITH_AN_ALLY)

    def describe(self, setting: int) -> dict[str, int | str]:
        """The keys that name a setting in a table."""
        first = self.matchups[setting][0]
        return {"foes": len(first.foes), "allies": len(first.allies), "setting": setting_name(setting)}


@dataclass(frozen=True)
class PlayRequest:
    """Asks for a variant to have played at least this many fights."""

    build: StudiedBuild
    variant: Variant
    settings: tuple[int, ...]
    fights: int  # in each setting


# A build, some of its variants that each have a sign, and a setting.
Contrast = tuple[StudiedBuild, Sequence[tuple[int, Variant]], int]


def setting_name(setting: int) -> str:
    if kind := PARTY_SETTINGS.get(setting):
        return f"{'an' if kind == EVEN else 'a'} {kind}"
    return "2 foes, with an ally" if setting == WITH_AN_ALLY else plural(setting, "foe")


def _fast_agent(agent: str) -> str:
    return "tactical" if agent.startswith("search") else agent


class Experiment:
    """Plays variants of builds on the same luck. It keeps every result, and plays only the fights that are missing."""

    def __init__(self, runner: Runner, options: RunOptions, distance: float) -> None:
        self.runner, self.options, self.distance = runner, options, distance
        self.fights = self.activations = 0
        self.learned: Play | None = None
        self.rosters: dict[Sheet, PackedRoster] = {}  # where each sheet under study is packed
        self.runs: dict[tuple[Matchup, Variant, str], FightResults] = {}

    def roster_run(
        self, matchup: Matchup, variant: Variant, purpose: str, first: int, fights: int, agent: str | None = None
    ) -> RosterRun:
        sides, sheet = RosterSides((variant.sheet, *matchup.allies), matchup.foes, self.distance), variant.sheet
        seed = derived_seed(self.options.seed, purpose, sheet.name, sheet.level, matchup.title)
        agents = (agent, agent) if agent else self.options.agents
        if purpose not in (MEASURE, SECOND):  # the other purposes only choose foes and rivals
            agents = _fast_agent(agents[0]), _fast_agent(agents[1])
        return RosterRun(
            self.rosters[sheet], sides, variant.known, matchup.health, agents, seed, first, fights, purpose == MEASURE
        )

    def party_run(
        self, roster: PackedRoster, party: Sequence[Sheet], foes: Matchup, purpose: object, fights: int
    ) -> RosterRun:
        """A fight of a party as it is, on luck of its own."""
        seed = derived_seed(self.options.seed, purpose, [(each.name, each.level) for each in party], foes.title)
        sides = RosterSides(tuple(party), foes.foes, self.distance)
        return RosterRun(roster, sides, None, foes.health, self.options.agents, seed, 1, fights)

    def lessons(self, variants: Iterable[tuple[Matchup, Variant]]) -> list[Lesson]:
        runs = [(variant.sheet, self.roster_run(matchup, variant, "practice", 1, 1)) for matchup, variant in variants]
        return [Lesson.of_run(f"the fights of {sheet.name}@{sheet.level}", run) for sheet, run in runs]

    def learn(self, game: Game, variants: Iterable[tuple[Matchup, Variant]], share: float) -> None:
        """Has one play learn all these variants, so that it knows how to use a skill and how to do without it.

        Call it before any fights are kept, since every variant must be played by the same policies.
        """
        self._practise(game, self.lessons(variants), share)

    def learn_party_runs(self, game: Game, runs: Iterable[RosterRun], name: str, share: float) -> None:
        """Practises these fights, unless the shipped play has met all of their fighters in parties like these."""
        if not (runs := [run for run in runs if run.is_learned]):
            return
        if stored := Learner(self.runner, self.options.plays).stored_for_all(game, member_fingerprints(game, runs)):
            self.learned = self.learned or stored
        else:
            self._practise(game, [Lesson.of_run(name, run) for run in runs], share)

    def _practise(self, game: Game, lessons: Sequence[Lesson], share: float) -> None:
        self.learned = Learner(self.runner, self.options.plays).practised(game, self.learned, lessons, share)

    def fill(self, requests: Iterable[PlayRequest], purpose: str, until: float, agent: str | None = None) -> None:
        """Plays the fights that the requests still lack. `until` is the share of the study that is done afterwards."""
        wanted: dict[tuple[Matchup, Variant, str], int] = {}
        for request in requests:
            for matchups in (request.build.matchups[setting] for setting in request.settings):
                for key in ((matchup, request.variant, purpose) for matchup in matchups):
                    wanted[key] = max(wanted.get(key, 0), math.ceil(request.fights / len(matchups)))
        played = {key: len(self.runs[key]) if key in self.runs else 0 for key in wanted}
        keys = [key for key in wanted if wanted[key] > played[key]]
        roster_runs = [self.roster_run(*key, played[key] + 1, wanted[key] - played[key], agent) for key in keys]
        for key, run in zip(keys, self.play(roster_runs, until), strict=True):
            self.runs[key] = self.runs[key] + run if key in self.runs else run

    def play(self, roster_runs: Sequence[RosterRun], until: float) -> list[FightResults]:
        runs = play_roster_runs(self.runner, self.learned, roster_runs, until)
        self.fights += sum(len(run) for run in runs)
        self.activations += sum(run.activations for run in runs)
        return runs

    def runs_of(
        self, build: StudiedBuild, variant: Variant, setting: int, purpose: str = MEASURE
    ) -> list[FightResults]:
        return [self.runs[matchup, variant, purpose] for matchup in build.matchups[setting]]

    def difference(self, contrasts: Iterable[Contrast], purpose: str = MEASURE, of: str = "scores") -> PairedDifference:
        """The sum of the variants' scores (or `leads`) with their signs, over the fights that they have all played.

        Each contrast counts alike.
        """
        groups, policies = [], 1
        for build, terms, setting in contrasts:
            series = [(sign, self.runs_of(build, variant, setting, purpose)) for sign, variant in terms]
            shared = min(len(run) for _, runs in series for run in runs)
            groups.append(
                np.sum([sign * np.stack([getattr(run, of)[:shared] for run in runs]) for sign, runs in series], axis=0)
            )
            policies = max(policies, *(run.policies for _, runs in series for run in runs))
        return paired(groups, policies) if of == "scores" else paired(groups, policies, step=0, limit=math.inf)
