"""Chooses the opposition for the parties of one level, evens it out, and plays the parties against it."""

import math
from collections.abc import Sequence
from copy import copy
from dataclasses import replace
from itertools import cycle
from random import Random
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.errors import InputError
from sim.game import limits
from sim.game.characters import Sheet, sheet_of
from sim.game.game import Game
from sim.game.lineups import Names, split_members
from sim.game.player_options import player_builds
from sim.simulation.fights.roster_runs import PackedRoster, RosterRun
from sim.studies.common.ablation.experiment import BOSS, EVEN, HORDE, Experiment, Matchup
from sim.studies.common.ablation.opponents import evenly_spaced, matchup_of, named_foe
from sim.studies.common.ablation.scaling import MOST_STEPS, HealthScaler, flaw_in
from sim.studies.common.parties.design import Design, Party

# For each kind of opposition: the share of the party's health that its foes usually have in all
_USUAL_HEALTH = {HORDE: 1.0, EVEN: 1.2, BOSS: 1.5}
_TRIED, _FEWEST_TRIED = 5, 3  # groups of foes, of each kind
_STEPS_TO_CHOOSE = 3  # of scaling, after which it shows which groups need least
_PARTIES_TO_EVEN, _PARTIES_TO_PRACTISE = 6, 20  # against each group


def foe_count(kind: str, size: int) -> int:
    return {HORDE: 2 * size, EVEN: size, BOSS: 1}[kind]


