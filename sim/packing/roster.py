"""Packs many builds once, for studies that play thousands of slightly different scenarios.

Packing a scenario takes longer than playing it. So `Roster.write_scenario` makes one by editing a copy of one big
`Book`: it chooses who fights, and which skills the character under study knows.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sim.engine.state.book import Book, PackedEntrant
from sim.engine.state.codes import NOTHING, EffectKind, Fact
from sim.errors import InputError
from sim.game import limits
from sim.game.characters import Sheet
from sim.game.game import Game
from sim.game.learning import Learning
from sim.game.lineups import SPACING, Entrant, Lineup, with_summons
from sim.game.schema.definition import Encounter
from sim.game.summons import places_for_summons
from sim.jit.records import RecordImage, as_array, dtype_of, view
from sim.packing.book import BookPacker, entrant_row, summary_of
from sim.packing.rows import fill

Skills = tuple[str, ...]


@dataclass(frozen=True)
class RosterSides:
    """Who fights. The first of the party is the character under study."""

    party: tuple[Sheet, ...]
    foes: tuple[Sheet, ...]
    distance: float


@dataclass(frozen=True)
class _Loadout:
    """A build's rows and fields when it knows only some of the skills that it was packed with."""

    actions: NDArray[Any]
    passives: NDArray[Any]
    fields: dict[str, int]
    summoning: Skills


@dataclass(frozen=True)
class _Placement:
    """The parts of the book that say who fights, and where they start."""

    entrants: NDArray[Any]
    header: dict[str, Any]


def knowing(sheet: Sheet, skills: Sequence[str]) -> Sheet:
    """A copy of the sheet that knows exactly these skills."""
    return replace(sheet, learning=Learning(sheet.game, list(skills)))


