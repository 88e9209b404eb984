"""Finds substitutes, which are skills that can replace each other, and combos, which work only together."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import combinations

from sim.formulas.syntax.parser import parse
from sim.formulas.syntax.tree import Name, walk
from sim.game.game import Game
from sim.game.schema.effects import all_effects
from sim.stats.paired import PairedDifference
from sim.studies.common.ablation.experiment import MEASURE, Experiment, PlayRequest
from sim.studies.skills.ordinary_use import compare_with_ordinary
from sim.studies.skills.subjects import Ablation, StudiedSkill, minus
from sim.studies.skills.worth import (
    LARGE_WORTH,
    OVERPOWERED,
    OVERPOWERED_LEAD,
    WEAK_WORTH,
    Measurer,
    gain_over,
    judge,
    totals,
)

SUBSTITUTES, COMBO = "substitutes", "combo"
_STRICT = 3.0  # standard errors, as many pairs are looked at
_FLOOR = 0.1  # a score under which a further loss hardly shows
_OFTEN = 0.5  # uses in a fight
_Group = tuple[tuple[StudiedSkill, ...], StudiedSkill]  # some skills of one build, and the subject that lacks them all


@dataclass(frozen=True)
class Pair:
    kind: str
    one: StudiedSkill
    other: StudiedSkill
    both: StudiedSkill  # the ablation that bans them together
    alone: tuple[PairedDifference, PairedDifference]  # the cost of banning each, at the levels that have both
    judged: StudiedSkill | None = None  # the two against other uses of their points, if their verdicts rest on that
    alternatives: tuple[str, ...] = ()
    more: tuple[StudiedSkill, ...] = ()  # further substitutes, which `both` lacks too

    @property
    def members(self) -> tuple[StudiedSkill, ...]:
        return self.one, self.other, *self.more


def _given_and_read(game: Game, name: str) -> tuple[set[str], set[str]]:
    """The conditions that a skill applies, and those that its formulas test with `has`."""
    skill = game.data.skills[name]
    effects = list(all_effects(skill.effects))
    formulas = [skill.usable_if, *(text for effect in effects for text in effect.formulas)]
    formulas += map(str, game.data.conditions[skill.passive].modify.values()) if skill.passive else ()
    nodes = (node for text in formulas if "has" in text.casefold() for node in walk(parse(text)))
    read = (str(node.argument) for node in nodes if isinstance(node, Name) and node.name == "has")
    given = {name for name in (skill.passive, *(effect.gives for effect in effects)) if name}
    return given, {str(game.condition_called(word)) for word in read}


def _shared(one: StudiedSkill, other: StudiedSkill) -> list[tuple[Ablation, Ablation]]:
    pairs = [(a, b) for a in one.ablations for b in other.ablations if a.build is b.build]
    return [
        (a, b)
        for a, b in pairs
        if a.settings == b.settings or set(a.settings) >= set(a.build.main_settings) <= set(b.settings)
    ]


def _is_worth_a_look(
    experiment: Experiment, game: Game, one: StudiedSkill, other: StudiedSkill, deltas: dict[StudiedSkill, float]
) -> bool:
    """Whether two skills may be a pair: a condition links them, or banning one changes the other's uses."""
    shared = _shared(one, other)
    (gives, reads), (other_gives, other_reads) = (_given_and_read(game, each.skill) for each in (one, other))
    lesser, greater = sorted((deltas[one], deltas[other]))
    large = lesser > WEAK_WORTH
    if not shared or (not large and greater > LARGE_WORTH):
        return False
    if gives & other_reads or other_gives & reads or (not large and gives & other_gives):
        return True
    for place, (banned, left) in enumerate(((one, other), (other, one))):
        cells = [(pair[place], setting) for pair in shared for setting in pair[place].settings]
        own, before = (totals(experiment, cells, "having", each.skill)["uses"] for each in (banned, left))
        change = totals(experiment, cells, "lacking", left.skill)["uses"] - before
        if change < -before / 2 if large else change > max(0.05, own / 2):
            return True
    return False