def candidate_foes(
    game: Game, members: Sequence[Sheet], level: int, size: int, kind: str, foes: Names | None
) -> list[Sheet]:
    """The monsters whose health best suits this kind of fight. If the game has few, builds stand in for them."""
    count = foe_count(kind, size)
    if foes is None:
        found = [sheet_of(game, name) for name, each in game.data.characters.items() if each.npc]
    elif not (found := [named_foe(game, text, level) for text in dict.fromkeys(split_members(game, foes))]):
        raise InputError("--foes: name at least one character, as in --foes goblin,ogre.")
    wanted = _USUAL_HEALTH[kind] * size * np.mean([each.value("health") for each in members]) / count
    found = sorted(found, key=lambda sheet: abs(math.log(sheet.value("health") / wanted)))[:_TRIED]
    if foes is None and len(found) < _FEWEST_TRIED:
        level = min(limits.LEVEL, max(1, level * size // count))
        found += [sheet_of(game, name, level) for name in evenly_spaced(player_builds(game), _FEWEST_TRIED)]
    return found


class PartyTrial:
    """The parties of `size` that these builds can make at one level. Call `prepare`, and then `play`.

    With `allies`, each group of foes meets the next of those lists, and the builds fill only the places that are left.
    """

    def __init__(
        self,
        experiment: Experiment,
        game: Game,
        builds: Sequence[str],
        level: int,
        size: int,
        foes: Names | None = None,
        repeats: bool = False,
        allies: Sequence[Sequence[Sheet]] = ((),),
    ) -> None:
        self.experiment, self.game, self.level, self.size = experiment, game, level, size
        self.sheets = [sheet_of(game, name, level) for name in builds]
        self.design = Design(len(builds), size - len(allies[0]), experiment.options.seed, repeats)
        members, turns = [*self.sheets, *dict.fromkeys(sheet for each in allies for sheet in each)], cycle(allies)
        self.kinds = {
            matchup_of([sheet] * foe_count(kind, size), next(turns)): kind
            for kind in _USUAL_HEALTH
            for sheet in candidate_foes(game, members, level, size, kind, foes)
        }
        everyone = [*dict.fromkeys(sheet for matchup in self.kinds for sheet in matchup.foes), *members]
        self.roster = PackedRoster(game, everyone, f"parties at level {level}")
        self.left_out: list[Matchup] = []
        self.policies = 1

    def _run(self, party: Party, matchup: Matchup, purpose: object, fights: int) -> RosterRun:
        """The members stand in another order against each group, so that none is always at the end of the line."""
        members: list[Sheet] = [self.sheets[place] for place in party]
        Random(f"{party} {matchup.title}").shuffle(members)
        return self.experiment.party_run(self.roster, [*members, *matchup.allies], matchup, purpose, fights)

    def prepare(self, until: float, most: int | None = None) -> None:
        """Evens out the groups for the average party, as it learns them.

        With `most`, it keeps that many of each kind, which need least scaling. A build's worth needs them all: with two
        of each, a small edit could swap one group for another, and so move a worth by 8 points.
        """
        self._learn(0.25)
        scaler = self._scaler("choose", until / 2)
        scaler.play(range(_STEPS_TO_CHOOSE))
        ranked = sorted(self.kinds, key=lambda matchup: abs(math.log(matchup.scale)))
        kept = [
            matchup
            for kind in _USUAL_HEALTH
            for matchup in [each for each in ranked if self.kinds[each] == kind][:most]
        ]
        scaler.drop(self.kinds.keys() - kept)
        scaler.play(range(_STEPS_TO_CHOOSE, MOST_STEPS))
        self.kinds = {matchup: self.kinds[matchup] for matchup in kept}
        self._learn(1.0)
        scaler = self._scaler("settle", until)
        scaler.play(range(MOST_STEPS))
        for matchup, runs in scaler.runs.items():
            matchup.flaw = flaw_in(runs)
        if not all(matchup.flaw for matchup in kept):
            self.left_out = [matchup for matchup in kept if matchup.flaw]
            self.kinds = {matchup: kind for matchup, kind in self.kinds.items() if not matchup.flaw}

    def even_out_again(self) -> None:
        """For a version of the game in which the parties are far stronger or weaker."""
        self._scaler("again", self.experiment.runner.done).play(range(MOST_STEPS))

    def _learn(self, share: float) -> None:
        parties = self.design.typical(_PARTIES_TO_PRACTISE * len(self.kinds))
        runs = [
            self._run(party, matchup, "practice", 1)
            for party, matchup in zip(parties, list(self.kinds) * _PARTIES_TO_PRACTISE, strict=True)
        ]
        self.experiment.learn_party_runs(self.game, runs, f"the fights of parties at level {self.level}", share)

    def _scaler(self, stage: str, until: float) -> HealthScaler:
        """Each stage has its own luck, so that the second never repeats a run of the first."""

        def runs_of(matchup: Matchup, purpose: str, fights: int) -> list[RosterRun]:
            # The later steps have more fights, and so more parties.
            parties = self.design.typical(fights * _PARTIES_TO_EVEN // limits.POLICIES)
            return [
                self._run(party, matchup, (stage, purpose, place), limits.POLICIES)
                for place, party in enumerate(parties)
            ]

        return HealthScaler(self.experiment, self.kinds, runs_of, until)

    def in_version(self, game: Game) -> "PartyTrial":
        """The same parties in an edited game, against the same foes with their health scaled by as much."""
        if game is self.game:
            return self
        other, matchups = copy(self), list(self.kinds)
        everyone = [*(sheet for matchup in matchups for sheet in matchup.foes), *self.sheets]
        edited = {sheet: sheet_of(game, sheet.name, sheet.level) for sheet in dict.fromkeys(everyone)}
        other.game, other.sheets = game, [edited[sheet] for sheet in self.sheets]
        other.kinds = {
            replace(matchup_of([edited[sheet] for sheet in matchup.foes]), scale=matchup.scale): kind
            for matchup, kind in self.kinds.items()
        }
        other.roster = PackedRoster(game, list(edited.values()), f"parties at level {self.level}")
        return other

    def runs(self, parties: Sequence[Party], purpose: object, fights: int) -> list[RosterRun]:
        """Each party against each group of foes."""
        return [self._run(party, matchup, purpose, fights) for party in parties for matchup in self.kinds]

    def play(self, parties: Sequence[Party], fights: int, purpose: str, until: float) -> NDArray[Any]:
        """The score of each fight, by party, group of foes and fight. `fights` is about the number for each party."""
        each = limits.POLICIES * math.ceil(fights / len(self.kinds) / limits.POLICIES)
        played = self.experiment.play(self.runs(parties, purpose, each), until)
        self.policies = max(self.policies, *(run.policies for run in played))
        return np.array([run.scores for run in played]).reshape(len(parties), len(self.kinds), each)
