"""What the rulebook's tables are worked out with: their axes, ordinary fighters, and the odds of their rolls."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from sim.common.spelling import word_of
from sim.errors import InputError
from sim.formulas.exact.distribution import Budget, Distribution, combined, uncertain
from sim.formulas.folding import combine, takes_advantage, with_advantage
from sim.formulas.syntax.tree import Node, Number
from sim.game.characters import shared_sheet
from sim.game.formula_names import Scope
from sim.game.game import Game
from sim.game.player_options import player_builds
from sim.game.schema.definition import Character
from sim.game.table_axes import Axes, DescribedFighter
from sim.simulation.dice import Odds, Roller
from sim.studies.common.mechanics import Mechanics
from sim.studies.common.probabilities.grids import GridCell

_LONGEST_AXIS = 100


class NoSuchTable(Exception):
    """A standard table would make no sense in this game, or would be wrong. The message says why."""


class _OrdinaryFighter(DescribedFighter):
    def fact(self, name: str, scope: Scope) -> Node:
        """It has the resources that a character has by default."""
        if not (resource := self.game.resources_by_word.get(name)):
            return super().fact(name, scope)
        entry, own = self.game.data.resources[resource], Scope(self.game, self)
        is_start = name == word_of(resource) and entry.start is not None
        return (
            combine("min", own.expand(str(entry.start)), own.expand(entry.max)) if is_start else own.expand(entry.max)
        )


@dataclass
class TableContext:
    """Shared by the tables of one command. It gathers their findings and notes, and solves each roll only once."""

    game: Game
    roller: Roller
    overrides: Axes  # from --for
    table: str = ""  # the name of the table being worked out
    axes_read: list[str] = field(default_factory=list)
    findings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    _solved: dict[Node, Odds] = field(default_factory=dict)

    def axis(self, name: str, usual: Iterable[int]) -> list[int]:
        """The values that --for gives this axis, or else the usual ones."""
        self.axes_read.append(name)
        if len(self.overrides.get(name, ())) > _LONGEST_AXIS:
            raise InputError(f"--for {name}: the limit is {_LONGEST_AXIS} values along a table. Use steps: 1..200:10.")
        return self.overrides.get(name, list(usual))

    def single(self, name: str, usual: int) -> int:
        """A value that a whole table is worked out for."""
        values = self.axis(name, [usual])
        if len(values) > 1:
            raise InputError(
                f"--for {name}: the {self.table} table takes one {name}. Give one value, or name other tables."
            )
        return values[0]

    def note(self, sentence: str) -> None:
        if sentence not in self.notes:
            self.notes.append(sentence)

    @cached_property
    def mechanics(self) -> Mechanics:
        return Mechanics(self.game)

    @cached_property
    def stat_span(self) -> range:
        """From the lowest stat to the highest. A game that sets no limits shows those that its builds have."""
        game, rules = self.game, self.game.rules
        if game.data.core or all(map(self.mechanics.has_own, ("lowest_stat", "highest_starting_stat"))):
            return range(rules.lowest_stat, max(rules.lowest_stat, rules.highest_starting_stat) + 1)
        names = player_builds(game) or game.data.characters
        sheets = (shared_sheet(game, name, game.data.characters[name].level) for name in names)
        stats = [rules.ordinary_stat, *(stat for sheet in sheets for stat in sheet.attributes.values())]
        return range(min(stats), max(stats) + 1)

    def stats(self, name: str) -> list[int]:
        return self.axis(name, self.stat_span[:: len(self.stat_span) // 13 + 1])

    def advantages(self, usual: Iterable[int]) -> list[int]:
        """The values of the axis of advantage. If it does not stack, more than one point is the same as one."""
        return self.axis("advantage", [each for each in usual if self.game.rules.advantage_stacks or abs(each) <= 1])

    def fighter(self, **facts: int) -> DescribedFighter:
        """An ordinary fighter at level 1, apart from the values given, such as `strength=5`."""
        rules, usual = self.game.rules, Character()
        ordinary = dict.fromkeys(rules.attributes, rules.ordinary_stat) | dict.fromkeys(
            ("morale", "defense", "at_ledge"), 0
        )
        ordinary |= {"level": 1, "height": int(usual.height), "body_weight": int(usual.body_weight)}
        return _OrdinaryFighter(self.game, ordinary | facts)

    def scope(
        self, user: DescribedFighter, target: DescribedFighter | None = None, words: Mapping[str, int] | None = None
    ) -> Scope:
        given = {"round": 1, "cover": 0, "distance": int(self.game.rules.melee_range), **(words or {})}
        return Scope(
            self.game, user, target or self.fighter(), words={word: Number(value) for word, value in given.items()}
        )

    def odds(self, node: Node, advantage: int = 0) -> Odds:
        if advantage and not takes_advantage(node):
            self.note(f"Advantage does nothing in the {self.table} tables: the roll has no dice that are simply added.")
        node = with_advantage(node, advantage if self.game.rules.advantage_stacks else max(-1, min(1, advantage)))
        if node not in self._solved:
            self._solved[node] = self.roller.odds(node)
        return self._solved[node]

    def check(self, stat: int, advantage: int = 0, morale: int = 0) -> Odds:
        return self.odds(self.scope(self.fighter(morale=morale)).resolve_rule("check", stat=Number(stat)), advantage)


def round_steps(low: int, high: int) -> range:
    """Up to a dozen round numbers that span a roll's results."""
    step = next(size * 10**power for power in range(10) for size in (1, 2, 5) if (high - low) / (size * 10**power) < 11)
    return range((low // step + 1) * step, max(high, low + step) + 1, step)


def lead(one: Odds, other: Odds) -> Odds:
    """The odds of one roll minus another."""
    ends = one.open_ends[0] or other.open_ends[1], one.open_ends[1] or other.open_ends[0]
    return Odds(combined("-", one.distribution, other.distribution, Budget(10**12)), one.samples or other.samples, ends)


def chance(odds: Odds, least: int) -> GridCell:
    """The chance of rolling at least `least`."""
    found = odds.distribution.chance_where(odds.distribution.values >= least)
    beyond_the_tail = odds.samples is None and odds.open_ends[found == 0]
    return GridCell(float(uncertain(found)) if beyond_the_tail else found, odds.method)


def mapped(odds: Odds, values: "np.typing.NDArray[np.int64]") -> Odds:
    """The odds with each result replaced by the one at the same place in `values`."""
    return Odds(Distribution.gathered(values, odds.distribution.chances), odds.samples)
