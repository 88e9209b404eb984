"""Takes a party through an adventure many times."""

from collections.abc import Mapping
from functools import reduce
from itertools import starmap
from operator import add
from typing import Any

import numpy as np

from sim.agents.learning.play import Play
from sim.challenges.sampling import walker
from sim.common.spelling import spelled
from sim.execution.executors import Cluster
from sim.execution.jobs import Player, spans
from sim.execution.precision import PrecisionJob
from sim.game.adventure_steps import plan_adventure
from sim.game.lineups import Names, split_members
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.game.versions.fingerprints import Fingerprints
from sim.result import Result
from sim.simulation.adventures import AdventureSimulator
from sim.simulation.fights.entry_point import engine
from sim.simulation.fights.tally import LATEST
from sim.simulation.learning.learner import Learner
from sim.simulation.run_options import RunOptions, worth_a_call
from sim.simulation.scenarios import adventure_lesson
from sim.stats.policies import rate_of
from sim.studies.adventure import PRESENTATION
from sim.studies.adventure.tables import AdventureCounts, findings, notes, tables_of
from sim.studies.common.estimates import precision_notes
from sim.studies.common.metadata import command_line, describe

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
    plan = plan_adventure(game, name, party)
    options = RunOptions.read(fights, precision, seed, workers, cluster, agent, usual_fights=TRIALS)
    simulator = AdventureSimulator(plan, options.agents)
    with options.runner("adventure", game, name, party, what="trials made") as runner:
        lesson = adventure_lesson(Fingerprints(game), plan.title, [plan], options.agents)
        (play,) = Learner(runner, options.plays).stored_plays(game, [lesson])
        (counts,) = runner.run([_Trials(simulator, play, options)])

    words = [spelled(name, game.data.adventures), *([] if party is None else [",".join(split_members(game, party))])]
    tables = tables_of(
        simulator,
        counts,
        lambda trial: command_line(game, ["replay", *words, "--fight", str(trial)], options),
    )
    meta = describe(game, plan.title, ["adventure", *words], options, findings=findings(plan, counts, tables))
    meta |= {"trials": counts.trials, "fights": counts.fights, "activations": counts.activations}
    meta["seconds"] = runner.seconds
    meta["notes"] += notes(plan) + precision_notes(
        options.precision, {"the chance to finish": rate_of(counts.ending_in())}
    )
    return Result(meta, tables, PRESENTATION).save(out)


class _Trials(PrecisionJob[AdventureCounts]):
    kind = "trials"

    def __init__(self, simulator: AdventureSimulator, play: Play | None, options: RunOptions) -> None:
        super().__init__(options.fights, options.precision_of(AdventureCounts.ending_in))
        self.simulator, self.play, self.seed = simulator, play, options.seed
        self.key, self.shared = ("trials", play and play.digest), (simulator, play) if play else (simulator,)
        self.least = worth_a_call(128, options.agents)
        self.fights = [index for index, planned in enumerate(simulator.plan.steps) if planned.lineup]
        self.needs = (engine, walker) if self.fights else (walker,)

    def open(self) -> Player[AdventureCounts]:
        for index in self.fights:
            self.simulator.packed(index)
        return lambda start, length: reduce(add, starmap(self._block, spans(start + 1, start + length + 1, LATEST)))

    def _block(self, first: int, count: int) -> AdventureCounts:
        counts = AdventureCounts(self.simulator.plan, self.simulator.policies)
        counts.close(self.simulator.play(self.play, self.seed, np.arange(first, first + count), counts))
        return counts