def _candidates(
    experiment: Experiment, game: Game, subjects: Sequence[StudiedSkill]
) -> Iterator[tuple[StudiedSkill, StudiedSkill]]:
    deltas = {each: gain_over(experiment, each.cells, "lacking").delta for each in subjects}
    for character in dict.fromkeys(each.character for each in subjects):
        own = [each for each in subjects if each.character == character and each.taken]
        top = [each for each in sorted(own, key=lambda each: -deltas[each])[:3] if deltas[each] > OVERPOWERED_LEAD]
        for one, other in combinations(own, 2):
            if (one in top and other in top and _shared(one, other)) or _is_worth_a_look(
                experiment, game, one, other, deltas
            ):
                yield one, other


def find_pairs(measurer: Measurer, game: Game) -> list[Pair]:
    experiment, looks = measurer.experiment, []
    requests: list[PlayRequest] = []
    for one, other in _candidates(experiment, game, measurer.subjects):
        shared = _shared(one, other)
        both = [
            replace(a if len(a.settings) <= len(b.settings) else b, lacking=minus(a.lacking, b.skill))
            for a, b in shared
        ]
        looks.append((one, other, shared, joint := StudiedSkill(one.skill, one.character, True, both)))
        each = math.ceil(measurer.first / len(joint.cells))
        for (a, b), ablation in zip(shared, both, strict=True):
            variants = (a.having, a.lacking, b.lacking, ablation.lacking)
            requests += [PlayRequest(a.build, variant, ablation.settings, each) for variant in variants]
    experiment.fill(requests, MEASURE, 0.88)
    pairs = [pair for look in looks if (pair := _classify(experiment, *look))]
    pairs += _larger_groups(measurer, [((one, other), joint) for one, other, _, joint in looks])
    return [_judged_together(measurer, pair) for pair in pairs]


def _larger_groups(measurer: Measurer, groups: list[_Group]) -> list[Pair]:
    """Finds three or more substitutes, by banning each skill that takes over until the score finally drops."""
    experiment, found, seen = measurer.experiment, [], set[frozenset[StudiedSkill]]()
    groups = [group for group in groups if gain_over(experiment, group[1].cells, "lacking").delta < WEAK_WORTH]
    while groups:
        grown = []
        for group in filter(None, (_with_successor(measurer, *each) for each in groups)):
            grown += [group] * (frozenset(group[0]) not in seen)
            seen.add(frozenset(group[0]))
        measurer.play({joint: measurer.first for _, joint in grown}, 0.88, "having", "lacking")
        found += [group for group in grown if gain_over(experiment, group[1].cells, "lacking").low > WEAK_WORTH]
        groups = [group for group in grown if gain_over(experiment, group[1].cells, "lacking").delta < WEAK_WORTH]
    return [
        Pair(
            SUBSTITUTES,
            one,
            other,
            joint,
            (gain_over(experiment, one.cells, "lacking"), gain_over(experiment, other.cells, "lacking")),
            more=tuple(more),
        )
        for (one, other, *more), joint in found
        if _each_will_do(measurer, (one, other, *more), joint)
    ]


def _with_successor(measurer: Measurer, members: tuple[StudiedSkill, ...], joint: StudiedSkill) -> _Group | None:
    """The group with the skill that takes over most of its uses, if one does."""

    def uses(variant: str, subject: StudiedSkill) -> float:
        return totals(measurer.experiment, joint.cells, variant, subject.skill)["uses"]

    banned = sum(uses("having", each) for each in members)
    for each in measurer.subjects if banned > _OFTEN else ():
        is_open = each.character == joint.character and each.taken and each not in members
        if is_open and uses("lacking", each) - uses("having", each) > banned / 2:
            knowing = (own for own in joint.ablations if each.skill in own.lacking.known)
            ablations = [replace(own, lacking=minus(own.lacking, each.skill)) for own in knowing]
            return (*members, each), replace(joint, ablations=ablations)
    return None


