"""Measures each skill: banned, swapped for the best other use of its point, and played by a second agent."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sim.game.schema.definition import Skill
from sim.simulation.fights.results import SKILL_TOTALS
from sim.stats.paired import PairedDifference
from sim.stats.policies import grown
from sim.studies.common.ablation.experiment import (
    MEASURE,
    SECOND,
    WITH_AN_ALLY,
    Experiment,
    PlayRequest,
    StudiedBuild,
    Variant,
)
from sim.studies.common.ablation.opponents import evened_for, flaw_of
from sim.studies.common.ablation.scaling import NO_LUCK
from sim.studies.skills.subjects import Ablation, StudiedSkill, alternatives, plus, rivals_of

OVERPOWERED_LEAD = 0.10  # a lead over the best other use of a point beyond which a skill is overpowered
LARGE_WORTH = 0.20  # a worth beyond which a skill is outstanding, whatever its rivals
WEAK_WORTH = 0.03  # a worth under which it is weak
OVERPOWERED, FAIR, WEAK = "overpowered", "fair", "weak"
STRONG = "strong"  # in place of overpowered, where no skill points are spent and so a skill has no rival
NEVER_LEGAL, NEVER_CHOSEN, INCONCLUSIVE = "never legal", "never chosen", "inconclusive"
_RACE_ROUNDS = ((12, 8), (40, 3), (100, 1))  # the fights in each setting so far, and how many go on
RACE = "race"
Cells = Sequence[tuple[Ablation, int]]


@dataclass(frozen=True)
class Race:
    """Finds which of the `entrants` adds most to the `base` variant of a build."""

    build: StudiedBuild
    base: Variant
    entrants: tuple[str, ...]


def race(experiment: Experiment, races: Sequence[Race], until: float) -> list[list[str]]:
    """Ranks each race's skills, best first. After each round only the leaders play on (successive halving)."""
    rankings = [list(one_race.entrants) for one_race in races]
    start, running = experiment.runner.done, max(map(len, rankings), default=0)
    for race_round, (fights, going_on) in enumerate(_RACE_ROUNDS, 1):
        requests = [
            PlayRequest(one_race.build, plus(one_race.base, name), one_race.build.main_settings, fights)
            for one_race, ranking in zip(races, rankings, strict=True)
            for name in (ranking[:running] if len(ranking) > 1 else ())
        ]
        experiment.fill(requests, RACE, start + (until - start) * race_round / len(_RACE_ROUNDS))
        for one_race, ranking in zip(races, rankings, strict=True):
            if len(ranking) > 1:
                form = {
                    name: race_score(experiment, one_race.build, plus(one_race.base, name), fights)
                    for name in ranking[:running]
                }
                ranking[:running] = sorted(form, key=lambda name: -form[name])
        running = going_on
    return rankings


def race_score(experiment: Experiment, build: StudiedBuild, variant: Variant, fights: int) -> float:
    """How well a variant did in a race. Over so few fights, the lead in health tells more than the wins."""
    total = 0.0
    for setting in build.main_settings:
        runs = experiment.runs_of(build, variant, setting, RACE)
        each = math.ceil(fights / len(runs))
        total += sum(float(run.leads[:each].sum() + run.scores[:each].sum() / 2) for run in runs) / each / len(runs)
    return total


def best_additions(
    experiment: Experiment, builds_studied: Sequence[StudiedBuild], until: float
) -> dict[StudiedBuild, list[str]]:
    races = [Race(build, build.usual, tuple(alternatives(build.sheet))) for build in builds_studied]
    return dict(zip(builds_studied, race(experiment, races, until), strict=True))


def best_build_for(experiment: Experiment, untaken: Sequence[Ablation]) -> Ablation:
    """The build that gains most from a skill that none takes."""
    fights = _RACE_ROUNDS[1][0]
    variants = [(each, variant) for each in untaken for variant in (each.having, each.lacking)]
    experiment.fill(
        (PlayRequest(each.build, variant, each.build.main_settings, fights) for each, variant in variants), RACE, 0
    )

    def gain(each: Ablation) -> float:
        having, lacking = (
            race_score(experiment, each.build, variant, fights) for variant in (each.having, each.lacking)
        )
        return (having - lacking) / len(each.build.main_settings)

    return max(untaken, key=gain)


def requests_for(subject: StudiedSkill, fights: float, *variants: str) -> Iterator[PlayRequest]:
    """Requests for the variants named, such as "having". Each gets `fights`, shared among the levels and settings."""
    each = math.ceil(fights / len(subject.cells))
    for ablation in subject.ablations:
        yield from (PlayRequest(ablation.build, getattr(ablation, name), ablation.settings, each) for name in variants)


