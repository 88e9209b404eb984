"""Plays many short runs of duels, each in a game and on a seed of its own."""

import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from types import TracebackType

from sim.errors import InputError
from sim.game.game import Game
from sim.game.lineups import line_up
from sim.runs.batches import Played
from sim.runs.counts import collect
from sim.runs.engine import engine
from sim.runs.progress import Progress
from sim.runs.scenario import Scenario, Table

_AGENTS = ("scripted", "scripted")  # a candidate has no priority list, and so is played by the tactical agent
_CHUNK = 100  # fights between looks at whether to stop
_PACKING = 200  # takes about as long as this many fights


@dataclass(frozen=True)
class Bout:
    game: Game
    party: str
    foes: str
    seed: int
    fights: int


def work(bouts: int, fights: int) -> int:
    """A measure of time that does not depend on the machine."""
    return bouts * (fights + _PACKING)


class Arena:
    """One pool of threads and one line of progress, for a whole search."""

    def __init__(self, level: int, distance: float | None, workers: int, expected_work: int) -> None:
        engine()
        self.level, self.distance, self.expected_work = level, distance, expected_work
        self.fights = self.activations = self.work = 0
        self.progress = Progress("fights played")
        self._pool, self._stopped = ThreadPoolExecutor(workers), threading.Event()

    def __enter__(self) -> "Arena":
        return self

    def __exit__(self, kind: object, error: object, trace: TracebackType | None) -> None:
        self._stopped.set()
        self._pool.shutdown(cancel_futures=True)
        self.progress.close()

    def play(self, bouts: Sequence[Bout]) -> list[Played | InputError]:
        """An error stands for a bout in which a formula failed, as one may for stats that its designer never tried."""
        results = []
        for bout, result in zip(bouts, self._pool.map(self._play, bouts), strict=True):
            results.append(result)
            self.work += work(1, bout.fights)
            if isinstance(result, Played):
                self.fights += bout.fights
                self.activations += result.counts.activations
            self.progress.update(self.fights, min(0.99, self.work / self.expected_work))
        return results

    def _play(self, bout: Bout) -> Played | InputError:
        try:
            lineup = line_up(bout.game, f"{bout.party}@{self.level}", f"{bout.foes}@{self.level}", self.distance)
            table = Table(Scenario.pack(bout.game, lineup, _AGENTS))
            for done in range(0, bout.fights, _CHUNK):
                if self._stopped.is_set():
                    break
                table.play(bout.seed, done + 1, min(_CHUNK, bout.fights - done))
        except InputError as error:
            return error
        return Played(lineup, table.scenario.names, collect(table))


def skills_used(played: Played) -> set[str]:
    """By the party."""
    uses = zip(played.names.skills, played.counts.skills[0], strict=True)
    return {skill for (who, skill), count in uses if who == 0 and count}
