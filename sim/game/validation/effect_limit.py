"""Counts the effects that one skill or condition runs at once, since nested repeats multiply."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NamedTuple

from sim.errors import InputError
from sim.formulas.syntax.tree import Number
from sim.game import limits
from sim.game.effect_lists import effect_lists
from sim.game.formula_names import IN_AN_EFFECT, Anyone, Scope
from sim.game.game import Game
from sim.game.schema.definition import BEARERS_MOMENTS
from sim.game.schema.effects import AreaKeys, Effect
from sim.game.validation.problems import Place, Problems

TOO_MANY_RUNS = (
    f"more than the limit of {limits.EFFECT_RUNS:,} effects at once. "
    "Nested 'times', areas and stacks multiply each other, so lower some of them."
)


class _Runs(NamedTuple):
    effects: int
    hits: int  # those of them that deal damage, and so may set off on_hit and on_damaged lists


def check_effect_runs(game: Game, problems: Problems) -> None:
    """Refuses lists that pass the limit by their fixed numbers. The engine stops a fight that passes it by rolls."""
    counter = _RunCounter(game, at_worst=False)
    counts = {place: counter.of_list(place, effects) for place, effects in effect_lists(game)}
    too_long = [place for place, runs in counts.items() if runs.effects > limits.EFFECT_RUNS]
    for place in too_long:
        problems.add(game.error(place, f"it runs {TOO_MANY_RUNS}"))
    triggered = [place for place in counts if place[2] in BEARERS_MOMENTS]
    if too_long or not triggered:
        return
    longest = max(triggered, key=lambda place: counts[place].effects)
    for place, runs in counts.items():
        # The hits of a triggered list set off no further ones.
        if runs.effects + runs.hits * counts[longest].effects > limits.EFFECT_RUNS and place not in triggered:
            cause = f"each of its {runs.hits:,} hits can set off {'.'.join(map(str, longest))}"
            problems.add(game.error(place, f"{cause}, which makes {TOO_MANY_RUNS}"))


def lists_that_may_run_too_long(game: Game) -> Iterator[Place]:
    """The lists that pass the limit if every `times` formula gives its maximum, and every area is full."""
    counter = _RunCounter(game, at_worst=True)
    for place, effects in effect_lists(game):
        if counter.of_list(place, effects).effects > limits.EFFECT_RUNS:
            yield place


class _RunCounter:
    """Counts effects. A number that is known only in a fight counts as 1, or with `at_worst` as its limit."""

    def __init__(self, game: Game, at_worst: bool) -> None:
        self.game, self.at_worst = game, at_worst
        self.scope = Scope(game, Anyone(game), Anyone(game), words=IN_AN_EFFECT)

    def of_list(self, place: Place, effects: list[Effect]) -> _Runs:
        entry = getattr(self.game.data, str(place[0]))[place[1]]
        repeats = entry.stacks if place[0] == "conditions" else 1
        runs = self._of_effects(effects, self._targets(entry, place) if place[0] == "skills" else 1, place)
        return _Runs(repeats * runs.effects, repeats * runs.hits)

    def _of_effects(self, effects: list[Effect], targets: int, place: Place) -> _Runs:
        total = hits = 0
        for effect in effects:
            shared = targets if effect.to == "target" else 1
            repeats = self._number(effect.times, limits.TIMES, place)
            repeats *= shared if effect.shape is None else self._targets(effect, place)
            branches = [self._of_effects(branch, 1, place) for branch in (effect.success, effect.failure) if branch]
            total += repeats * (1 + max((each.effects for each in branches), default=0))
            hits += repeats * (bool(effect.damage) + max((each.hits for each in branches), default=0))
        return _Runs(total, hits)

    def _targets(self, area: AreaKeys, place: Place) -> int:
        if area.shape is None or not self.at_worst:
            return 1
        return self._number(area.max_targets, limits.FIGHTERS, place) if area.max_targets else limits.FIGHTERS

    def _number(self, formula: str, most: int, place: Place) -> int:
        if formula == "1":
            return 1
        with suppress(InputError):  # it names what only its own list knows, or has a fault that is reported elsewhere
            if isinstance(node := self.scope.resolve(formula, place), Number):
                return max(0, min(node.value, most))
        return most if self.at_worst else 1
