"""Measures what skills are worth: banned, swapped for the best other use of their point, and under a second agent."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from sim.runs.intervals import Estimate, paired
from sim.runs.trials import TOTALS
from sim.studies.bench import MEASURE, SECOND, Bench, Order, Station, Version
from sim.studies.opposition import is_lopsided
from sim.studies.skill_subjects import Ablation, Subject, alternatives, plus, rivals_of

STRONG = 0.10  # a lead over the best other use of a point beyond which a skill is overpowered
SLIGHT = 0.03  # a worth under which it is weak
OVERPOWERED, FAIR, WEAK = "overpowered", "fair", "weak"
NEVER_LEGAL, NEVER_CHOSEN, INCONCLUSIVE = "never legal", "never chosen", "inconclusive"
_HEATS = ((12, 8), (40, 3), (100, 1))  # the fights in each setting so far, and how many go on
_RACE = "race"
Cells = Sequence[tuple[Ablation, int]]


@dataclass(frozen=True)
class Contest:
    station: Station
    base: Version
    entrants: tuple[str, ...]


def race(bench: Bench, contests: Sequence[Contest], until: float) -> list[list[str]]:
    """Each contest's skills, from the best addition to its base to the worst, by successive halving."""
    rankings = [list(contest.entrants) for contest in contests]
    start, running = bench.players.span[1], max(map(len, rankings), default=0)
    for heat, (fights, going_on) in enumerate(_HEATS, 1):
        orders = [
            Order(contest.station, plus(contest.base, name), contest.station.alone, fights)
            for contest, ranking in zip(contests, rankings, strict=True)
            for name in (ranking[:running] if len(ranking) > 1 else ())
        ]
        bench.fill(orders, _RACE, start + (until - start) * heat / len(_HEATS))
        for contest, ranking in zip(contests, rankings, strict=True):
            if len(ranking) > 1:
                form = {
                    name: form_of(bench, contest.station, plus(contest.base, name), fights)
                    for name in ranking[:running]
                }
                ranking[:running] = sorted(form, key=lambda name: -form[name])
        running = going_on
    return rankings


def form_of(bench: Bench, station: Station, version: Version, fights: int) -> float:
    """Over so few fights, the lead in health tells more than the wins."""
    total = 0.0
    for setting in station.alone:
        runs = bench.runs_of(station, version, setting, _RACE)
        each = math.ceil(fights / len(runs))
        total += sum(float(run.leads[:each].sum() + run.scores[:each].sum() / 2) for run in runs) / each / len(runs)
    return total


def best_additions(bench: Bench, stations: Sequence[Station], until: float) -> dict[Station, list[str]]:
    contests = [Contest(station, station.usual, tuple(alternatives(station.sheet))) for station in stations]
    return dict(zip(stations, race(bench, contests, until), strict=True))


def best_host(bench: Bench, guests: Sequence[Ablation]) -> Ablation:
    """The build that gains most from a skill that none takes."""
    fights = _HEATS[1][0]
    versions = [(each, version) for each in guests for version in (each.having, each.lacking)]
    bench.fill((Order(each.station, version, each.station.alone, fights) for each, version in versions), _RACE, 0)

    def gain(each: Ablation) -> float:
        having, lacking = (form_of(bench, each.station, version, fights) for version in (each.having, each.lacking))
        return (having - lacking) / len(each.station.alone)

    return max(guests, key=gain)


def orders_for(subject: Subject, fights: float, *versions: str) -> Iterator[Order]:
    """`fights` is for each of the versions named, over all the subject's levels and settings."""
    each = math.ceil(fights / len(subject.cells))
    for ablation in subject.ablations:
        yield from (Order(ablation.station, getattr(ablation, name), ablation.settings, each) for name in versions)


def gap(bench: Bench, cells: Cells, other: str, purpose: str = MEASURE) -> Estimate:
    """The score with the skill, less that of the version named. Each level and setting counts alike."""
    return paired(
        [
            bench.contrast(ablation.station, [(1, ablation.having), (-1, getattr(ablation, other))], setting, purpose)
            for ablation, setting in cells
        ]
    )


def totals(bench: Bench, cells: Cells, version: str, skill: str, purpose: str = MEASURE) -> dict[str, float]:
    """A skill's totals for each fight, in the version named."""
    means = []
    for ablation, setting in cells:
        played: Version = getattr(ablation, version)
        runs = bench.runs_of(ablation.station, played, setting, purpose)
        if skill in played.known:
            means.append(np.mean([run.skills[:, played.known.index(skill)] / len(run.scores) for run in runs], axis=0))
    sums = np.sum(means, axis=0) if means else np.zeros(len(TOTALS))
    return {name.removeprefix("total_"): float(total) / len(cells) for name, total in zip(TOTALS, sums, strict=True)}


def verdict_on(delta: Estimate, lead: Estimate, passive: bool) -> str:
    if min(lead.low, delta.low) > STRONG:
        return OVERPOWERED
    if delta.high < 0 and not passive:
        return INCONCLUSIVE  # nobody has to use it, so this accuses the agent
    if delta.high < SLIGHT:
        return WEAK
    return FAIR if delta.low > 0 and min(lead.high, delta.high) <= STRONG else INCONCLUSIVE