def gain_over(experiment: Experiment, cells: Cells, other: str, purpose: str = MEASURE) -> PairedDifference:
    """The score with the skill, less that of the variant named. Each level and setting counts alike."""
    return experiment.difference(
        ((each.build, [(1, each.having), (-1, getattr(each, other))], setting) for each, setting in cells), purpose
    )


def totals(experiment: Experiment, cells: Cells, variant: str, skill: str, purpose: str = MEASURE) -> dict[str, float]:
    """A skill's uses, damage and costs in the variant named, as means per fight."""
    means = []
    for ablation, setting in cells:
        played: Variant = getattr(ablation, variant)
        runs = experiment.runs_of(ablation.build, played, setting, purpose)
        if skill in played.known:
            place = played.known.index(skill)
            means.append(np.mean([run.skill_totals[:, place] / len(run) for run in runs], axis=0))
    sums = np.sum(means, axis=0) if means else np.zeros(len(SKILL_TOTALS))
    return {
        name.removeprefix("total_"): float(total) / len(cells) for name, total in zip(SKILL_TOTALS, sums, strict=True)
    }


def overpowered_lead(cells: Cells) -> float:
    """The lead beyond which a skill is overpowered. It is higher if there is no alternative to compare with."""
    return OVERPOWERED_LEAD if any(ablation.alternative for ablation, _ in cells) else LARGE_WORTH


def verdict_on(experiment: Experiment, cells: Cells, passive: bool) -> str:
    delta, lead, line = (
        gain_over(experiment, cells, "lacking"),
        gain_over(experiment, cells, "swapped"),
        overpowered_lead(cells),
    )
    flaws = {flaw_of(ablation.build) for ablation, _ in cells}
    if min(lead.low, delta.low) > line and flaws != {NO_LUCK}:
        return OVERPOWERED
    if all(flaws):
        return INCONCLUSIVE
    if delta.high < 0 and not passive:
        return INCONCLUSIVE  # nobody has to use it, so the agent is playing it badly
    # A skill that does little for a lone fighter is not weak, unless it also does little with an ally.
    allied = [cell for cell in cells if cell[1] == WITH_AN_ALLY]
    if max(delta.high, gain_over(experiment, allied or cells, "lacking").high) < WEAK_WORTH:
        return WEAK
    return FAIR if delta.low > 0 and min(lead.high, delta.high) <= line else INCONCLUSIVE


def _skill_of(subject: StudiedSkill) -> Skill:
    return subject.ablations[0].build.sheet.game.data.skills[subject.skill]


def judge(experiment: Experiment, subject: StudiedSkill) -> str:
    skill, cells = _skill_of(subject), subject.cells
    use = totals(experiment, cells, "having", subject.skill)
    if not (skill.passive or use["uses"]):
        return NEVER_CHOSEN if use["legal"] else NEVER_LEGAL
    verdict = verdict_on(experiment, cells, bool(skill.passive))
    if skill.combat_action and verdict != WEAK:
        return FAIR if gain_over(experiment, cells, "lacking").low > 0 else INCONCLUSIVE  # it costs no point
    return verdict_against_ordinary(subject) or verdict


def verdict_against_ordinary(subject: StudiedSkill) -> str | None:
    """None unless the skill is far ahead of the ordinary use of its point."""
    return OVERPOWERED if subject.is_overpowered else INCONCLUSIVE if subject.runner_up else None


