"""Says why a search missed its goals, and what kind of change could reach them."""

from collections.abc import Sequence

from sim.common.wording import listed, some_of
from sim.game.characters import sheet_of
from sim.game.game import Game
from sim.studies.common.comparison.targets import Goal, level_words
from sim.studies.tune.model import Point, moved
from sim.studies.tune.search import Tuner
from sim.studies.tune.trials import Trials

_JUMP = 0.05  # the least change between two levels that a new skill is blamed for
_MOST_BUILDS = 4
_AT_THE_EDGE = "It passed in the search's own fights, so it lies near the edge. Try more --fights, or finer steps."


def why_not(tuner: Tuner, best: Point, figures: Sequence[float]) -> list[str]:
    """`figures` are the goals' own at `best`, on fresh seeds."""
    goals = tuner.trials.goals
    missed = [place for place, goal in enumerate(goals) if not goal.allows(figures[place])]
    found = [_for_a_scenario(tuner.trials, best, place) for place in missed if not goals[place].build][:1]
    missed.sort(key=lambda place: min(figures[place] - goals[place].least, goals[place].most - figures[place]))
    for own in list(dict.fromkeys(_whose(goals[place]) for place in missed if goals[place].build))[:_MOST_BUILDS]:
        places = [place for place, goal in enumerate(goals) if _whose(goal) == own]
        worst = next(place for place in missed if place in places)
        found.append(_for_a_build(tuner, best, {place: figures[place] for place in places}, worst))
    return found


def _whose(goal: Goal) -> tuple[str, str, str | None]:
    return goal.name, goal.metric, goal.build


def setting_words(trials: Trials, point: Point) -> str:
    pairs = zip(trials.parameters, point, trials.start, strict=True)
    words = [f"{each.path} = {each.settings[at]}" for each, at, start in pairs if at != start or len(point) <= 4]
    return some_of(words, 5) if words else "the game as it is"


def _for_a_scenario(trials: Trials, best: Point, place: int) -> str:
    goal, figures = trials.goals[place], {point: float(each[place]) for point, each in trials.figures.items()}
    if goal.allows(figures[best]):
        return _AT_THE_EDGE
    if trials.is_unmoved(place):
        return "No setting tried made any difference. Vary something that this fight uses."
    for point in sorted(figures, key=lambda point: sum(abs(at - own) for at, own in zip(point, best, strict=True))):
        for other in (moved(point, axis, at + step) for axis, at in enumerate(point) for step in (-1, 1)):
            low, high = sorted((figures[point], figures.get(other, figures[point])))
            if low < goal.least and high > goal.most:
                ends = (f"{goal.rough(figures[each])} at {setting_words(trials, each)}" for each in (point, other))
                return f"One step, from {' to '.join(ends)}, jumps past the goal. Vary a second value too."
    if any(map(goal.allows, figures.values())) and len(trials.goals) > 1:
        return "Other settings meet that, but miss another target. Vary another value too, or widen a target."
    least, most = (goal.rough(end(figures.values())) for end in (min, max))
    return f"The settings tried give {least} to {most}. Widen the range, or vary another value."


def _for_a_build(tuner: Tuner, best: Point, figures: dict[int, float], worst: int) -> str:
    """`figures` are those of one build's goals in one target, in order of level."""
    trials, goal = tuner.trials, tuner.trials.goals[worst]
    sign, subject = 1 if figures[worst] > goal.most else -1, f"{goal.build}'s {goal.words}"
    if jump := _at_a_new_skill(trials, figures, worst, sign):
        return jump
    if goal.allows(trials.figures[best][worst]):
        return f"At level {goal.level}, {subject} is only just out. {_AT_THE_EDGE}"
    if not (strengths := tuner.strengths[worst]).any():
        return f"None of these values moves {subject} at level {goal.level}. Vary something that it uses there."
    high = [trials.goals[place].level for place, figure in figures.items() if figure > goal.most]
    low = [trials.goals[place].level for place, figure in figures.items() if figure < goal.least]
    if high and low:
        problem = f"{subject} is too high at {level_words(high)}, and too low at {level_words(low)}."
        return f"{problem} That needs a change to how it grows, such as the order of its skills or a bonus by level."
    axis = int(strengths.argmax())
    path = trials.parameters[axis].path
    if best[axis] in (0, len(trials.axes[axis].shares) - 1):
        return f"{path} bears most on {subject} at level {goal.level}, and is at the end of its range. Widen that."
    problem = f"{path} bears most on {subject} at level {goal.level}, but no further change to it helped."
    return f"{problem} Add a value that only {goal.build} uses at {level_words(high + low)}, or that has finer steps."


def _at_a_new_skill(trials: Trials, figures: dict[int, float], worst: int, sign: int) -> str | None:
    """Looks for the largest rise between levels that leads up to a figure that is too high, or on from one too low."""
    goals, places = trials.goals, list(figures)
    rises = []
    for place in range(places.index(worst), 0, -1) if sign > 0 else range(places.index(worst) + 1, len(places)):
        before, after = places[place - 1], places[place]
        if figures[after] - figures[before] > _JUMP and (new := _learned(trials.now.game, goals[before], goals[after])):
            rises.append((figures[after] - figures[before], before, after, new))
        if goals[worst].allows(figures[before if sign > 0 else after]):
            break
    if not rises:
        return None
    _, before, after, new = max(rises)
    goal, it = goals[after], "that skill" if len(new) == 1 else "one of those"
    change = f"from {goal.rough(figures[before])} at level {goals[before].level} to {goal.rough(figures[after])}"
    fix = "later, or make it weaker" if sign > 0 else "earlier, or give it something stronger before then"
    skills = listed(new) if len(new) < 5 else some_of(new, 3)
    return (
        f"{goal.build}'s {goal.words} jumps {change} at level {goal.level}, as it learns {skills}. "
        f"Have it learn {it} {fix}."
    )


def _learned(game: Game, before: Goal, after: Goal) -> list[str]:
    old, new = (sheet_of(game, str(goal.build), goal.level).learning.known for goal in (before, after))
    return [name for name in new if name not in old]
