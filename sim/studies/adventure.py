"""Do they finish, where do they fall, and what have they left?"""

import threading
import time
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import numpy as np

from sim.game.itineraries import itinerary_of
from sim.game.lineups import Names, split_names
from sim.game.loading import GameLike, Location, Patches, load
from sim.result import Result
from sim.runs.adventures import FINISHED, Journey
from sim.runs.engine import engine
from sim.runs.plan import Plan, affordable, make_plan
from sim.runs.progress import Progress
from sim.runs.tally import LATEST
from sim.scenes.walking import walker
from sim.studies.adventure_tables import Census, findings, notes, tables_of
from sim.studies.meta import command_line, describe

TRIALS = 5_000
_ROUND = 16  # blocks handed out at once, for each thread


def adventure(
    game: GameLike,
    name: str,
    party: Names | None = None,
    *,
    fights: int | str | None = None,
    precision: str | float | None = None,
    seed: int | str | None = None,
    workers: int | str | None = None,
    agent: Names | None = None,
    set: Mapping[str, Any] | None = None,
    patch: Patches = None,
    out: Location | None = None,
) -> Result:
    """Take a party through the adventure, its own unless `party` names another. `fights` counts the trials."""
    game = load(game, set, patch)
    itinerary = itinerary_of(game, name, party)
    plan = make_plan(TRIALS, fights, precision, seed, workers, agent)
    journey = Journey(itinerary, plan.agents)
    for index in (index for index, leg in enumerate(itinerary.legs) if leg.lineup):
        engine()
        journey.scenario(index)
    walker()
    started = time.perf_counter()
    census = _play(journey, plan)
    seconds = time.perf_counter() - started

    words = [name, *([] if party is None else [",".join(split_names(party))])]
    tables = tables_of(census, lambda trial: command_line(game, ["replay", *words, "--fight", str(trial)], plan))
    meta = describe(game, itinerary.title, ["adventure", *words], plan, findings=findings(census, tables))
    meta |= {"trials": census.trials, "fights": census.fights, "activations": census.activations, "seconds": seconds}
    meta["notes"] += notes(itinerary)
    return Result(meta, tables).save(out)


def _play(journey: Journey, plan: Plan) -> Census:
    total, progress = Census(journey), Progress("trials made")
    stopped, pool = threading.Event(), ThreadPoolExecutor(plan.workers)

    def block(numbers: range) -> Census:
        census = Census(journey)
        census.close(journey.play(plan.seed, np.arange(numbers.start, numbers.stop), census, stopped))
        return census

    try:
        while checkpoint := plan.next_checkpoint(total.trials, total.endings[FINISHED]):
            size = max(1, min(affordable(LATEST, plan.agents), (checkpoint - total.trials) // (2 * plan.workers)))
            while total.trials < checkpoint:
                numbers = range(total.trials + 1, checkpoint + 1)[: size * _ROUND * plan.workers]
                for census in pool.map(
                    block, [numbers[first : first + size] for first in range(0, len(numbers), size)]
                ):
                    total.add(census)
                    progress.update(total.trials, total.trials / plan.expected(total.trials, total.endings[FINISHED]))
    finally:
        stopped.set()
        pool.shutdown(cancel_futures=True)
        progress.close()
    return total
