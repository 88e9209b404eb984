"""Do they finish, where do they fall, and what have they left?"""

from collections.abc import Mapping
from functools import reduce
from itertools import starmap
from operator import add
from typing import Any

import numpy as np

from sim.challenges.sampling import walker
from sim.common.spelling import spelled
from sim.execution.executors import Cluster
from sim.execution.jobs import Player, spans
from sim.execution.precision import PrecisionJob
from sim.game.adventure_steps import plan_adventure
from sim.game.lineups import Names, split_members
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.result import Result
from sim.simulation.adventures import FINISHED, AdventureSimulator
from sim.simulation.fights.entry_point import engine
from sim.simulation.fights.tally import LATEST
from sim.simulation.run_options import RunOptions, worth_a_call
from sim.studies.adventure.tables import AdventureCounts, findings, notes, tables_of
from sim.studies.common.meta import command_line, describe

TRIALS = 5_000


def adventure(
    game: GameLike,
    name: str,
    party: Names | None = None,
    *,
    fights: int | str | None = None,
    precision: str | float | None = None,
    seed: int | str | None = None,
    workers: int | str | None = None,
    cluster: Cluster = None,
    agent: Names | None = None,
    set: Mapping[str, Any] | None = None,
    patch: Patches = None,
    out: Location | None = None,
) -> Result:
    """Take a party through the adventure, its own unless `party` names another. `fights` counts the trials."""
    game = load(game, set, patch)
    itinerary = plan_adventure(game, name, party)
    plan = RunOptions.read(fights, precision, seed, workers, cluster, agent, usual_fights=TRIALS)
    journey = AdventureSimulator(itinerary, plan.agents)
    with plan.runner("adventure", game, name, party, what="trials made") as runner:
        (census,) = runner.run([_Trials(journey, plan)])

    words = [spelled(name, game.data.adventures), *([] if party is None else [",".join(split_members(game, party))])]
    tables = tables_of(
        journey, census, lambda trial: command_line(game, ["replay", *words, "--fight", str(trial)], plan)
    )
    meta = describe(game, itinerary.title, ["adventure", *words], plan, findings=findings(itinerary, census, tables))
    meta |= {
        "trials": census.trials,
        "fights": census.fights,
        "activations": census.activations,
    }
    meta["seconds"] = runner.seconds
    meta["notes"] += notes(itinerary)
    return Result(meta, tables).save(out)


def _finished(census: AdventureCounts) -> float:
    return float(census.endings[FINISHED])


class _Trials(PrecisionJob[AdventureCounts]):
    key = kind = "trials"

    def __init__(self, journey: AdventureSimulator, plan: RunOptions) -> None:
        super().__init__(plan.fights, plan.precision_of(_finished))
        self.journey, self.seed, self.shared = journey, plan.seed, (journey,)
        self.least = worth_a_call(128, plan.agents)
        self.fights = [index for index, leg in enumerate(journey.itinerary.legs) if leg.lineup]
        self.needs = (engine, walker) if self.fights else (walker,)

    def open(self) -> Player[AdventureCounts]:
        for index in self.fights:
            self.journey.scenario(index)
        return lambda start, length: reduce(add, starmap(self._block, spans(start + 1, start + length + 1, LATEST)))

    def _block(self, first: int, count: int) -> AdventureCounts:
        census = AdventureCounts(self.journey.itinerary)
        census.close(self.journey.play(self.seed, np.arange(first, first + count), census))
        return census
