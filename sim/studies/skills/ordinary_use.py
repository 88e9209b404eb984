"""Judges strong skills against the ordinary use of a skill point.

Equally overpowered skills are each other's best alternative, so none of them leads. They show only against the best
skill that is left once all the outstanding ones are set aside.
"""

import math
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from sim.game.characters import shared_sheet
from sim.game.player_options import player_builds
from sim.simulation.result_store import ResultStore
from sim.simulation.run_options import affordable
from sim.simulation.scenarios import GameVersion, Scenario
from sim.stats.policies import rate_of
from sim.studies.common.ablation.experiment import Experiment, PlayRequest, Variant
from sim.studies.common.ablation.opponents import evenly_spaced, flaw_of
from sim.studies.common.estimates import FAIR_SCORES
from sim.studies.skills.subjects import Ablation, StudiedSkill, plus
from sim.studies.skills.worth import (
    LARGE_WORTH,
    OVERPOWERED,
    OVERPOWERED_LEAD,
    RACE,
    WEAK_WORTH,
    Measurer,
    gain_over,
    judge,
    overpowered_lead,
)

_FIGHTS = 100  # in each setting, to tell an outstanding rival from an ordinary one
_DUELS, _MOST_PEERS = 1_000, 8  # to find whether a build beats those that have no such skill


def compare_with_ordinary(measurer: Measurer, subjects: Sequence[StudiedSkill], until: float) -> None:
    """Fills in `runner_up`, `equals` and `is_overpowered` for the subjects that are far ahead of the ordinary."""
    experiment = measurer.experiment
    strong = [
        each
        for each in subjects
        if gain_over(experiment, each.cells, "lacking").low > OVERPOWERED_LEAD
        and judge(experiment, each) != OVERPOWERED
        and not any(flaw_of(ablation.build) for ablation in each.ablations)
    ]
    # The first ranking of rivals is a rough one, so those that look far ahead get a race of their own.
    suspects = list(_far_ahead(measurer, strong, until))
    measurer.find_best_rivals(suspects, until)
    measurer.settle(suspects, until)
    suspects = [each for each in suspects if judge(experiment, each) != OVERPOWERED]
    for subject, (ordinary, equals) in _far_ahead(measurer, suspects, until).items():
        is_far = gain_over(experiment, ordinary.cells, "swapped").low > LARGE_WORTH
        subject.is_overpowered = (
            not subject.taken
            or (is_far and _outclasses_other_skills(measurer, subject, equals))
            or _beats_ordinary_builds(experiment, subject, equals, until)
        )
        if is_far or subject.is_overpowered:
            subject.runner_up, subject.equals = ordinary, equals


def _far_ahead(
    measurer: Measurer, subjects: Sequence[StudiedSkill], until: float
) -> dict[StudiedSkill, tuple[StudiedSkill, list[str]]]:
    """Maps each skill that clearly leads its best ordinary rival to that comparison, and to the rivals skipped."""
    aside = _outstanding_rivals(measurer, [each for subject in subjects for each in subject.ablations], until)
    found = {}
    for subject in subjects:
        if equals := list(dict.fromkeys(name for each in subject.ablations for name in aside[each])):
            ablations = [
                replace(each, alternative=next(iter(measurer.rankings[each][len(aside[each]) :]), None))
                for each in subject.ablations
            ]
            found[subject] = replace(subject, ablations=ablations), equals
    measurer.play({ordinary: measurer.first for ordinary, _ in found.values()}, until, "swapped")
    return {
        subject: (ordinary, equals)
        for subject, (ordinary, equals) in found.items()
        if gain_over(measurer.experiment, ordinary.cells, "swapped").low > overpowered_lead(ordinary.cells)
    }


def _outstanding_rivals(measurer: Measurer, ablations: Sequence[Ablation], until: float) -> dict[Ablation, list[str]]:
    """Goes down each ranking for as long as the rivals are worth over 20 points, or about as much as the skill."""
    experiment, aside = measurer.experiment, {each: list[str]() for each in ablations}

    def gain(ablation: Ablation, variant: Variant) -> float:
        terms = [(1, variant), (-1, ablation.lacking)]
        return experiment.difference(((ablation.build, terms, each) for each in ablation.settings), RACE).delta

    while ablations := [each for each in ablations if len(aside[each]) < len(measurer.rankings[each])]:
        rivals = {each: measurer.rankings[each][len(aside[each])] for each in ablations}
        requests = (
            PlayRequest(each.build, variant, each.settings, _FIGHTS)
            for each, rival in rivals.items()
            for variant in (each.having, each.lacking, plus(each.lacking, rival))
        )
        experiment.fill(requests, RACE, until)
        ablations = [
            each
            for each, rival in rivals.items()
            if gain(each, plus(each.lacking, rival))
            > np.clip(gain(each, each.having) - OVERPOWERED_LEAD / 2, OVERPOWERED_LEAD, LARGE_WORTH)
        ]
        for each in ablations:
            aside[each].append(rivals[each])
    return aside


def _outclasses_other_skills(measurer: Measurer, subject: StudiedSkill, equals: Sequence[str]) -> bool:
    """Whether the skill or one of its equals would be far better than some other useful skill, in that one's place."""
    experiment, group = measurer.experiment, {subject.skill, *equals}
    return any(
        gain_over(experiment, other.cells, "lacking").low > WEAK_WORTH
        and gain_over(experiment, other.cells, "swapped").high < -LARGE_WORTH
        for other in measurer.subjects
        if other.skill not in group and {each.alternative for each in other.ablations} <= group
    )


def _beats_ordinary_builds(experiment: Experiment, subject: StudiedSkill, equals: Sequence[str], until: float) -> bool:
    """Whether the build clearly scores over 60% against the builds without these skills. True if there are none.

    This tells an overpowered skill from a caster's main spell, which only brings its build level with the others.
    """
    game, group, duels = subject.ablations[0].build.sheet.game, {subject.skill, *equals}, list[Scenario]()
    for level in (each.build.sheet.level for each in subject.ablations):
        peers = [
            name for name in player_builds(game) if group.isdisjoint(shared_sheet(game, name, level).learning.known)
        ]
        for peer in evenly_spaced([name for name in peers if name != subject.character], _MOST_PEERS):
            sides = f"{subject.character}@{level}", f"{peer}@{level}"
            duels.append(
                Scenario(" v ".join(sides), *sides, experiment.distance, matchup=(level, subject.character, peer))
            )
    if not duels:
        return True
    store, version = ResultStore(experiment.runner, experiment.options), GameVersion(game)
    each = math.ceil(affordable(_DUELS, experiment.options.agents) / len(duels))
    store.fill(((version, scenario, each) for scenario in duels), until)
    experiment.fights += each * len(duels)
    experiment.activations += int(store.effort["activations"])
    return rate_of(*(store.results_of(version, scenario).score() for scenario in duels)).low > FAIR_SCORES[1]
