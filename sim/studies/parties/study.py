"""Plays parties of the builds against even opposition, to find what each build is worth in one."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from sim.errors import InputError
from sim.execution.executors import Cluster
from sim.game import limits
from sim.game.lineups import Names, read_distance, split_names
from sim.game.loading.loader import GameLike, Location, Patches, load
from sim.game.schema.definition import MOST_PARTY_BUILDS, MOST_PARTY_SIZE, PARTY_SIZE
from sim.result import Result
from sim.simulation.option_values import whole
from sim.simulation.run_options import RunOptions, affordable
from sim.studies.common.ablation.experiment import MEASURE, Experiment
from sim.studies.common.fight_notes import rest_notes
from sim.studies.common.levels import builds_named, planned_levels
from sim.studies.common.metadata import build_notes, describe
from sim.studies.common.parties.trial import PartyTrial
from sim.studies.parties import PRESENTATION
from sim.studies.parties.tables import PartyResults

_FIGHTS_IN_ALL, _FEWEST, _MOST = 100_000, 48, 4_800  # and for each party
_EXTREMES, _TO_CONFIRM = 5, 2_400  # the best parties and the worst, and the fights of each


def parties(
    game: GameLike = None,
    *names: Names,
    size: int | str | None = None,
    level: int | str | None = None,
    repeats: bool = False,
    foes: Names | None = None,
    distance: float | None = None,
    fights: int | str | None = None,
    seed: int | str | None = None,
    workers: int | str | None = None,
    cluster: Cluster = None,
    agent: Names | None = None,
    set: Mapping[str, Any] | None = None,
    patch: Patches = None,
    out: Location | None = None,
) -> Result:
    """Each build's worth to a party, the pairs that work well together, and the best and worst parties."""
    game = load(game, set, patch)
    builds, planned = builds_named(game, names, "parties"), planned_levels(game) or [1]
    if not 2 <= len(builds) <= MOST_PARTY_BUILDS:
        raise InputError(
            f"parties: it compares 2 to {MOST_PARTY_BUILDS} builds, not {len(builds)}. Name them: sim parties NAME NAME"
        )
    size = whole("size", PARTY_SIZE if size is None else size, 2, MOST_PARTY_SIZE)
    level = whole("level", planned[len(planned) // 2] if level is None else level, 1, limits.LEVEL)
    options, feet = RunOptions.read(fights, None, seed, workers, cluster, agent), read_distance(distance)
    whole("fights", options.fights, 1, limits.PAIRED_FIGHTS // 100)

    with options.runner("parties", game, builds, size, level, repeats, foes, feet) as runner:
        experiment = Experiment(runner, options, feet)
        trial = PartyTrial(experiment, game, builds, level, size, foes, repeats)
        every = trial.design.parties
        each = (
            options.fights
            if fights
            else affordable(max(_FEWEST, min(_MOST, _FIGHTS_IN_ALL // len(every))), options.agents)
        )
        trial.prepare(0.15)
        scores = trial.play(every, each, MEASURE, 0.85)
        # The best of hundreds was partly the luckiest, so those at each end are played again on other dice.
        ranked = [every[place] for place in np.argsort(-scores.mean(axis=(1, 2)), kind="stable")]
        extremes = list(dict.fromkeys(ranked[:_EXTREMES] + ranked[-_EXTREMES:]))
        again = trial.play(extremes, max(each, min(8 * each, _TO_CONFIRM)), "confirm", 1.0)

    results = PartyResults(trial, scores, dict(zip(extremes, again, strict=True)))
    words = [
        "parties",
        *(builds if names else ()),
        "--size",
        str(size),
        "--level",
        str(level),
        *["--repeats"] * repeats,
    ]
    words += [] if foes is None else ["--foes", ",".join(split_names(foes))]
    words += [] if distance is None else ["--distance", f"{distance:.10g}"]
    meta = describe(
        game,
        f"Parties of {size} at level {level}",
        words,
        replace(options, fights=each),
        fights=experiment.fights,
        activations=experiment.activations,
        seconds=runner.seconds,
        level=level,
        size=size,
        distance=feet,
        findings=results.findings(),
    )
    meta["notes"] += results.notes() + build_notes(trial.sheets) + rest_notes(trial.sheets)
    return Result(meta, results.tables(), PRESENTATION).save(out)
