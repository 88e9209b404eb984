"""How far the result moves when a side plays casually, and not as well as it has learned to."""

from functools import partial

from sim.game.lineups import SIDES
from sim.result import Column, Row, Table
from sim.simulation.fights.simulator import Simulator
from sim.simulation.fights.totals import Counts, play_for_totals
from sim.simulation.run_options import are_slow
from sim.studies.common.estimates import BOUNDS, rate, rate_in
from sim.studies.fight.reruns import Reruns

_FEWEST, _MOST = 100, 2_000  # fights for each side
_STEPS = 30_000  # turns and activations for each side of a duel


def casual_rows(reruns: Reruns) -> list[Row]:
    """A row for each side on which the tactical agent plays someone. A short or a slow run has none."""
    fights = min(reruns.played.counts.fights // 4, _MOST, max(_FEWEST, reruns.fights_within(_STEPS)))
    if fights < _FEWEST or are_slow(reruns.setup.agents):
        return []
    rows = []
    for side, name in enumerate(SIDES):
        if reruns.played_by("tactical", side):
            counts = reruns.run(f"with casual play by the {name}", partial(_play_casually, side), fights)
            rows.append({"casual": name, "fights": fights, **rate(counts.wins())})
    return rows


def _play_casually(side: int, simulator: Simulator, seed: int, first: int, count: int) -> Counts:
    simulator.make_casual(side)
    return play_for_totals(simulator, seed, first, count)


def findings(rows: list[Row]) -> list[str]:
    when = {"party": "if it plays casually", "foes": "if the foes do" if len(rows) > 1 else "if the foes play casually"}
    parts = [f"{rate_in(row)} {when[row['casual']]}" for row in rows]
    return [f"The party wins {', and '.join(parts)}."] if rows else []


def table(rows: list[Row], counts: Counts) -> Table:
    best = [{"casual": "neither", "fights": counts.fights, **rate(counts.wins())}] if rows else []
    columns = Column("casual", "Plays casually"), Column("fights", "Fights", "count")
    return Table.of("Casual play", best + rows, *columns, Column("rate", "The party wins", "rate", BOUNDS))
