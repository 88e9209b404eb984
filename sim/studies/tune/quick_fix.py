"""Finds one change to one value that helps one goal, in seconds. The report offers these as fixes to try."""

from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

from sim.game.editing.parameters import Parameter
from sim.game.loading.overrides import split_path
from sim.simulation.adapting import adapt
from sim.simulation.option_values import derived_seed
from sim.stats.policies import Estimate
from sim.studies.common.comparison.goal_meter import GoalMeter
from sim.studies.common.comparison.targets import Goal
from sim.studies.tune.choosing import AMOUNTS, candidates_for
from sim.studies.tune.goals import narrowed
from sim.studies.tune.model import moved
from sim.studies.tune.search import probes
from sim.studies.tune.trials import SCAN, Trials

_MOST_VALUES, _SHARES = 10, (0.15, 0.3, 0.75, 1.0)  # shares of the way to the end of a value's range


@dataclass(frozen=True)
class Fix:
    path: str
    old: Any
    new: Any
    before: Estimate  # the goal's figure, on other dice than those that chose the fix, and after practice
    after: Estimate


def quick_fix(meter: GoalMeter, goal: Goal, fights: int, until: float, entries: Collection[str] = ()) -> Fix | None:
    """None if no value helps. With `entries`, only the values of the entries with those ids are tried.

    Practice alone can meet the goal. The fix's `before` then shows that.
    `until` is the share of the study that is done afterwards.
    """
    store, now, done = meter.store, meter.first, (meter.store.runner.done + until) / 2
    store.seed = store.options.seed
    store.use_stored_play(now, goal.scenarios)
    meter.fill([(now, goal, SCAN)], store.runner.done)
    if not (values := _values(meter, goal, entries)):
        return None
    plays = {each: play for each in goal.scenarios if (play := store.play_of(now, each))}
    trials = Trials(meter, values, [goal], [narrowed(goal)], plays)
    trials.play([trials.start, *probes(trials, trials.start, range(len(values)), [0.5])], SCAN, done)
    if (first := trials.best()) == trials.start:
        return None
    axis = next(axis for axis, place in enumerate(first) if place != trials.start[axis])
    further = probes(trials, trials.start, [axis], _SHARES)
    trials.play([each for each in further if (each > trials.start) == (first > trials.start)], SCAN, done)
    version = trials.versions[best := moved(trials.start, axis, trials.best()[axis])]

    adapt(store, now, [version], goal.scenarios)
    store.seed = derived_seed(store.options.seed, "confirm") % 10**9
    meter.fill(((each, goal, fights) for each in (now, version)), until)
    before, after = (meter.estimate(each, goal, fights) for each in (now, version))
    if _miss(goal, after.value) >= _miss(goal, before.value) > 0:
        return None
    return Fix(values[axis].path, values[axis].current, values[axis].settings[best[axis]], before, after)


def _values(meter: GoalMeter, goal: Goal, entries: Collection[str]) -> list[Parameter]:
    """Amounts, such as damage, come before costs, which often move nothing until a breakpoint."""
    places = {each: split_path(each.path) for each in candidates_for(meter, [goal], [1.0])}
    allowed = [each for each, place in places.items() if place[1] in entries or not entries]
    return sorted(allowed, key=lambda each: places[each][-1] not in AMOUNTS)[:_MOST_VALUES]


def _miss(goal: Goal, value: float) -> float:
    return max(0, goal.least - value, value - goal.most)
