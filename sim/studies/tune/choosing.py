"""Chooses the values to vary when the designer names none, and says why."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from sim.common.wording import some_of
from sim.errors import InputError
from sim.game.characters import Sheet, sheet_of
from sim.game.editing.parameters import Parameter, parameter_near, read_parameters
from sim.game.editing.patterns import path_of
from sim.game.editing.saving import spreadsheet_of
from sim.game.effect_summary import effect_summary, reached
from sim.game.game import Game
from sim.game.loading.sources import Place
from sim.game.versions.differences import as_written
from sim.simulation.scenarios import GameVersion, Scenario
from sim.studies.common.comparison.goal_meter import GoalMeter
from sim.studies.common.comparison.targets import SCORE, Goal
from sim.studies.tune.model import Point
from sim.studies.tune.search import probes
from sim.studies.tune.trials import CLOSER, SCAN, Trials

MOST_SETTINGS = 2_000
AMOUNTS = {"damage", "extra_damage", "heal", "absorb", "health", "defense"}
_KEYS = AMOUNTS | {"stamina", "seconds", "cooldown", "uses", "penetration", "turns", "amount", "max", "regain", "dc"}
_MOST_GOALS, _MOST_CANDIDATES, _MOST_CHOSEN = 30, 100, 24
_PROBE, _USED, _WORTH_A_PLACE = 0.4, 0.05, 0.01  # a share of a range, uses in a fight, and a rate
_Entry = tuple[str, str]  # a section and an id
_NAME_ONE = "Name the value to change, as in --vary weapons.axe.stamina or --vary skills.push.stamina=3..12."


def toughest_foe(game: Game, scenario: Scenario | None) -> dict[Parameter, str]:
    """For one fight against npcs: the health of the one that has most."""
    entrants = GameVersion(game).lineup(scenario).entrants if scenario and scenario.kind == "fight" else ()
    party = {each.sheet.name for each in entrants if each.side == 0}
    foes = [each.sheet for each in entrants if each.sheet.character.npc and not each.summoned]
    if not (foes := [sheet for sheet in foes if sheet.name not in party]):
        return {}
    sheet = max(foes, key=lambda sheet: sheet.value("health"))
    path, health = path_of(("characters", sheet.name, "health")), sheet.value("health")
    step = 1 if health < 200 else 5 if health < 1_000 else 10 * (1 + health // 20_000)
    settings = f"{health - (health - 1) // step * step}..{max(8 * health, 50)}:{step}"
    return {read_parameters(game, {path: settings}, 1, MOST_SETTINGS)[0]: "It is the toughest foe's health"}


def choose(
    meter: GoalMeter, goals: Sequence[Goal], aims: Sequence[Goal], until: float, editable: bool
) -> dict[Parameter, str]:
    """The values that do most for the missed goals, each with the reason. There are none if all are met.

    With `editable`, values in spreadsheets are left out.
    """
    now, store = meter.first, meter.store
    unchanged = Trials(meter, [], goals, aims, {})
    unchanged.play([()], CLOSER, until / 8)
    if not unchanged.misses(()):
        return {}
    misses = unchanged.loss.misses(unchanged.seen[()].scaled)
    # Builds that are in range fill any spare places, since a value that would push them out is a poor choice.
    order = np.argsort(-misses, kind="stable").tolist()
    worst = [place for place in order if misses[place] > 0 or goals[place].duels][:_MOST_GOALS]
    goals, aims = [goals[place] for place in worst], [aims[place] for place in worst]
    candidates = candidates_for(meter, goals, misses[worst].tolist())
    if not (candidates := [each for each in candidates if not (editable and spreadsheet_of(now.game, each.path))]):
        raise InputError(f"tune: the missed goals use no number of your own that it could vary. {_NAME_ONE}")
    plays = {each: play for goal in goals for each in goal.scenarios if (play := store.play_of(now, each))}
    trials = Trials(meter, candidates, goals, aims, plays)
    trials.play([trials.start, *probes(trials, trials.start, range(len(candidates)), [_PROBE])], SCAN, until)
    if not (chosen := _most_helpful(trials)):
        tried = some_of([each.path for each in candidates], 3)
        raise InputError(f"tune: no small change to {tried} helps the missed goals. {_NAME_ONE}")
    return {candidates[axis]: _reason(trials, axis, point) for axis, point in chosen.items()}


def candidates_for(meter: GoalMeter, goals: Sequence[Goal], misses: Sequence[float]) -> list[Parameter]:
    """The numbers in the entries that these goals use, with those of the worst misses first."""
    game, weights = meter.first.game, defaultdict[_Entry, float](float)
    for goal, miss in zip(goals, misses, strict=True):
        for entry in _entries(meter, goal) if miss else ():
            weights[entry] += miss
    found = (
        parameter
        for entry in sorted(weights, key=lambda each: -weights[each])
        for parameter in _parameters_in(game, entry)
    )
    return [parameter for parameter, _ in zip(found, range(_MOST_CANDIDATES), strict=False)]


def _sheets(version: GameVersion, goal: Goal) -> list[Sheet]:
    if goal.build:
        return [sheet_of(version.game, goal.build, goal.level)]
    if goal.scenario.kind == "fight":
        return list(version.lineup(goal.scenario).sheets)
    steps = (step for plan in version.plans(goal.scenario) for step in plan.steps)
    return [sheet for step in steps if step.lineup for sheet in step.lineup.sheets]


def _entries(meter: GoalMeter, goal: Goal) -> list[_Entry]:
    """A goal's characters, their gear, the skills that they were seen to use, and all that those lead to."""
    version, game, uses = meter.first, meter.first.game, dict[tuple[str, str], float]()
    for played in (meter.store.results_of(version, each) for each in goal.scenarios if each.kind == "fight"):
        if played.blocks:
            for (_, who, skill), count in zip(played.blocks.skills, played.blocks.uses.sum(axis=0), strict=True):
                uses[who, skill] = uses.get((who, skill), 0) + count / len(played) / len(goal.scenarios)
    sheets, starts = _sheets(version, goal), list[_Entry]()
    for sheet in sheets:
        starts += [("weapons", name) for name in sheet.weapons] + [("armor", name) for name in sheet.character.armor]
        starts += [
            ("skills", name)
            for name in sheet.learning.known
            if game.data.skills[name].passive or not uses or uses.get((sheet.name, name), 0) >= _USED
        ]
    found = [("characters", sheet.name) for sheet in sheets]
    for name, entry in reached(game, starts):
        sections = ("weapons", "armor", "skills", "conditions")
        found += [(section, name) for section in sections if getattr(game.data, section).get(name) is entry]
        found += [("resources", resource) for resource in effect_summary(entry).resources]
    if not goal.build and goal.scenario.kind != "fight":
        steps = (each.step for plan in version.plans(goal.scenario) for each in plan.steps)
        found += [("challenges", step.challenge) for step in steps if step.challenge]
    text = " ".join(
        getattr(game.data, section)[name].model_dump_json(exclude={"notes"}, warnings=False) for section, name in found
    )
    constants = [("constants", name) for name in game.data.constants if re.search(rf"\b{re.escape(name)}\b", text)]
    return list(dict.fromkeys(constants + found))


