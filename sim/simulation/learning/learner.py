"""Finds the play for each lesson: it is stored already, or is learned now from the nearest play that is."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from itertools import cycle
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.agents.learning.play import Play
from sim.agents.learning.settings import ADAPTING, FROM_NOTHING, REFINING, Schedule
from sim.common.wording import printable
from sim.execution.runner import Runner
from sim.game import limits
from sim.game.game import Game
from sim.simulation.learning.lessons import Lesson, blocks_of, digest_of, weight_of
from sim.simulation.learning.practice import PracticeJob
from sim.simulation.learning.stored_play import MADE_UP, Learned, PlayStore
from sim.simulation.option_values import derived_seed, practice_factor
from sim.simulation.run_options import PlayLog

# Decisions for each policy in a first round of practice, for one duel. Both grow with the lessons, but more slowly.
_FROM_NOTHING, _FROM_NOTHING_POWER, _MOST_FROM_NOTHING = 550_000, 0.6, 12_000_000
_ADAPTING, _ADAPTING_POWER = 120_000, 0.33
_FOR_NEW_BLOCKS = 4  # times as much, if there is a skill, condition or character that the play has never met
_MOST_ROUNDS = 5
_ALONE = 800_000  # decisions in one round, which gain about as much as `learn` does in its several
SETTLED = 0.03  # the most that the last round may gain, in a side's score against its earlier self
_LARGE_GAIN = 0.15  # after a round that gained more, one quiet round does not show that learning has settled
_WORTH_KEEPING = 0.005
_CLEAR, _CLEAR_AMONG_MANY, _FEWEST_PAIRS = 2.0, 3.5, 32  # standard errors; and the pairs needed to judge one lesson


@dataclass(frozen=True)
class Gains:
    """What a round of practice gained in each lesson, as the match after it measured."""

    sums: NDArray[Any]  # as `Practised.gains`, over all policies

    def overall(self) -> tuple[float, float]:
        return _mean_and_error(*self.sums.sum(axis=0))

    def above(self, least: float, errors: float) -> dict[int, float]:
        """The lessons that gained more than `least`: all if their mean clearly did, or any that gained twice that."""
        mean, error = self.overall()
        if mean > least and mean > errors * error:
            return dict.fromkeys(range(len(self.sums)), mean)
        each = {place: _mean_and_error(*sums) for place, sums in enumerate(self.sums) if sums[0] >= _FEWEST_PAIRS}
        return {place: mean for place, (mean, error) in each.items() if mean - _CLEAR_AMONG_MANY * error > 2 * least}


def _mean_and_error(count: float, total: float, squares: float) -> tuple[float, float]:
    return total / count, math.sqrt(max(0.0, squares - total * total / count)) / count


def _weight(lessons: Sequence[Lesson]) -> float:
    """A larger fight needs more decisions, but each of them costs more too."""
    return max(1.0, sum(float(weight_of(setup) ** 0.4) for lesson in lessons for setup in lesson.setups))


def share_among(some: Sequence[Lesson], every: Sequence[Lesson]) -> float:
    """The share of their usual practice that `some` lessons would get, if they adapted together with all the rest."""
    return float((_weight(some) / _weight(every)) ** (1 - _ADAPTING_POWER))


@dataclass(frozen=True)
class Course:
    """Some rounds of practice from one play. Another version of the game can be given the same ones."""

    play: Play
    rounds: list[tuple[Schedule, int]] = field(default_factory=list)  # each with its number of decisions
    unsettled: dict[str, float] = field(default_factory=dict)  # the last round's gain, by the lesson's name


class Learner:
    """Learns for one study. The seed of its practice is not the study's, so a new `--seed` needs no new practice."""

    def __init__(self, runner: Runner, log: PlayLog, seed: int = 0) -> None:
        self.runner, self.log, self.seed = runner, log, seed

    def stored_plays(self, game: Game, lessons: Sequence[Lesson]) -> list[Play | None]:
        """The play for each lesson, or None if it needs none. Those that are not stored are learned now."""
        wanted = list({lesson.fingerprint: lesson for lesson in lessons if lesson.setups}.values())
        if not wanted:
            return [None] * len(lessons)
        store = PlayStore(game)
        missing = [lesson for lesson in wanted if store.learned(lesson.fingerprint) is None]
        for course, own in self._courses(store, missing):
            store.add(course.play, {lesson.fingerprint: lesson.name for lesson in own}, course.unsettled)
        found = [store.learned(lesson.fingerprint) if lesson.setups else None for lesson in lessons]
        return [
            self._logged(learned, [lesson]) if learned else None for learned, lesson in zip(found, lessons, strict=True)
        ]

    def _courses(self, store: PlayStore, lessons: Sequence[Lesson]) -> list[tuple[Course, list[Lesson]]]:
        """Duels are learned together. A larger fight practises alone, just as it would in `sim fight`.

        Among others its gain can go unseen, and that can be 20 points. Nothing is stored until all are learned, so
        that a run which is stopped goes on from the same plays.
        """
        large = [each for each in lessons if each.is_large] if len(lessons) > 1 else []
        starts = {each.fingerprint: store.nearest_to([each]) for each in large}
        # Those with no play to start from first share the long practice from nothing.
        together, courses = [each for each in lessons if not starts.get(each.fingerprint)], []
        if together:
            shared = self.learn(store.nearest_to(together), together)
            duels = [each for each in together if each.fingerprint not in starts]
            courses += [(shared, duels)] if duels else []
            starts = {fingerprint: start or shared.play for fingerprint, start in starts.items()}
        return courses + [(self.learn(starts[each.fingerprint], [each]), [each]) for each in large]

    def plays_at_hand(self, game: Game, lessons: Sequence[Lesson]) -> list[Play | None]:
        """As `stored_plays`, but a lesson that is not stored gets the nearest play that is, without practice."""
        store = PlayStore(game)
        found = {each.fingerprint: store.learned(each.fingerprint) for each in lessons if each.setups}
        missing = [each for each in lessons if each.setups and not found[each.fingerprint]]
        nearest = store.nearest_to(missing) if missing else None
        plays = {fingerprint: learned.play if learned else nearest for fingerprint, learned in found.items()}
        return [plays.get(each.fingerprint) for each in lessons]

    def adapted_together(
        self, game: Game, start: Play, versions: Sequence[Sequence[Lesson]], share: float
    ) -> list[Play]:
        """A play for each version's lessons, where `start` has learned the first version's.

        If the others gain nothing by practice, they all keep `start`, and no difference between them comes from
        learning. Otherwise every version practises equally long, on the same luck.
        """
        store, names = PlayStore(game), [[each.fingerprint for each in lessons] for lessons in versions]
        keys = [digest_of(start.digest, names, share, place) for place in range(len(versions))]
        if not all(map(store.learned, keys)):
            courses = [Course(start), *(self.learn(start, lessons, share) for lessons in versions[1:])]
            longest = max((course.rounds for course in courses), key=lambda rounds: sum(each for _, each in rounds))
            for key, lessons, course in zip(keys, versions, courses, strict=True):
                if course.rounds != longest:
                    course = replace(course, play=self._repeat(start, lessons, longest))
                store.add(course.play, {key: ""}, course.unsettled)
        return [self._logged(store.must_have(key), lessons) for key, lessons in zip(keys, versions, strict=True)]

    def practised(self, game: Game, start: Play | None, lessons: Sequence[Lesson], share: float = 1.0) -> Play:
        """One play for all these lessons, for a study that makes up its own fighters. It always keeps its practice.

        Without `start`, it goes on from the nearest stored play, such as this study's own before an edit.
        """
        store = PlayStore(game)
        key = digest_of(start and start.digest, [each.fingerprint for each in lessons], share)
        if store.learned(key) is None:
            # The names differ from those of real scenarios, which start better from play of their own.
            names = {digest_of(key, each.name): MADE_UP + each.name for each in lessons}
            start = start or store.nearest({*names.values()}, blocks_of(lessons))
            course = self.learn(start, lessons, share, keep=True)
            store.add(course.play, {key: ""} | names, course.unsettled)
        return self._logged(store.must_have(key), lessons)

    def each_alone(self, game: Game, start: Play, lessons: Sequence[Lesson]) -> list[Play]:
        """A play of one policy for each lesson, which has practised that lesson alone.

        It is a quick stand-in for `stored_plays`, for a study that needs only an average over many lessons.
        """
        store, keys = PlayStore(game), [digest_of(start.digest, "alone", each.fingerprint) for each in lessons]
        schedule, decisions = replace(ADAPTING, keeps_known_skills=True), round(_ALONE * practice_factor())
        jobs = {
            key: PracticeJob(policy.with_blocks(blocks_of([lesson])), [lesson], schedule, decisions, place)
            for place, (key, lesson, policy) in enumerate(zip(keys, lessons, cycle(start.apart())))
            if lesson.setups and store.learned(key) is None
        }
        results = self.runner.run_aside(list(jobs.values()), "practice decisions made")
        for key, result in zip(jobs, results, strict=True):
            store.add(result.policy, {key: ""}, {})
        return [store.must_have(key).play if each.setups else start for key, each in zip(keys, lessons, strict=True)]

    def stored_for_all(self, game: Game, fingerprints: Sequence[str]) -> Play | None:
        """The one stored play that has learned all of these, if there is one."""
        found = list(map(PlayStore(game).learned, fingerprints))
        if not found[0] or any(each is None or each.play.digest != found[0].play.digest for each in found):
            return None
        return self._logged(found[0], [])

    def _logged(self, learned: Learned, lessons: Sequence[Lesson]) -> Play:
        # The same fight may have been learned under another name, such as its encounter's.
        gains = {lesson.name: learned.unsettled.get(learned.name or lesson.name) for lesson in lessons}
        self.log.note(learned.play.digest, {name: gain for name, gain in gains.items() if gain is not None})
        return learned.play

    def learn(self, start: Play | None, lessons: Sequence[Lesson], share: float = 1.0, keep: bool = False) -> Course:
        """Practises in rounds, each as long as all before it, until a round gains little."""
        weight = _weight(lessons)
        # In a fixed line-up, having a skill only tells fighters apart, and near copies would drift apart by it.
        adapting, refining = (
            replace(each, keeps_known_skills=bool(start) and not keep) for each in (ADAPTING, REFINING)
        )
        if start is None:
            usual = min(_FROM_NOTHING * weight**_FROM_NOTHING_POWER, _MOST_FROM_NOTHING)
            decisions = round(usual * min(1, share) * practice_factor())
            rounds, play = [(FROM_NOTHING, decisions)], Play.untrained(limits.POLICIES, self.seed)
            play, _ = self.practise(play, lessons, *rounds[0], 0)
            step = refining, decisions // 3
        else:
            is_new = not start.knows(blocks_of(lessons))
            decisions = round(_ADAPTING * weight**_ADAPTING_POWER * share * practice_factor())
            rounds, play, step = [], start, (adapting, decisions * (_FOR_NEW_BLOCKS if is_new else 1))
            keep |= is_new
        earlier_gain = 0.0
        while True:
            play, gains = self.practise(play, lessons, *step, len(rounds))
            if not (rounds or keep or gains.above(_WORTH_KEEPING, _CLEAR)):
                return Course(start or play)
            rounds.append(step)
            rising = gains.above(SETTLED, _CLEAR)
            if not (rising or earlier_gain > _LARGE_GAIN) or len(rounds) == _MOST_ROUNDS:
                return Course(play, rounds, {lessons[place].name: gain for place, gain in rising.items()})
            step, earlier_gain = (refining, sum(decisions for _, decisions in rounds)), gains.overall()[0]

    def _repeat(self, play: Play, lessons: Sequence[Lesson], rounds: Sequence[tuple[Schedule, int]]) -> Play:
        for number, step in enumerate(rounds):
            play, _ = self.practise(play, lessons, *step, number)
        return play

    def practise(
        self, play: Play, lessons: Sequence[Lesson], schedule: Schedule, decisions: int, number: int
    ) -> tuple[Play, Gains]:
        """Round `number` of practice, in which each policy practises on luck of its own."""
        jobs = [
            PracticeJob(policy, lessons, schedule, decisions, derived_seed(self.seed, "practice", number, place) >> 1)
            for place, policy in enumerate(play.with_blocks(blocks_of(lessons)).apart())
        ]
        fight = f" {printable(lessons[0].name)}" * (len(lessons) == 1)
        what = f"practice decisions made, in round {number + 1} of learning to play{fight}"
        results = self.runner.run_aside(jobs, what)
        return Play.joined([each.policy for each in results]), Gains(np.sum([each.gains for each in results], axis=0))
