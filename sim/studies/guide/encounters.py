"""Draws encounters of about a given cost, and plays parties against them."""

import math
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from itertools import islice
from random import Random

import numpy as np

from sim.errors import InputError
from sim.game import limits
from sim.game.characters import Sheet, sheet_of
from sim.game.game import Game
from sim.game.summons import places_for_summons
from sim.simulation.fights.results import FightResults
from sim.simulation.fights.roster_runs import PackedRoster, RosterRun
from sim.studies.common.ablation.experiment import Experiment
from sim.studies.common.ablation.opponents import matchup_of
from sim.studies.guide.model import MOST_FOES, Cell, Floats, Model

_POOL = 2_000  # groups for each monster, which are made up once and then drawn from
_KINDS = {1: 3, 2: 4, 3: 3}  # the weight of each number of kinds of monster in a group
_NEAREST, _NEAR = 40, 0.05  # a group is drawn from this many, if the logarithms of their costs are this near
_HELD_OUT = 0.25  # the share of the mixed groups that are kept for testing
_NEAR_FOR_A_TEST = 0.1
_MOST_IN_A_POOL = 20
_LEAST_ROOM = 8


@dataclass(frozen=True)
class Drawn:
    """An encounter that was drawn for the parties of one cell."""

    cell: int
    group: int  # its place in the pool


