"""Finds the few choices that give the winner its edge, and the smallest change to the game that removes it."""

import math
from bisect import bisect_left
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from statistics import fmean
from typing import Any

from sim.agents.learning.play import Play
from sim.errors import InputError
from sim.game import limits
from sim.game.game import Game
from sim.game.loading.loader import load
from sim.simulation.fights.results import FightResults
from sim.simulation.option_values import derived_seed
from sim.studies.builds.candidates import Candidate, Choices
from sim.studies.builds.duels import Duel, DuelRunner, work
from sim.studies.builds.search import HEALTH_WEIGHT
from sim.studies.builds.undoing import Undoing, undoings, within_limits, without_requirements
from sim.studies.builds.weakening import Weakening, caps, weakenings

NO_EDGE = 0.05  # a lead this small counts as none
_AIM = 0.03  # a nerf is chosen to leave less than that, as the fights that choose it are few
_MOST_UNDONE, _MOST_NERFED = 4, 4
_TOO_FAR = 0.1  # below the mark that a nerf aims at
_LEAST_LOSS = 0.01
_USUAL_TRIALS = 60
# Each purpose has luck of its own, and this multiple of --fights against all the opponents together.
_CHOOSE, _MEASURE, _CONFIRM = "choose", "edge", "nerf"
_SHARES = {_CHOOSE: 0.5, _MEASURE: 2, _CONFIRM: 4}
Runs = list[FightResults]  # against each opponent


@dataclass(frozen=True)
class Nerf:
    changes: list[tuple[Weakening, Any]]  # each with its new setting
    before: Runs
    after: Runs
    start_after: Runs  # those of the build that the winner started from


@dataclass
class Edge:
    """All of these fights are on seeds that chose nothing."""

    winner: Runs
    start: Runs
    alone: list[tuple[Undoing, Runs]]  # each choice undone on its own
    in_turn: list[tuple[Undoing, Runs]] = field(default_factory=list)  # the few that matter, each after the last
    nerf: Nerf | None = None


