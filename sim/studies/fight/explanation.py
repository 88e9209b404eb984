"""Gathers what `fight` says about how the fights were played."""

from collections.abc import Callable
from dataclasses import dataclass, field

from sim.common.wording import percent
from sim.errors import InputError
from sim.result import Table
from sim.studies.fight import casual_play, degenerate_play, habits, list_review
from sim.studies.fight.kinds import Kind
from sim.studies.fight.reruns import Reruns
from sim.studies.fight.turn_records import FightRecord

_MOST_KINDS = 2  # of each side, that get a line among the findings
_REVIEW = "To see whether learned play would beat the priority lists in a fight, run sim fight with --review-lists."


@dataclass
class Explanation:
    findings: list[str] = field(default_factory=list)
    tables: dict[str, Table] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)


def explain(reruns: Reruns, review_lists: bool, replay_command: Callable[[int], str]) -> Explanation:
    told, sample = Explanation(), reruns.sample()
    _add_casual_play(told, reruns)
    patterns = degenerate_play.patterns_in(sample, reruns.played.lineup, reruns.kinds)
    told.findings += [degenerate_play.finding(each, len(sample)) for each in patterns]
    told.tables["degenerate"] = degenerate_play.table(patterns, len(sample), replay_command)
    _add_habits(told, reruns, sample)
    listed = [side for side in (0, 1) if reruns.played_by("scripted", side)]
    reviews = [list_review.review(reruns, side, sample) for side in listed if review_lists]
    told.findings += [finding for each in reviews for finding in each.findings]
    told.tables |= list_review.tables(reviews)
    if review_lists and not listed:
        told.notes.append("Nobody follows a priority list here, so --review-lists has none to review.")
    elif listed and not review_lists:
        told.notes.append(_REVIEW)
    return told


def _add_casual_play(told: Explanation, reruns: Reruns) -> None:
    try:
        rows = casual_play.casual_rows(reruns)
    except InputError as error:  # a choice made at random can reach a faulty formula that best play never does
        rows = []
        told.findings.append(f"A fight with casual play could not be finished. {error}")
    told.findings += casual_play.findings(rows)
    told.tables["casual"] = casual_play.table(rows, reruns.played.counts)


def _add_habits(told: Explanation, reruns: Reruns, sample: list[FightRecord]) -> None:
    counts, kinds = reruns.played.counts, reruns.kinds if sample else []
    found = {kind: habits.habits_of(kind, sample) + habits.never_used(kind, counts) for kind in kinds}
    targets = [habits.first_target(side, kinds, sample) for side in (0, 1)]

    def damage(kind: Kind) -> float:
        return sum(counts.figure("dealt", who).mean for who in kind.members)

    for side, (subject, target) in enumerate(
        zip(("The party attacks the foes'", "The foes attack the party's"), targets, strict=True)
    ):
        if target:
            told.findings.append(f"{subject} {target.what} first ({percent(target.share, 0)} of fights).")
        own = sorted((kind for kind in kinds if kind.side == side), key=damage, reverse=True)
        told.findings += [line for kind in own if (line := habits.in_a_line(kind.subject, found[kind]))][:_MOST_KINDS]
    told.tables["habits"] = habits.table(found, targets, len(sample))
