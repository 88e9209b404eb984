"""Sweeps over a level or a count, which is written into a side: hexer@1..10 or goblin:2..8."""

import re
from collections.abc import Mapping
from dataclasses import replace

from sim.errors import InputError
from sim.game import limits
from sim.game.adventure_steps import AdventurePlan
from sim.game.editing.parameters import Parameter
from sim.game.game import Game
from sim.game.lineups import Lineup, Names, split_names
from sim.game.members import head_of
from sim.simulation.scenarios import GameVersion, Scenario

_RANGE = re.compile(r"([@:])\s*(\d{1,9})\s*\.\.\s*(\d{1,9})")
_WITH_A_DASH, _WITH_DOTS = re.compile(r"([@:]\s*\d+)\s*[-–]\s*(\d+)"), r"\1..\2"
_KINDS = {"@": ("level", limits.LEVEL), ":": ("count", limits.FIGHTERS)}
Range = tuple[str, int, int]  # the sign @ or :, and the two ends


def _range_of(match: re.Match[str]) -> Range:
    return match[1], int(match[2]), int(match[3])


def read_ranges(*sides: Names | None) -> dict[Range, Parameter]:
    """Equal ranges move together, so hexer@1..10 against knight@1..10 has both at each level in turn."""
    owners: dict[Range, str] = {}
    for member in (member for side in sides for member in split_names(side or ())):
        if _WITH_A_DASH.search(member):
            raise InputError(f"{member}: write a range with two dots, as in {_WITH_A_DASH.sub(_WITH_DOTS, member)}.")
        for sign, first, last in map(_range_of, _RANGE.finditer(member)):
            if not 1 <= first < last <= _KINDS[sign][1]:
                raise InputError(f"{member}: a range of {_KINDS[sign][0]}s runs upward, within 1..{_KINDS[sign][1]}.")
            owners.setdefault((sign, first, last), head_of(member))
    if len(owners) > 2:
        raise InputError(
            "sweep: it varies one thing or two, and these sides have more ranges. Make some of them equal."
        )
    paths = [_KINDS[sign][0] for sign, _, _ in owners]
    if len(set(paths)) < len(paths):
        paths = [f"{path} of {name}" for path, name in zip(paths, owners.values(), strict=True)]
    if len(set(paths)) < len(paths):
        paths = [f"first {paths[0]}", f"second {paths[1]}"]
    return {
        key: Parameter(path, None, list(range(key[1], key[2] + 1)), stated=True)
        for key, path in zip(owners, paths, strict=True)
    }


def filled(side: Names, numbers: Mapping[Range, int]) -> str:
    """The side with a number in place of each range."""
    return _RANGE.sub(lambda match: f"{match[1]}{numbers[_range_of(match)]}", ",".join(split_names(side)))


def with_ranges(first: Scenario, party: Names, foes: Names | None) -> tuple[Scenario, list[str]]:
    """The scenario that `first` is one case of, and the words that name it on the command line."""
    words = [",".join(split_names(side)) for side in (party, foes) if side is not None]
    name = (" v " if first.kind == "fight" else " by ").join(words)
    own = words[0] if first.kind == "fight" else first.party
    return replace(first, name=name, party=own, foes=words[1] if words[1:] else None), words


class RangedVersion(GameVersion):
    """A version of the game in which each range in a scenario stands for one of its numbers."""

    def __init__(self, game: Game, numbers: Mapping[Range, int]) -> None:
        super().__init__(game)
        self.numbers = numbers

    def __reduce__(self) -> tuple[object, ...]:
        return RangedVersion, (self.game, self.numbers)

    def _filled(self, scenario: Scenario) -> Scenario:
        foes = scenario.foes and filled(scenario.foes, self.numbers)
        return replace(scenario, party=filled(scenario.party, self.numbers), foes=foes)

    def lineup(self, scenario: Scenario) -> Lineup:
        return super().lineup(self._filled(scenario))

    def plans(self, scenario: Scenario) -> list[AdventurePlan]:
        return super().plans(self._filled(scenario))

    def fingerprint(self, scenario: Scenario) -> str:
        return super().fingerprint(self._filled(scenario))