class Measurer:
    """Decides how many fights each skill gets, from a first look. A skill that may be overpowered races every rival."""

    def __init__(self, experiment: Experiment, subjects: Sequence[StudiedSkill], first: int, most: int) -> None:
        self.experiment, self.subjects, self.first, self.most = experiment, subjects, first, most
        self.rankings: dict[Ablation, list[str]] = {}  # of the other uses of its point, the best first

    def measure(self, additions: dict[StudiedBuild, list[str]]) -> None:
        experiment, subjects = self.experiment, self.subjects
        for ablation in (ablation for subject in subjects for ablation in subject.ablations):
            rivals = rivals_of(ablation)
            ranked = dict.fromkeys([*additions.get(ablation.build, ()), *rivals])
            self._rank(ablation, [name for name in ranked if name in rivals])
        self.find_best_rivals([each for each in subjects if each.ablations[0].build not in additions], 0.2)
        self.play(dict.fromkeys(subjects, self.first), 0.4, "having", "lacking")
        self.play({each: self._needed(each, "lacking") for each in subjects}, 0.6, "having", "lacking")
        self.play(dict.fromkeys(subjects, self.first), 0.72, "swapped")
        suspects = [each for each in subjects if self._may_be_overpowered(each)]
        self.find_best_rivals(
            [each for each in suspects if gain_over(experiment, each.cells, "swapped").delta > OVERPOWERED_LEAD / 2],
            0.78,
        )
        self.settle(subjects if experiment.options.precision else suspects, 0.84)
        # One that only now looks overpowered must face every rival too.
        late = [each for each in subjects if judge(experiment, each) == OVERPOWERED]
        self.find_best_rivals(late, 0.84)
        self.settle(late, 0.84)

    def settle(self, subjects: Sequence[StudiedSkill], until: float) -> None:
        """Play all the fights allowed, or with a precision as many as both figures need."""
        variants = "having", "lacking", "swapped"
        if not self.experiment.options.precision:
            self.play(dict.fromkeys(subjects, self.most), until, *variants)
            return
        fights, done = dict.fromkeys(subjects, self.first), 0.0
        while fights:
            self.play(fights, done, *variants)
            needed = {each: max(self._needed(each, "lacking"), self._needed(each, "swapped")) for each in fights}
            fights, done = {each: count for each, count in needed.items() if count > fights[each]}, until

    def _rank(self, ablation: Ablation, ranking: list[str]) -> None:
        self.rankings[ablation], ablation.alternative = ranking, next(iter(ranking), None)

    def play(self, fights: dict[StudiedSkill, int], until: float, *variants: str) -> None:
        requests = (request for subject, count in fights.items() for request in requests_for(subject, count, *variants))
        self.experiment.fill(requests, MEASURE, until)

    def _may_be_overpowered(self, subject: StudiedSkill) -> bool:
        return (
            min(gain_over(self.experiment, subject.cells, other).high for other in ("lacking", "swapped"))
            > OVERPOWERED_LEAD
        )

    def find_best_rivals(self, subjects: Sequence[StudiedSkill], until: float) -> None:
        """Races the rivals in the skill's place. Added beside the skill, a substitute would seem to do nothing."""
        ablations = [ablation for subject in subjects for ablation in subject.ablations]
        races = [Race(each.build, each.lacking, tuple(rivals_of(each))) for each in ablations]
        for ablation, ranking in zip(ablations, race(self.experiment, races, until), strict=True):
            self._rank(ablation, ranking)

    def _needed(self, subject: StudiedSkill, other: str) -> int:
        """The fights needed, judged by the interval's width so far and never by its verdict."""
        found, precision = gain_over(self.experiment, subject.cells, other), self.experiment.options.precision
        if precision:
            growth = found.growth(0.95 * precision)
            return min(self.most, grown(found.pairs, growth)) if growth > 1 else self.first
        wanted = 0.02 if abs(found.delta) < 2 * WEAK_WORTH else 0.04
        return max(self.first, min(self.most, math.ceil(self.first * found.growth(wanted))))

    def ask_second_agent(self, agent: str, fights: int, verdicts: dict[StudiedSkill, str]) -> dict[StudiedSkill, str]:
        """Plays the skills again with another agent, and returns what it finds where a verdict clearly fails."""
        experiment = self.experiment
        asked = [each for each in self.subjects if verdicts[each] not in (INCONCLUSIVE, NEVER_LEGAL)]
        builds_studied = list(dict.fromkeys(ablation.build for each in asked for ablation in each.ablations))
        with evened_for(experiment, builds_studied, agent, 0.92):
            requests = [request for each in asked for request in requests_for(each, fights, "having", "lacking")]
            experiment.fill(requests, SECOND, 0.98, agent)
            strong = {
                each: each.runner_up or each
                for each in asked
                if verdicts[each] == OVERPOWERED
                or gain_over(experiment, each.cells, "lacking", SECOND).low > OVERPOWERED_LEAD
                if not _skill_of(each).combat_action
            }
            variants = "having", "lacking", "swapped"
            requests = [request for each in strong.values() for request in requests_for(each, 2 * fights, *variants)]
            experiment.fill(requests, SECOND, 1, agent)
        flips = {}
        for each in asked:
            delta, line = gain_over(experiment, each.cells, "lacking", SECOND), overpowered_lead(each.cells)
            lead = gain_over(experiment, strong[each].cells, "swapped", SECOND) if each in strong else None
            if lead and verdicts[each] == OVERPOWERED and lead.high < line:
                flips[each] = "not overpowered"
            elif lead and verdicts[each] != OVERPOWERED and min(lead.low, delta.low) > line:
                flips[each] = OVERPOWERED
            elif verdicts[each] in (WEAK, NEVER_CHOSEN) and delta.low > WEAK_WORTH:
                flips[each] = "worth having"
            elif verdicts[each] == FAIR and delta.high < min(
                WEAK_WORTH, gain_over(experiment, each.cells, "lacking").low
            ):
                flips[each] = WEAK
        return flips
