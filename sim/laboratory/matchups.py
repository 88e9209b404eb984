"""The choice of an encounter, or of two sides."""

from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from sim.common.wording import printable
from sim.errors import InputError
from sim.game import limits
from sim.game.game import Game
from sim.game.player_options import player_builds
from sim.laboratory.experiment import Sides
from sim.laboratory.views import button, part, styled

_OWN = ""  # in place of an encounter


class _Member:
    def __init__(self, side: "_Side", name: str, level: int, count: int) -> None:
        self.side = side
        self.name = widgets.Dropdown(
            options=[(printable(each), each) for each in side.game.data.characters], value=name
        )
        self.level = styled(widgets.BoundedIntText(level, min=1, max=limits.LEVEL), "number")
        self.count = styled(widgets.BoundedIntText(count, min=1, max=limits.FIGHTERS), "number")
        self.name.observe(self._renamed, "value")
        for each in (self.name, self.level, self.count):
            each.observe(lambda _: side.changed(), "value")
        cross = button("×", lambda: side.remove(self), "Remove this fighter", "cross")
        self.widget = styled(widgets.HBox([self.name, self.level, self.count, cross]), "member")

    def _renamed(self, change: Any) -> None:
        characters = self.side.game.data.characters
        if self.level.value == characters[change.old].level:
            self.level.value = characters[change.new].level

    @property
    def words(self) -> str:
        return f"{self.name.value}@{self.level.value}" + (f":{self.count.value}" if self.count.value > 1 else "")


class _Side:
    def __init__(self, game: Game, title: str, usual: str, changed: Callable[[], None], old: "_Side | None") -> None:
        self.game, self.usual, self.changed = game, usual, changed
        kept = [(each.name.value, each.level.value, each.count.value) for each in old.members] if old else []
        members = [_Member(self, *each) for each in kept if each[0] in game.data.characters]
        self.members: list[_Member] = members or [self._new()]
        self._rows = widgets.VBox([each.widget for each in self.members])
        more = button("Add a fighter", lambda: self._seat([*self.members, self._new()]), kind="link")
        self.widget = styled(widgets.VBox([widgets.HTML(part("side", title)), self._rows, more]), title.lower())

    def _new(self) -> _Member:
        return _Member(self, self.usual, self.game.data.characters[self.usual].level, 1)

    def _seat(self, members: list[_Member]) -> None:
        self.members, self._rows.children = members, [each.widget for each in members]
        self.changed()

    def remove(self, member: _Member) -> None:
        self._seat([each for each in self.members if each is not member])


class MatchupPicker:
    """It starts from what an `old` one had chosen, as far as the game still has that."""

    def __init__(self, game: Game, changed: Callable[[], None], old: "MatchupPicker | None" = None) -> None:
        if not game.data.characters:
            raise InputError(f"{game.file}: it has no characters, so there is nobody to fight. Add one.")
        names, encounters = player_builds(game) + list(game.data.characters), game.data.encounters
        names = list(dict.fromkeys(names))
        self.party: _Side = _Side(game, "Party", names[0], changed, old.party if old else None)
        self.foes: _Side = _Side(game, "Foes", names[:2][-1], changed, old.foes if old else None)
        options = [
            ("Sides of my own choosing", _OWN),
            *((f"Encounter: {printable(each)}", each) for each in encounters),
        ]
        chosen = old.choice.value if old and old.choice.value in encounters else _OWN
        self.choice: Any = styled(widgets.Dropdown(options=options, value=chosen), "choice")
        self._own, self._about = widgets.VBox([self.party.widget, self.foes.widget]), widgets.HTML()
        self._encounters = encounters
        self._unfold()
        self.choice.observe(lambda _: self._unfold(), "value")
        self.choice.observe(lambda _: changed(), "value")
        self.widget = widgets.VBox([self.choice, self._own, self._about])

    def _unfold(self) -> None:
        name = self.choice.value
        self._own.layout.display = None if name == _OWN else "none"
        self._about.value = "" if name == _OWN else part("encounter", self._encounters[name])

    @property
    def sides(self) -> Sides:
        if self.choice.value != _OWN:
            return self.choice.value, None
        party, foes = (",".join(each.words for each in side.members) for side in (self.party, self.foes))
        return party, foes