class Encounters:
    """`party` is the one party that fights. Without it, each fight's party is drawn from the `builds`."""

    def __init__(
        self,
        experiment: Experiment,
        game: Game,
        monsters: Sequence[Sheet],
        cells: Sequence[Cell],
        builds: Sequence[str],
        party: Sequence[Sheet] = (),
    ) -> None:
        self.experiment, self.game, self.monsters, self.cells, self.party = experiment, game, monsters, cells, party
        self.members = {
            level: list(dict.fromkeys(party)) or [sheet_of(game, name, level) for name in builds] for level, _ in cells
        }
        self.luck, self.roster = Random(experiment.options.seed), cache(self._pack)
        self._room = [self._room_for_foes(*cell) for cell in cells]
        self._sets = self._split()
        groups = dict(self._made_up_group() for _ in range(_POOL * min(len(monsters), _MOST_IN_A_POOL)))
        self.counts, self._set_of = np.array(list(groups)), list(groups.values())
        self._is_held_out = np.array(
            [self.luck.random() < _HELD_OUT and np.count_nonzero(each) > 1 for each in self.counts]
        )

    def _split(self) -> list[list[int]]:
        """Splits many monsters into overlapping sets of like health, each of which one roster can hold."""
        everyone = [*self.monsters, *max(self.members.items())[1]]
        summoned = {
            (each.name, each.level)
            for sheet in everyone
            for _, each in places_for_summons(self.game, [(0, sheet)], "guide")
        }
        room = limits.FIGHTERS - len(summoned) - max(map(len, self.members.values()))
        if room < min(_LEAST_ROOM, len(self.monsters)):
            raise InputError("guide: there are too many kinds of summons to play at once. Name fewer --foes.")
        order = sorted(range(len(self.monsters)), key=lambda place: self.monsters[place].value("health"))
        starts = {*range(0, len(order) - room, max(1, room // 2)), max(0, len(order) - room)}
        return [order[start : start + room] for start in sorted(starts)]

    def _made_up_group(self) -> tuple[tuple[int, ...], int]:
        """The number of each monster, and the set that they are from. Small groups are likelier, as at a table."""
        part = self.luck.randrange(len(self._sets))
        kinds = min(len(self._sets[part]), self.luck.choices(list(_KINDS), list(_KINDS.values()))[0])
        foes = max(kinds, int((MOST_FOES + 1) ** self.luck.random()))
        cuts = [0, *sorted(self.luck.sample(range(1, foes), kinds - 1)), foes]
        counts = [0] * len(self.monsters)
        for monster, first, end in zip(self.luck.sample(self._sets[part], kinds), cuts, cuts[1:], strict=False):
            counts[monster] = end - first
        return tuple(counts), part

    def _pack(self, level: int, part: int) -> PackedRoster:
        sheets = [*(self.monsters[place] for place in self._sets[part]), *self.members[level]]
        return PackedRoster(self.game, sheets, f"the guide at level {level}, part {part + 1}")

    def foes_of(self, drawn: Drawn) -> list[Sheet]:
        return [
            sheet for sheet, count in zip(self.monsters, self.counts[drawn.group], strict=True) for _ in range(count)
        ]

    def draw(self, model: Model, wanted: Iterable[tuple[int, float]], held_out: bool = False) -> list[Drawn]:
        """An encounter for each cell and logarithm of a cost. One that is `held_out` is near that cost, or left out."""
        groups = np.flatnonzero(self._is_held_out == held_out)
        costs = model.log_costs(self.counts[groups]).round(6)
        order = np.argsort(costs, kind="stable")
        groups, costs, found = groups[order].tolist(), costs[order], list[Drawn]()
        for cell, cost in wanted if groups else ():
            middle = int(np.searchsorted(costs, cost))
            misses = {
                Drawn(cell, groups[at]): abs(costs[at] - cost)
                for at in range(max(0, middle - _NEAREST // 2), min(len(groups), middle + _NEAREST // 2))
            }
            near = sorted(misses, key=lambda each: max(misses[each], _NEAR) + _NEAR * self.luck.random())
            near = [each for each in near if not held_out or (misses[each] < _NEAR_FOR_A_TEST and each not in found)]
            found += islice(filter(self._fits, near), 1)
        return found

    def _fits(self, drawn: Drawn) -> bool:
        """Whether a fight has room for it, with all that the two sides might summon."""
        starters = [(1, sheet) for sheet in self.foes_of(drawn)]
        with suppress(InputError):
            return len(starters) + len(places_for_summons(self.game, starters, "")) <= self._room[drawn.cell]
        return False

    def _room_for_foes(self, level: int, size: int) -> int:
        party = self.party or self.members[level] * math.ceil(size / len(self.members[level]))
        return limits.FIGHTERS - size - len(places_for_summons(self.game, [(0, sheet) for sheet in party], "guide"))

    def runs_of(self, drawn: Drawn, purpose: str, parties: int, fights: int) -> list[RosterRun]:
        """A typical party has no build twice, as long as there are enough builds."""
        (level, size), foes = self.cells[drawn.cell], self.foes_of(drawn)
        luck, members = Random(f"{self.experiment.options.seed} {purpose} {drawn}"), self.members[level]
        luck.shuffle(foes)
        roster, matchup, runs = self.roster(level, self._set_of[drawn.group]), matchup_of(foes), []
        for number in range(parties):
            whole, rest = divmod(size, len(members))
            party = self.party or members * whole + luck.sample(members, rest)
            runs.append(self.experiment.party_run(roster, party, matchup, (purpose, number), fights))
        return runs

    def learn(self, encounters: Sequence[Drawn], share: float) -> None:
        runs = [run for drawn in encounters for run in self.runs_of(drawn, "practice", 1, 1)]
        self.experiment.learn_party_runs(self.game, runs, "the guide's encounters", share)

    def play(
        self, encounters: Sequence[Drawn], purpose: str, parties: int, fights: int, until: float
    ) -> list[FightResults]:
        """`fights` is for each party, and must be a multiple of the number of policies."""
        runs = [
            run
            for place, drawn in enumerate(encounters)  # one that was drawn twice has other luck the second time
            for run in self.runs_of(drawn, f"{purpose} {place}", parties, fights)
        ]
        played = iter(self.experiment.play(runs, until))
        return [FightResults.joined(list(islice(played, parties))) for _ in encounters]

    def arrays(self, encounters: Sequence[Drawn]) -> tuple[Floats, Floats]:
        """The counts of monsters and the cells, as a Model takes them."""
        return self.counts[[each.group for each in encounters]], np.array([each.cell for each in encounters])

    def members_of(self, drawn: Drawn) -> list[str]:
        """As an encounter lists them, such as goblin:4."""
        present = (
            (sheet, count) for sheet, count in zip(self.monsters, self.counts[drawn.group], strict=True) if count
        )
        return [name_of(sheet) + f":{count}" * int(count > 1) for sheet, count in present]

    def party_health(self, cell: Cell) -> float:
        sheets = self.party or self.members[cell[0]]
        return cell[1] * math.fsum(each.value("health") for each in sheets) / len(sheets)


def name_of(sheet: Sheet) -> str:
    return sheet.name + f"@{sheet.level}" * (sheet.level != sheet.character.level)