def _each_will_do(measurer: Measurer, members: Sequence[StudiedSkill], joint: StudiedSkill) -> bool:
    """Whether any one of the skills, without the others, gives most of what they all do."""
    singles = [
        replace(joint, ablations=[replace(own, alternative=each.skill) for own in joint.ablations]) for each in members
    ]
    measurer.play(dict.fromkeys(singles, measurer.first), 0.88, "swapped")
    whole = gain_over(measurer.experiment, joint.cells, "lacking").delta
    return all(gain_over(measurer.experiment, each.cells, "swapped").delta < whole / 4 for each in singles)


def _judged_together(measurer: Measurer, pair: Pair) -> Pair:
    """Measures the pair against other uses of its points.

    Alone, a substitute looks worthless, and half a combo looks as good as both.
    """
    experiment, joint = measurer.experiment, pair.both
    if pair.kind == COMBO and OVERPOWERED not in (judge(experiment, pair.one), judge(experiment, pair.other)):
        return pair
    measurer.find_best_rivals([joint], 0.9)
    names = [each.alternative for each in joint.ablations]
    if pair.kind == COMBO and all(names):
        halfway = [replace(each, lacking=each.swapped) for each in joint.ablations]
        joint = replace(joint, ablations=halfway)
        measurer.find_best_rivals([joint], 0.9)
        for each, whole in zip(halfway, pair.both.ablations, strict=True):
            names.append(each.alternative)
            each.alternative = each.alternative or whole.alternative
    measurer.settle([joint], 0.9)
    if pair.kind == SUBSTITUTES:
        compare_with_ordinary(measurer, [joint], 0.9)
    return replace(pair, judged=joint, alternatives=tuple(dict.fromkeys(filter(None, names))))


def _classify(
    experiment: Experiment,
    one: StudiedSkill,
    other: StudiedSkill,
    shared: list[tuple[Ablation, Ablation]],
    both: StudiedSkill,
) -> Pair | None:
    """Says which kind of pair this is, if any.

    It goes by the lead in health, because win rates flatten near 0, which would make any two strong skills look like a
    combo.
    """
    cells = [
        (a, b, joint, setting)
        for (a, b), joint in zip(shared, both.ablations, strict=True)
        for setting in joint.settings
    ]

    def effect(signs: tuple[int, int, int, int], of: str = "leads") -> PairedDifference:
        contrasts = []
        for a, b, joint, setting in cells:
            terms = zip(signs, (a.having, a.lacking, b.lacking, joint.lacking), strict=True)
            contrasts.append((a.build, [term for term in terms if term[0]], setting))
        return experiment.difference(contrasts, MEASURE, of)

    first, second, together = effect((1, -1, 0, 0)).delta, effect((1, 0, -1, 0)).delta, effect((1, 0, 0, -1)).delta
    overlap = effect((1, -1, -1, 1))
    alone = effect((1, -1, 0, 0), "scores"), effect((1, 0, -1, 0), "scores")
    lost = effect((1, 0, 0, -1), "scores")
    if lost.low <= WEAK_WORTH:
        return None
    if overlap.bounds(_STRICT)[1] < 0 and first + second < together / 2:
        return Pair(SUBSTITUTES, one, other, both, alone)
    # Once one ban loses every fight, even the lead in health says little about the other.
    floored = min(effect(signs, "scores").delta for signs in ((0, 1, 0, 0), (0, 0, 1, 0))) < _FLOOR
    if floored and min(each.delta for each in alone) < lost.delta / 2:
        return None
    is_overlap = overlap.bounds(_STRICT)[0] > 0 and overlap.delta > 2 / 3 * min(first, second)
    if is_overlap and min(each.low for each in alone) > 0:
        return Pair(COMBO, one, other, both, alone)
    return None
