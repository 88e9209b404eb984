"""`--review-lists`: plays a side as it would learn to play, and says what its priority lists miss."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from sim.common.wording import listed, number, percent
from sim.engine.state.codes import Outcome
from sim.game import limits
from sim.game.lineups import SIDES
from sim.result import Column, Row, Table
from sim.simulation.fights.results import FightResults, play_for_results
from sim.stats.paired import paired
from sim.stats.policies import ByPolicy
from sim.studies.common.estimates import bounded, named, points_in, rate
from sim.studies.fight import habits
from sim.studies.fight.kinds import Kind, sentence
from sim.studies.fight.reruns import Reruns
from sim.studies.fight.turn_records import FightRecord

_MOST_FIGHTS = 4_000
_MUCH = 0.05  # a clear gain of at least this much is explained
_MORE_USES, _TIMES_AS_MANY = 0.3, 1.5  # what a skill's uses in a fight must differ by, to be named
_MOST_SKILLS, _MOST_KINDS = 4, 2
_RATES = [f"{name}_rate{end}" for name in ("list", "learned") for end in ("", "_low", "_high")]
_NAMES = ["side", "fighters", "fights", *_RATES, "delta", "low", "high"]
_SKILL_NAMES = ["side", "fighter", "skill", "list_uses", "learned_uses"]


@dataclass(frozen=True)
class Review:
    row: Row
    skills: list[Row]
    findings: list[str]


def review(reruns: Reruns, side: int, sample: Sequence[FightRecord]) -> Review:
    """Both ways of playing get the same dice. `sample` is of the fights with the lists."""
    kinds, learned = reruns.played_by("scripted", side), reruns.with_tactical(side)
    fights, won = min(reruns.played.counts.fights, _MOST_FIGHTS), (Outcome.WIN, Outcome.LOSS)[side]
    runs = [
        each.run(f"to review the lists of the {SIDES[side]}", play_for_results, fights) for each in (reruns, learned)
    ]
    wins = [(run.results["outcome"] == won).astype(np.int64) for run in runs]
    gain = paired([wins[1] - wins[0]], limits.POLICIES)
    row: Row = {"side": SIDES[side], "fighters": [kind.name for kind in kinds], "fights": fights}
    for name, run, own in zip(("list_rate", "learned_rate"), runs, wins, strict=True):
        row |= rate(ByPolicy.of(own, run.policies), name)
    row |= named("delta", gain)
    skills = _differing_skills(reruns, kinds, runs)
    findings = [_verdict(row)]
    if gain.low > 0 and gain.delta >= _MUCH:
        findings += _what_is_missed(learned, kinds, skills, sample)
    return Review(row, skills, findings)


def _verdict(row: Row) -> str:
    lists = f"the priority list{'s' * (len(row['fighters']) > 1)} of {listed(row['fighters'])}"
    side = "the party wins" if row["side"] == "party" else "the foes win"
    rates = f"{side} {percent(row['learned_rate'])} with learned play, and {percent(row['list_rate'])} as listed"
    if row["low"] > 0:
        return f"Learned play beats {lists} by {points_in(row)}: {rates}."
    if row["high"] < 0:
        return f"Learned play does worse than {lists}, so it has missed something: {rates}."
    return f"Learned play is not clearly better than {lists}: {rates}."


def _differing_skills(reruns: Reruns, kinds: Sequence[Kind], runs: Sequence[FightResults]) -> list[Row]:
    """Uses are for one fighter in one fight. The skills that differ most, for how much they are used, come first."""
    rows = []
    for kind in kinds:
        known = [(place, *each) for place, each in enumerate(reruns.played.counts.names.skills)]
        for skill in dict.fromkeys(name for _, who, name in known if who in kind.members):
            places = [place for place, who, name in known if name == skill and who in kind.members]
            uses = [float(run.skill_totals[0, places].mean()) / len(run) for run in runs]
            if max(uses) >= max(min(uses) + _MORE_USES, min(uses) * _TIMES_AS_MANY):
                rows.append(dict(zip(_SKILL_NAMES, (SIDES[kind.side], kind.name, skill, *uses), strict=True)))

    def difference(row: Row) -> float:
        return float((row["learned_uses"] - row["list_uses"]) ** 2 / (row["learned_uses"] + row["list_uses"]))

    return sorted(rows, key=difference, reverse=True)


def _what_is_missed(
    learned: Reruns, kinds: Sequence[Kind], skills: Sequence[Row], sample: Sequence[FightRecord]
) -> list[str]:
    side, theirs, found = kinds[0].side, learned.sample(), []
    changes = [
        f"{row['fighter']}'s " * (len(kinds) > 1)
        + f"{row['skill']} {number(row['learned_uses'], 1)} times a fight (listed: {number(row['list_uses'], 1)})"
        for row in skills[:_MOST_SKILLS]
    ]
    found += [f"Learned play uses {listed(changes)}."] if changes else []
    before, after = (habits.first_target(side, learned.kinds, each) for each in (sample, theirs))
    if after and not (before and before.what == after.what):
        usual = f"the lists start on {before}" if before else "the lists have no usual first target"
        found.append(
            sentence(f"learned play attacks {after.what} first ({percent(after.share, 0)} of fights); {usual}")
        )
    lines = []
    for kind in kinds:
        old, new = (habits.habits_of(kind, each) for each in (sample, theirs))
        if [(each.habit, each.what) for each in old] != [(each.habit, each.what) for each in new]:
            lines.append(habits.in_a_line(f"with learned play, {kind.subject}", new))
    return found + [line for line in lines if line][:_MOST_KINDS]


def tables(reviews: Sequence[Review]) -> dict[str, Table]:
    rows, skills = [each.row for each in reviews], [row for each in reviews for row in each.skills]
    side, gain = Column("side", "Side"), bounded("delta", "Gain", "points")
    rates = bounded("list_rate", "Wins as listed"), bounded("learned_rate", "Wins with learned play")
    names = Column("fighter", "Fighter"), Column("skill", "Skill")
    uses = Column("list_uses", "As listed", "number"), Column("learned_uses", "With learned play", "number")
    return {
        "lists": Table("Priority lists against learned play", _NAMES, rows, [side, *rates, gain], rows),
        "list_skills": Table.of("Skills that learned play uses more or less, per fight", skills, side, *names, *uses),
    }