def _parameters_in(game: Game, entry: _Entry) -> Iterator[Parameter]:
    """The costs and amounts that the designer has written there. The core rulebook is left alone."""
    names = "|".join(map(re.escape, game.data.constants)) or "$^"
    for place, value in _leaves(entry, game.tree.get(entry[0], {}).get(entry[1], {})):
        is_amount = place[0] == "constants" or place[-1] in _KEYS or place[-2] in ("costs", "modify")
        is_unset = value == 0 and place[-1] in ("stamina", "seconds", "cooldown")
        has_a_constant = isinstance(value, str) and re.search(rf"\b({names})\b", value)  # which is varied instead
        if is_amount and not (is_unset or has_a_constant or game.origins.source(place)[0].startswith("core rulebook")):
            parameter = parameter_near(game, path_of(place), as_written(value), MOST_SETTINGS)
            yield from [_modest(parameter)] if parameter else []


def _modest(parameter: Parameter) -> Parameter:
    """Nobody has agreed to a range, so the value stays within half to double, or two steps, and never falls to 0."""
    if not parameter.is_numeric:
        return parameter
    now, step = parameter.current, parameter.settings[1] - parameter.settings[0]
    near = (each for each in parameter.settings if abs(each - now) <= 2 * step or (now and 0.5 <= each / now <= 2))
    return replace(parameter, settings=[each for each in near if each > 0 or now <= 0])


def _leaves(place: Place, value: Any) -> Iterator[tuple[Place, Any]]:
    if isinstance(value, dict | list):
        for key, inner in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _leaves((*place, key), inner)
    else:
        yield place, value


def _most_helpful(trials: Trials) -> dict[int, Point]:
    """Takes the probe that does most for what is still missed, and so on, so that each goal gets values of its own."""
    start, loss = trials.measured(trials.start, SCAN)[1], trials.loss
    shifts = {}
    for point, seen in trials.seen.items():
        # Effects that luck could explain count for little, or among so many some idle value would look helpful.
        shift = seen.scaled - start.scaled
        shifts[point] = shift**3 / (shift**2 + seen.variances + start.variances)
    chosen, figures = dict[int, Point](), start.scaled
    enough = min(_MOST_CHOSEN, 1 + 2 * int(np.count_nonzero(loss.misses(figures))))
    while len(chosen) < _MOST_CHOSEN:
        gains = {
            point: float(loss.misses(figures).sum() - loss.misses(figures + shift).sum())
            for point, shift in shifts.items()
            if point != trials.start and _axis_of(trials, point) not in chosen
        }
        if gains and gains[best := max(gains, key=gains.__getitem__)] >= (_WORTH_A_PLACE if chosen else 1e-9):
            chosen[_axis_of(trials, best)], figures = best, figures + shifts[best]
        elif figures is start.scaled or len(chosen) >= enough:
            break
        else:
            figures = start.scaled  # the runners-up give the search a choice
    return chosen


def _axis_of(trials: Trials, probe: Point) -> int:
    return next(axis for axis, place in enumerate(probe) if place != trials.start[axis])


def _reason(trials: Trials, axis: int, probe: Point) -> str:
    (before, start), (after, seen) = (trials.measured(point, SCAN) for point in (trials.start, probe))
    goal = trials.goals[place := int((trials.loss.misses(start.scaled) - trials.loss.misses(seen.scaled)).argmax())]
    subject = goal.scenario.name + f"'s {goal.words}" * (goal.metric != SCORE)
    way = "More" if probe[axis] > trials.start[axis] else "Less"
    return f"{way} took {subject} from {goal.rough(before[place])} to {goal.rough(after[place])}"
