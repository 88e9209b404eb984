"""Plays many short runs of duels, each in a game and on a seed of its own."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sim.combat.codes import Outcome
from sim.errors import InputError
from sim.game.game import Game
from sim.game.lineups import line_up
from sim.runs.batches import score
from sim.runs.counts import collect
from sim.runs.engine import engine
from sim.runs.jobs import Job, Player
from sim.runs.runner import Runner
from sim.runs.scenario import Scenario
from sim.runs.tables import Table, player_at_tables
from sim.runs.tally import MARGINS

_AGENTS = ("scripted", "scripted")  # a candidate has no priority list, and so is played by the tactical agent
_PACKING = 200  # takes about as long as this many fights
_LEADS = np.arange(MARGINS) - MARGINS // 2


@dataclass(frozen=True)
class Bout:
    game: Game
    party: str
    foes: str
    seed: int
    fights: int


@dataclass(frozen=True)
class Score:
    """The party's, summed over a bout."""

    fights: int
    points: float
    timeouts: int
    lead: int  # in per cent of health
    activations: int
    used: frozenset[str]

    def __add__(self, later: "Score") -> "Score":
        names = ("fights", "points", "timeouts", "lead", "activations")
        sums = {name: getattr(self, name) + getattr(later, name) for name in names}
        return Score(**sums, used=self.used | later.used)


def work(bouts: int, fights: int) -> int:
    """A measure of time that does not depend on the machine."""
    return bouts * (fights + _PACKING)


class _Duel(Job[Score]):
    needs, kind, least = (engine,), "duel", _PACKING

    def __init__(self, bout: Bout, level: int, distance: float | None) -> None:
        self.bout, self.sides, self.distance = bout, (f"{bout.party}@{level}", f"{bout.foes}@{level}"), distance
        self.size, self.shared = bout.fights, (bout.game,)
        # The search's games differ from the study's only in the party's build.
        build = bout.game.data.characters[bout.party].model_dump_json(exclude_defaults=True, warnings=False)
        self.key = build, self.sides, distance, bout.seed, bout.fights

    def open(self) -> Player[Score]:
        lineup = line_up(self.bout.game, *self.sides, self.distance)
        return player_at_tables(Scenario.pack(self.bout.game, lineup, _AGENTS), self._play)

    def _play(self, table: Table, start: int, length: int) -> Score:
        table.play(self.bout.seed, start + 1, length)
        counts = collect(table)
        uses = zip(table.scenario.names.skills, counts.skills[0], strict=True)
        used = frozenset(skill for (who, skill), count in uses if who == 0 and count)
        lead = int(counts.margins.sum(axis=0) @ _LEADS)
        return Score(length, score(counts), counts.count(Outcome.TIMEOUT), lead, counts.activations, used)


class Arena:
    """Where all the duels of a search are played."""

    def __init__(self, runner: Runner, level: int, distance: float | None, expected_work: int) -> None:
        self.runner, self.level, self.distance, self.expected_work = runner, level, distance, expected_work
        self.fights = self.activations = self.work = 0

    def play(self, bouts: Sequence[Bout]) -> list[Score | InputError]:
        """An error stands for a bout in which a formula failed, as one may for stats that its designer never tried."""
        self.work += sum(work(1, bout.fights) for bout in bouts)
        duels = [_Duel(bout, self.level, self.distance) for bout in bouts]
        results = self.runner.attempt(duels, min(0.99, self.work / self.expected_work))
        for result in results:
            if isinstance(result, Score):
                self.fights, self.activations = self.fights + result.fights, self.activations + result.activations
        return results