def judge(bench: Bench, cells: Cells, purpose: str = MEASURE) -> str:
    ablation = cells[0][0]
    skill = ablation.station.sheet.game.data.skills[ablation.skill]
    use = totals(bench, cells, "having", ablation.skill, purpose)
    if not (skill.passive or use["uses"]):
        return NEVER_CHOSEN if totals(bench, cells, "having", ablation.skill)["legal"] else NEVER_LEGAL
    verdict = verdict_on(
        gap(bench, cells, "lacking", purpose), gap(bench, cells, "swapped", purpose), bool(skill.passive)
    )
    if skill.combat_action and verdict != WEAK:
        return FAIR if gap(bench, cells, "lacking", purpose).low > 0 else INCONCLUSIVE  # it costs no point
    return INCONCLUSIVE if verdict == WEAK and all(is_lopsided(each.station) for each, _ in cells) else verdict


class Measurer:
    """A first look says how many fights each skill needs. Those that may be overpowered face every rival in turn."""

    def __init__(self, bench: Bench, subjects: Sequence[Subject], first: int, most: int) -> None:
        self.bench, self.subjects, self.first, self.most = bench, subjects, first, most
        self.fights = dict.fromkeys(subjects, first)

    def measure(self, additions: dict[Station, list[str]]) -> None:
        bench, subjects, fights = self.bench, self.subjects, self.fights
        for ablation in (ablation for subject in subjects for ablation in subject.ablations):
            rivals = rivals_of(ablation)
            ranked = [*additions[ablation.station], *rivals]
            ablation.alternative = next((name for name in ranked if name in rivals), None)
        self._play(dict.fromkeys(subjects, self.first), 0.4, "having", "lacking")
        fights |= {subject: self._needed(subject) for subject in subjects}
        self._play(fights, 0.62, "having", "lacking")
        self._play(dict.fromkeys(subjects, self.first), 0.75, "swapped")
        suspects = [each for each in subjects if self._may_be_overpowered(each)]
        self.find_best_rivals([each for each in suspects if gap(bench, each.cells, "swapped").value > STRONG / 2])
        self._play(dict.fromkeys(suspects, self.most), 0.88, "having", "lacking", "swapped")
        # One that only now looks overpowered must face every rival too.
        late = [each for each in subjects if judge(bench, each.cells) == OVERPOWERED]
        self.find_best_rivals(late)
        self._play(dict.fromkeys(late, self.most), 0.88, "swapped")

    def _play(self, fights: dict[Subject, int], until: float, *versions: str) -> None:
        orders = (order for subject, count in fights.items() for order in orders_for(subject, count, *versions))
        self.bench.fill(orders, MEASURE, until)

    def _may_be_overpowered(self, subject: Subject) -> bool:
        return min(gap(self.bench, subject.cells, other).high for other in ("lacking", "swapped")) > STRONG

    def find_best_rivals(self, subjects: Sequence[Subject]) -> None:
        """A stand-in adds nothing to a build that has the skill, so it shows only in a race without it."""
        ablations = [ablation for subject in subjects for ablation in subject.ablations]
        contests = [Contest(each.station, each.lacking, tuple(rivals_of(each))) for each in ablations]
        for ablation, ranking in zip(ablations, race(self.bench, contests, 0.82), strict=True):
            ablation.alternative = next(iter(ranking), None)

    def _needed(self, subject: Subject) -> int:
        """It goes by the spread of the first look, and not by whether that reached a verdict."""
        delta = gap(self.bench, subject.cells, "lacking")
        wanted = self.bench.plan.precision or (0.02 if abs(delta.value) < 2 * SLIGHT else 0.04)
        return max(self.first, min(self.most, math.ceil(self.first * (delta.half_width / wanted) ** 2)))

    def ask_second_agent(self, agent: str, fights: int, verdicts: dict[Subject, str]) -> dict[Subject, str]:
        """The verdicts that clearly do not hold under it, with what it finds."""
        asked = [each for each in self.subjects if verdicts[each] not in (INCONCLUSIVE, NEVER_LEGAL)]
        orders = [order for each in asked for order in orders_for(each, fights, "having", "lacking")]
        self.bench.fill(orders, SECOND, 0.97, agent)
        deltas = {each: gap(self.bench, each.cells, "lacking", SECOND) for each in asked}
        strong = [each for each in asked if verdicts[each] == OVERPOWERED or deltas[each].low > STRONG]
        orders = [order for each in strong for order in orders_for(each, 2 * fights, "having", "lacking", "swapped")]
        self.bench.fill(orders, SECOND, 1, agent)
        flips = {}
        for each in asked:
            delta = gap(self.bench, each.cells, "lacking", SECOND)
            lead = gap(self.bench, each.cells, "swapped", SECOND) if each in strong else delta
            if verdicts[each] == OVERPOWERED and lead.high < STRONG:
                flips[each] = "not overpowered"
            elif verdicts[each] != OVERPOWERED and min(lead.low, delta.low) > STRONG:
                flips[each] = OVERPOWERED
            elif verdicts[each] in (WEAK, NEVER_CHOSEN) and delta.low > SLIGHT:
                flips[each] = "worth having"
            elif verdicts[each] == FAIR and delta.high < min(SLIGHT, gap(self.bench, each.cells, "lacking").low):
                flips[each] = WEAK
        return flips