def expected_work(opponents: int, fights: int) -> int:
    return work(_USUAL_TRIALS * opponents, fights // opponents)


def _score(runs: Runs) -> float:
    return fmean(float(run.scores.mean()) for run in runs)


class EdgeFinder:
    """Every version of the winner plays under its name, and so on its luck."""

    start: Candidate

    def __init__(
        self, choices: Choices, opponents: Sequence[str], name: str, seed: int, fights: int, duel_runner: DuelRunner
    ) -> None:
        self.game, self.choices = choices.game, Choices(without_requirements(choices.game), choices.level)
        self.opponents, self.name, self.seed, self.fights, self.duel_runner = opponents, name, seed, fights, duel_runner

    def run(self, winner: Candidate, first: Candidate) -> Edge | None:
        """`first` is where the search began. None if a formula fails in the fights of either."""
        own = self.game.data.characters[first.origin].skills  # the search spent any spare points at once
        start, game = first.knowing([name for name in first.order if name in own]), self.choices.game
        self.start = start
        alone = undoings(self.choices, winner, start)
        with suppress(InputError):
            builds = [winner, start, *(each.without for each in alone)]
            self.duel_runner.learn([duel for build in builds for duel in self._duels(build, game, _CHOOSE)], 1)
        try:
            in_turn = self._undo_in_turn(winner, start)
            edge = Edge(self._play(winner, game, _MEASURE), self._play(start, game, _MEASURE), [])
        except InputError:
            return None
        edge.alone, edge.in_turn = self._measured(alone), self._measured(in_turn)
        if in_turn:
            # Ruining any other choice would only make a player give that one up, and keep the edge.
            vital = [each for each, _ in edge.alone if self._left({}, each.without, [start]) <= NO_EDGE]
            vital.sort(key=lambda each: self._strength(each.without))
            if changes := self._find_nerf(winner, start, in_turn, vital):
                with suppress(InputError):
                    edge.nerf = self._confirm(winner, start, changes)
        return edge

    def _duels(self, build: Candidate, game: Game, purpose: str) -> list[Duel]:
        fights = limits.POLICIES * math.ceil(_SHARES[purpose] * self.fights / len(self.opponents) / limits.POLICIES)
        choices, origin = self.choices, build.origin
        if game.data.characters[origin].allowed != self.game.data.characters[origin].allowed:
            choices = Choices(game, choices.level)
            build = within_limits(choices, build, self.start)
        game = choices.game_with({self.name: build}, game)
        return [Duel(game, self.name, foes, derived_seed(self.seed, purpose, foes), fights) for foes in self.opponents]

    def _play(self, build: Candidate, game: Game, purpose: str = _CHOOSE, play: Play | None = None) -> Runs:
        return self.duel_runner.play_paired(self._duels(build, game, purpose), play)

    def _measured(self, undone: Sequence[Undoing]) -> list[tuple[Undoing, Runs]]:
        found = []
        for each in undone:
            with suppress(InputError):
                found.append((each, self._play(each.without, self.choices.game, _MEASURE)))
        return found

    def _strength(self, build: Candidate) -> float:
        """As in the search, the lead in health tells builds apart that win every fight."""
        try:
            runs = self._play(build, self.choices.game)
        except InputError:
            return math.inf
        return _score(runs) + HEALTH_WEIGHT * fmean(float(run.leads.mean()) for run in runs)

    def _excess(self, build: Candidate, others: Sequence[Candidate], game: Game) -> float:
        """Its lead over the best of the others. Where they score under 50%, it need only come down to that."""
        return _score(self._play(build, game)) - max(0.5, *(_score(self._play(each, game)) for each in others))

    def _undo_in_turn(self, build: Candidate, start: Candidate) -> list[Undoing]:
        """Undoes the choice that costs most, and so on until the edge is gone."""
        undone: list[Undoing] = []
        while len(undone) < _MOST_UNDONE and self._excess(build, [start], self.choices.game) > NO_EDGE:
            worst = min(
                undoings(self.choices, build, start), key=lambda each: self._strength(each.without), default=None
            )
            if worst is None or self._strength(worst.without) > self._strength(build) - _LEAST_LOSS:
                break
            undone.append(worst)
            build = worst.without
        return undone

    def _find_nerf(
        self, winner: Candidate, start: Candidate, in_turn: Sequence[Undoing], vital: Sequence[Undoing]
    ) -> list[tuple[Weakening, Any]]:
        """One value of a vital choice if that will do. Otherwise one for each choice, to take away what it gives.

        The last choice undone comes first, since the build that still has only that one is furthest from 100%.
        """
        values = [value for each in vital[:_MOST_NERFED] for value in self._values_of(each)]
        if single := self._smallest(values, {}, winner, [start]):
            return [single]
        changes: list[tuple[Weakening, Any]] = []
        builds = [winner, *(each.without for each in in_turn)]
        for each, build in reversed(list(zip(in_turn, builds, strict=False))):
            settings = {value.path: setting for value, setting in changes}
            values = [value for value in self._values_of(each) if value.path not in settings]
            if self._left(settings, build, [each.without, start]) > _AIM:
                # Growth may keep an attribute above where it was, whatever the cap. The lowest cap still helps.
                lowest = [(value, value.steps[-1][1]) for value in values if each.kind == "attribute"]
                found = self._smallest(values, settings, build, [each.without, start])
                changes += [found] if found else lowest
        return changes[::-1]

    def _values_of(self, undoing: Undoing) -> list[Weakening]:
        if undoing.kind == "attribute":
            return caps(self.choices, self.start.origin, undoing.entries[0][1])
        return weakenings(self.game, undoing.entries)

    def _nerfed(self, settings: dict[str, Any]) -> Game:
        return without_requirements(load(self.game, settings)) if settings else self.choices.game

    def _left(self, settings: dict[str, Any], build: Candidate, others: Sequence[Candidate]) -> float:
        """The `_excess` with these settings, or infinity if the game does not take them."""
        try:
            return self._excess(build, others, self._nerfed(settings))
        except InputError:
            return math.inf

    def _smallest(
        self, values: Sequence[Weakening], settings: dict[str, Any], build: Candidate, others: Sequence[Candidate]
    ) -> tuple[Weakening, Any] | None:
        """Bisects each value's steps, of which only those smaller than the best so far are tried.

        A small step can go much too far, as when an attack no longer fits in a turn. Such a one is the last resort.
        """
        best, least, harsh = None, math.inf, []
        for value in values:
            steps = [step for step in value.steps if step[0] < least]

            def left(step: tuple[float, Any], path: str = value.path) -> float:
                return self._left(settings | {path: step[1]}, build, others)

            if steps and left(steps[-1]) <= _AIM:
                step = steps[bisect_left(steps, True, hi=len(steps) - 1, key=lambda each: left(each) <= _AIM)]
                if (excess := left(step)) < -_TOO_FAR:
                    harsh.append((excess, (value, step[1])))
                else:
                    best, least = (value, step[1]), step[0]
        return best or max(harsh, key=lambda each: each[0], default=(0, None))[1]

    def _confirm(self, winner: Candidate, start: Candidate, changes: list[tuple[Weakening, Any]]) -> Nerf:
        """The agent may adapt to the nerf, and then practises as long without it."""
        game, nerfed = self.choices.game, self._nerfed({value.path: setting for value, setting in changes})
        versions = [self._duels(winner, each, _CONFIRM) + self._duels(start, each, _CONFIRM) for each in (game, nerfed)]
        old, new = self.duel_runner.adapted(versions)
        return Nerf(
            changes,
            self._play(winner, game, _CONFIRM, old),
            self._play(winner, nerfed, _CONFIRM, new),
            self._play(start, nerfed, _CONFIRM, new),
        )