class Roster:
    def __init__(self, game: Game, sheets: Sequence[Sheet], title: str) -> None:
        self.game, self.title = game, title
        summoned = (sheet for each in sheets for _, sheet in places_for_summons(game, [(0, each)], title))
        # Summoned builds come first, since a summon finds its build by name. They are copies, because a scenario
        # changes its foes' health.
        self._summons = {(sheet.name, sheet.level): replace(sheet) for sheet in summoned}
        everyone = [*self._summons.values(), *sheets]
        if len(everyone) > limits.FIGHTERS:
            raise InputError(f"{title}: past the limit of {limits.FIGHTERS} builds and summons. Name fewer --foes.")
        entrants = tuple(Entrant(sheet, 0, sheet.name, 1, 0.0, 0.0) for sheet in everyone)
        self.packer = BookPacker(game, Lineup(title, (), Encounter.model_construct(party=[], foes=[]), entrants))
        self.builds = {sheet: index for index, sheet in enumerate(everyone)}
        self._tables = self.packer.rows.tables
        self.loadout, self._placement, self._can_summon = (
            cache(self._make_loadout),
            cache(self._make_placement),
            cache(self._leads_to_summons),
        )

    def encode(self) -> RecordImage:
        """Call this after the agents have added their formulas, and before `write_scenario`."""
        image = self.packer.encode()
        self._book = view(Book, image.write())
        return image

    def _leads_to_summons(self, first: int, end: int) -> bool:
        """Whether these effects can lead to a summons, if only through the conditions that they apply."""
        found: set[int] = set()
        spans = [(first, end)]
        for span in spans:
            for effect in self._tables["effects"][slice(*span)]:
                if effect["kind"] == EffectKind.SUMMON:
                    return True
                if effect["kind"] in (EffectKind.APPLY, EffectKind.ZONE) and effect["condition"] not in found:
                    found.add(effect["condition"])
                    spans += self._spans_of(effect["condition"])
        return False

    def _spans_of(self, condition: int) -> list[tuple[int, int]]:
        contents = self.packer.contents
        grants = contents.condition(list(contents.conditions)[condition]).grants
        granted = zip(self.packer.actions.names if grants else (), self._tables["actions"], strict=False)
        lists = self._tables["conditions"][condition]["lists"] + [
            row["effects"] for name, row in granted if name.skill in grants
        ]
        return [(effects["first"], effects["end"]) for effects in lists]

    def _make_loadout(self, sheet: Sheet, known: Skills) -> _Loadout:
        build, contents = self._tables["builds"][self.builds[sheet]], self.packer.contents
        packed, skills = contents.skills(sheet), list(dict.fromkeys([*known, *contents.granted]))
        places = {index: skills.index(name) for index, name in enumerate(packed) if name in skills} | {NOTHING: NOTHING}
        rows, innate = self._tables["actions"], self._tables["passives"]
        chosen = [
            index for index in range(build["first_action"], build["end_action"]) if rows[index]["skill"] in places
        ]
        chosen.sort(key=lambda index: places[rows[index]["skill"]])
        kept = [
            index for index in range(build["first_passive"], build["end_passive"]) if innate[index]["skill"] in places
        ]
        kept.sort(key=lambda index: places[innate[index]["skill"]])
        actions, passives = as_array(self._book.actions)[chosen], as_array(self._book.passives)[kept]
        for table in (actions, passives):
            table["skill"] = [places[index] for index in table["skill"]]
        actions["granted"] = actions["skill"] >= len(known)

        spans = [(rows[index]["skill"], tuple(rows[index]["effects"].values())) for index in chosen]
        spans += [
            (innate[index]["skill"], span) for index in kept for span in self._spans_of(innate[index]["condition"])
        ]
        summoning = {packed[skill] for skill, span in spans if places[skill] < len(known) and self._can_summon(*span)}
        fields = summary_of([rows[index] for index in chosen], terrain=False) | {"skills": len(skills)}
        return _Loadout(actions, passives, fields, tuple(sorted(summoning)))

    def _make_placement(self, sides: RosterSides, summoning: Skills | None) -> _Placement:
        starters: list[Entrant] = []
        first = sides.party[0] if summoning is None else knowing(sides.party[0], summoning)
        for side, row in enumerate(((first, *sides.party[1:]), sides.foes)):
            for place, sheet in enumerate(row):
                ordinal = 1 + sum(other.name == sheet.name for other in row[:place])
                y = SPACING * (place - (len(row) - 1) / 2)
                starters.append(Entrant(sheet, side, sheet.name, ordinal, side * sides.distance, y))
        lineup = replace(self.packer.lineup, entrants=with_summons(self.game, starters, self.title))
        sheets = [
            self._summons[each.sheet.name, each.sheet.level] if each.summoned else each.sheet
            for each in lineup.entrants
        ]
        return self._arrange(lineup, [sides.party[0], *sheets[1:]])

    def _arrange(self, lineup: Lineup, sheets: Sequence[Sheet]) -> _Placement:
        """`sheets` are the entrants' sheets as they were packed. All but the first keep all their skills."""
        entrants = np.zeros(len(lineup.entrants), dtype_of(PackedEntrant))
        first_skill = triggers = 0
        for who, (entrant, sheet) in enumerate(zip(lineup.entrants, sheets, strict=True)):
            build = self._tables["builds"][self.builds[sheet]]
            fill(
                entrants[who], entrant_row(lineup, entrant) | {"build": self.builds[sheet], "first_skill": first_skill}
            )
            first_skill += build["skills"]
            if who > 0:
                triggers |= build["triggers"]
        owners = [
            who for who, build in enumerate(entrants["build"]) for _ in range(self._tables["builds"][build]["skills"])
        ]
        header = {
            "fighter_count": len(entrants),
            "party_count": int(sum(entrants["side"] == 0)),
            "starters": np.bincount(entrants["side"][~entrants["summoned"]]),
            "triggers": triggers,
            "owners": np.array(owners),
            "bounds": lineup.arena(self.game.rules)._asdict(),
        }
        return _Placement(entrants, header)

    def _take_places(self, book: Any, placement: _Placement) -> None:
        book.entrants[: len(placement.entrants)] = placement.entrants
        for name, value in placement.header.items():
            if isinstance(value, np.ndarray):
                book[name][: len(value)] = value
            else:
                fill(book, {name: value})

    def write_scenario(self, book: Any, sides: RosterSides, known: Skills | None, health: Mapping[Sheet, int]) -> None:
        """Turns a copy of the roster's book into one scenario, in which the party's first knows the skills `known`.

        With None it knows all that it was packed with, unless an earlier scenario in this copy gave it other skills.
        `health` gives each foe's maximum health.
        """
        for sheet, amount in health.items():
            book.builds["facts"][self.builds[sheet], Fact.MAX_HEALTH] = amount
        if known is None:
            self._take_places(book, self._placement(sides, None))
            book.triggers |= self._tables["builds"][self.builds[sides.party[0]]]["triggers"]
            return
        loadout = self.loadout(sides.party[0], known)
        self._take_places(book, self._placement(sides, loadout.summoning))
        book.triggers |= loadout.fields["triggers"]
        fields = dict(loadout.fields)
        for table, rows, kind in (("actions", loadout.actions, "action"), ("passives", loadout.passives, "passive")):
            first = len(self._tables[table])
            if first + len(rows) > len(book[table]):
                raise InputError(f"{self.title}: past the limit of {len(book[table]):,} skills. Name fewer builds.")
            book[table][first : first + len(rows)] = rows
            fields |= {f"first_{kind}": first, f"end_{kind}": first + len(rows)}
        book.actions["index"][fields["first_action"] : fields["end_action"]] = range(
            fields["first_action"], fields["end_action"]
        )
        fill(book.builds[self.builds[sides.party[0]]], fields)
