"""Shares a scenario's tables among the threads that play it."""

from collections.abc import Callable
from queue import Empty, SimpleQueue

from sim.runs.jobs import P, Player
from sim.runs.scenario import Scenario, Table


def player_at_tables(scenario: Scenario, play: Callable[[Table, int, int], P]) -> Player[P]:
    """`play` must leave the table's counts at zero. A table with a fault at it is not used again."""
    idle = SimpleQueue[Table]()
    idle.put(Table(scenario))

    def player(start: int, length: int) -> P:
        try:
            table = idle.get_nowait()
        except Empty:
            table = Table(scenario)
        part = play(table, start, length)
        idle.put(table)
        return part

    return player
