"""Has the fighters practise an edit, in such a way that the versions of a game can still be compared."""

import math
from collections import Counter
from collections.abc import Sequence

import numpy as np

from sim.agents.learning.play import Play
from sim.simulation.learning.learner import share_among
from sim.simulation.result_store import ResultStore
from sim.simulation.run_options import are_slow
from sim.simulation.scenarios import GameVersion, Scenario

_FOR_ANY_CHANGE = 64  # fights. If none of so many goes differently, an edit has a part in under one fight in twenty.
_FOR_A_SHIFT, _LARGE_SHIFT = 256, 0.08  # fights; and a change in the party's score
_LEAST_PART = 0.2  # of the usual practice. With less, a play of one scenario could show no gain.

_Pair = tuple[GameVersion, Scenario]


def adapt(
    store: ResultStore,
    first: GameVersion,
    others: Sequence[GameVersion],
    scenarios: Sequence[Scenario],
    share: float = 1.0,
) -> None:
    """Makes versions comparable: they all start from the play of `first`, and learn equally long on the same luck.

    Only scenarios in which they differ are learned again. They share their practice, except for one that an edit moves
    far, and that is large or has a play of its own. That practises as it would if it were compared alone. A `share`
    under 1 asks for a rougher look: the first round of practice is that much shorter, and no fight practises alone.
    """
    reached = [
        each for each in scenarios if any(other.fingerprint(each) != first.fingerprint(each) for other in others)
    ]
    store.complete_plays((first, scenario) for scenario in reached)
    starts = {scenario: play for scenario in reached if (play := store.play_of(first, scenario))}
    lessons = {scenario: first.lesson(scenario, store.options.agents) for scenario in starts}
    if len(starts) > 1 and share >= 1:
        users = Counter(play.digest for play in starts.values())
        candidates = {each: play for each, play in starts.items() if lessons[each].is_large or users[play.digest] == 1}
        for scenario in _moved_far(store, first, others, candidates):
            _adapt_from(store, starts.pop(scenario), first, others, [scenario], share)
    groups: dict[str, list[Scenario]] = {}
    for scenario, play in starts.items():
        groups.setdefault(play.digest, []).append(scenario)
    sharing = [lessons[each] for each in starts]
    for own in groups.values():
        part = share_among([lessons[each] for each in own], sharing)
        _adapt_from(store, starts[own[0]], first, others, own, share * max(part, _LEAST_PART))


def _moved_far(
    store: ResultStore, first: GameVersion, others: Sequence[GameVersion], plays: dict[Scenario, Play]
) -> list[Scenario]:
    """The scenarios that an edit moves far before any practice. Much of that can be tactics that the edit spoils."""
    pairs = [(other, each) for each in plays for other in others if other.fingerprint(each) != first.fingerprint(each)]
    # The search agent is too slow for so many fights, and it is the tactical agent's play that practises.
    party, foes = ("tactical" if are_slow([agent]) else agent for agent in store.options.agents)
    played = store.trials(first, [(other, each, plays[each]) for other, each in pairs], _FOR_A_SHIFT, (party, foes))
    shifts = (after.scores.mean(dtype=float) - before.scores.mean(dtype=float) for before, after in played)
    return list(dict.fromkeys(each for (_, each), by in zip(pairs, shifts, strict=True) if abs(by) >= _LARGE_SHIFT))


def _adapt_from(
    store: ResultStore,
    start: Play,
    first: GameVersion,
    others: Sequence[GameVersion],
    scenarios: list[Scenario],
    share: float,
) -> None:
    distinct: dict[tuple[str, ...], GameVersion] = {}
    for version in (first, *others):
        distinct.setdefault(tuple(map(version.fingerprint, scenarios)), version)
    lessons = {
        version: {each: lesson for each in scenarios if (lesson := version.lesson(each, store.options.agents)).setups}
        for version in distinct.values()
    }
    if len(versions := [version for version in lessons if lessons[version]]) < 2:
        return
    plays = store.learner.adapted_together(
        first.game,
        start,
        [list(lessons[version].values()) for version in versions],
        share * math.sqrt(2 / len(versions)),
    )
    chosen: dict[tuple[Scenario, str], tuple[GameVersion, Play]] = {}
    for version, play in zip(versions, plays, strict=True):
        for scenario in lessons[version]:  # the first version to have a scenario decides
            chosen.setdefault((scenario, version.fingerprint(scenario)), (version, play))
    for (scenario, _), (version, play) in chosen.items():
        store.set_play(version, scenario, play)
    apart = [(version, key[0]) for key, (version, play) in chosen.items() if play.digest != plays[0].digest]
    for version, scenario in _unexercised(store, first, apart):
        store.set_play(version, scenario, plays[0])


def _unexercised(store: ResultStore, first: GameVersion, pairs: list[_Pair]) -> list[_Pair]:
    """The scenarios that go the same way in `first` and in another version, under the play of either.

    Those two plays differ only by what was learned in other scenarios, which would pass for an effect of the edit.
    """
    for under_its_own in (True, False):
        wanted = [(other, each, store.play_of(other if under_its_own else first, each)) for other, each in pairs]
        played = zip(pairs, store.trials(first, wanted, _FOR_ANY_CHANGE, store.options.agents), strict=True)
        pairs = [pair for pair, (before, after) in played if np.array_equal(before.results, after.results)]
    return pairs
