"""Plays line-ups for their counts."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace

from sim.combat.codes import Outcome
from sim.combat.packing.book import Names
from sim.game.game import Game
from sim.game.lineups import Lineup
from sim.runs.counts import Counts, collect
from sim.runs.engine import engine
from sim.runs.jobs import Player
from sim.runs.plan import Plan, Planned, worth_a_call
from sim.runs.scenario import Scenario
from sim.runs.tables import Table, player_at_tables


@dataclass(frozen=True)
class Played:
    lineup: Lineup
    names: Names
    counts: Counts


def wins(counts: Counts) -> float:
    return counts.count(Outcome.WIN)


def score(counts: Counts) -> float:
    """Wins, with a draw or a timeout as half of one."""
    return wins(counts) + (counts.count(Outcome.DRAW) + counts.count(Outcome.TIMEOUT)) / 2


@dataclass(frozen=True)
class _Part:
    names: Names
    counts: Counts

    def __add__(self, later: "_Part") -> "_Part":
        return _Part(self.names, self.counts + later.counts)


class _Batch(Planned[_Part]):
    needs = (engine,)

    def __init__(self, game: Game, lineup: Lineup, plan: Plan, counting: Callable[[Counts], float]) -> None:
        super().__init__(plan)
        self.game, self.lineup, self.counting = game, lineup, counting
        self.key, self.kind, self.shared = lineup.arguments, len(lineup.entrants), (game,)
        self.least = worth_a_call(8, plan.agents)

    def successes(self, total: _Part) -> float:
        return self.counting(total.counts)

    def open(self) -> Player[_Part]:
        scenario = Scenario.pack(self.game, self.lineup, self.plan.agents)
        names = replace(scenario.names, actions=[], formulas=[])  # which only replays and faults need

        def play(table: Table, start: int, length: int) -> _Part:
            table.play(self.plan.seed, start + 1, length)
            return _Part(names, collect(table))

        return player_at_tables(scenario, play)


def play(
    game: Game, lineups: Sequence[Lineup], plan: Plan, successes: Callable[[Counts], float] = wins
) -> tuple[list[Played], float]:
    """Each line-up's counts, and the seconds spent playing. A precision applies to the rate of `successes`."""
    scenes = [(lineup.arguments, lineup.encounter.distance) for lineup in lineups]
    with plan.runner(game, scenes, successes.__name__) as runner:
        parts = runner.run([_Batch(game, lineup, plan, successes) for lineup in lineups])
    return [Played(each, part.names, part.counts) for each, part in zip(lineups, parts, strict=True)], runner.seconds
