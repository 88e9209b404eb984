"""The lab's panel: the matchup and the sliders on one side, and the figures on the other."""

from contextlib import suppress
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import ipywidgets as widgets
from IPython.display import display

from sim.errors import InputError
from sim.game.game import Game
from sim.game.lineups import line_up
from sim.game.loading.loader import GameLike, load
from sim.game.loading.sources import Place, files_matching
from sim.laboratory.experiment import FIGHTS, LabModel, Reading, tweak
from sim.laboratory.finding import entries_in, matching, ranked, suggested
from sim.laboratory.kernel import source_of
from sim.laboratory.knobs import Knob, knobs_of
from sim.laboratory.latest import Latest
from sim.laboratory.matchups import MatchupPicker
from sim.laboratory.patches import patch_file, save_patch
from sim.laboratory.sliders import Slider
from sim.laboratory.views import button, heading, option, part, styled
from sim.studies.common.metadata import command_line

_MOST_LISTED = 200
_SHOWN: dict[str, "Panel"] = {}


def show_lab(game: GameLike = None, *, fights: int = FIGHTS, seed: int | str | None = None) -> None:
    """Show the sliders in a notebook. Its figures are refined up to that many `fights`."""
    game = load(game)
    # Shown again, as when the page is refreshed, it keeps its sliders.
    if (key := repr((source_of(game), fights, seed))) in _SHOWN:
        _SHOWN[key].take(game)
    else:
        _SHOWN[key] = Panel(game, LabModel(fights, seed))
    display(_SHOWN[key].widget)  # type: ignore[no-untyped-call]


def _edit_times(game: Game) -> dict[Path, int]:
    included = (file for each in game.origins.includes for file in files_matching(*each))
    files = (game.file, *map(Path, game.patches), *included)
    return {file: file.stat().st_mtime_ns for file in files if file.is_file()}


class Panel:
    def __init__(self, game: Game, experiment: LabModel) -> None:
        self.experiment, self._latest = experiment, Latest[Reading](self._show)
        self.sliders: dict[Knob, Slider] = {}
        self.reading: Reading | None = None
        self._offered: set[Knob] = set()  # the sliders that the designer has neither asked for nor moved
        self._entries: list[Place] = []
        self._last_moved: Knob | None = None
        self._lay_out()
        self.matchup = MatchupPicker(game, self._rematch)
        self.take(game)

    def _lay_out(self) -> None:
        self.title, self.notice, self.figures, self.command, self.saved, self._count = (
            widgets.HTML() for _ in range(6)
        )
        self._matchup, self._rack = widgets.VBox(), widgets.VBox()
        self.search = styled(widgets.Text(placeholder="Search, as in: sword damage"), "search")
        self.search.observe(lambda _: self._list(), "value")
        self.found = styled(widgets.Select(rows=7), "found")
        self.found.observe(self._picked, "value")
        self.name = styled(widgets.Text("lab.patch"), "name")
        self.name.observe(lambda _: self._tell(""), "value")
        self.confirm = button("Replace it", partial(self.save, overwrite=True))
        reload = button("Reload the game's files", self.reload, "After you have edited them")
        reset = button("Reset", self.reset, "Put every slider back", "link")
        controls = [heading("1. Pick a matchup"), self._matchup]
        controls += [styled(widgets.HBox([heading("2. Move a slider"), reset]), "spread"), self._rack]
        controls += [heading("Add a slider for any number"), self.search, self.found, self._count]
        saving = widgets.HBox([self.name, button("Save as patch", self.save, kind="main")])
        results = [self.figures, heading("3. Keep the tweak"), saving, self.saved, self.confirm, self.command]
        columns = [styled(widgets.VBox(controls), "controls"), styled(widgets.VBox(results), "results")]
        top = styled(widgets.HBox([self.title, reload]), "top")
        rows = [widgets.HTML(part("style")), top, self.notice, styled(widgets.HBox(columns), "columns")]
        self.widget = styled(widgets.VBox(rows), "panel")

    @property
    def values(self) -> dict[Knob, float]:
        return {knob: slider.value for knob, slider in self.sliders.items()}

    def take(self, game: Game) -> None:
        """A slider at rest follows the new game. A moved one stays where it is."""
        self.matchup = MatchupPicker(game, self._rematch, self.matchup)
        self.game, self.knobs, self._edited = game, knobs_of(game), _edit_times(game)
        self.title.value, self.notice.value = part("title", game), ""
        now, old = {knob.key: knob for knob in self.knobs}, self.values
        self.sliders = {}
        for knob, value in old.items():
            if (new := now.get(knob.key)) and knob not in self._offered:
                self._add(new, new.base if value == knob.base else value)
        if lost := [knob.path for knob in old if knob.key not in now and knob not in self._offered]:
            self.notice.value = part("notice", f"These have changed too much to keep their sliders: {', '.join(lost)}.")
        self._offered = set()
        self._matchup.children = [self.matchup.widget]
        self._rematch(offer=True)

    def reload(self) -> None:
        try:
            self.take(load(**source_of(self.game)))
        except InputError as error:
            self.notice.value = part("notice", f"{error}\nThe lab still has the game as it was last read.")

    def _rematch(self, offer: bool = False) -> None:
        self._entries, self._last_moved = [], None
        with suppress(InputError):  # the figures will say what is wrong
            lineup = line_up(self.game, *self.matchup.sides)
            self._entries = entries_in(self.game, lineup)
            if self._offered == self.sliders.keys() and (offer or self._offered):
                self._offered, self.sliders = set(offers := suggested(self.knobs, lineup)), {}
                for knob in offers:
                    self._add(knob, knob.base)
        self._ranked = ranked(self.knobs, self._entries)
        self._rearrange()
        self._play()

    def _add(self, knob: Knob, value: float) -> None:
        self.sliders[knob] = Slider(knob, value, partial(self._moved, knob), self._remove)

    def _remove(self, knob: Knob) -> None:
        self._offered.discard(knob)
        self.sliders.pop(knob, None)
        self._rearrange()
        self._play()

    def _picked(self, change: Any) -> None:
        if change.new is not None and change.new not in self.sliders:
            self._add(change.new, change.new.base)
            self._rearrange()
            self._play()

    def _rearrange(self) -> None:
        for knob, slider in self.sliders.items():
            slider.mark(knob.place[:2] in self._entries)
        self._rack.children = [slider.widget for slider in self.sliders.values()]
        self._list()

    def _list(self) -> None:
        found, entries = (
            [each for each in matching(self._ranked, self.search.value) if each not in self.sliders],
            set(self._entries),
        )
        lines = [(f"{'●' if each.place[:2] in entries else '○'} {option(each)}", each) for each in found[:_MOST_LISTED]]
        self.found.index = None  # else new options would select their first
        self.found.options = lines
        self._count.value = part("count", len(lines), len(found))

    def _moved(self, knob: Knob) -> None:
        self._offered.discard(knob)
        self._last_moved = knob
        self._play()

    def reset(self) -> None:
        for knob, slider in self.sliders.items():
            slider.box.value = knob.base

    def _play(self) -> None:
        self._latest.start(partial(self.experiment.readings, self.game, self.matchup.sides, self.values))
        self._tell("")
        if not self.notice.value and _edit_times(self.game) != self._edited:
            self.notice.value = part("notice", "The game's files have been edited. Reload them to see that here.")

    def _show(self, result: Reading | Exception | None) -> None:
        sliders = list(self.sliders.values())
        for slider in sliders:
            slider.problem.value = ""
        if isinstance(result, Exception):
            text = str(result) if isinstance(result, InputError) else f"A fault in balance-sim: {result!r}"
            text, self.reading = text.replace("--set: ", ""), None
            moved = [each for each in sliders if each.value != each.knob.base]
            blamed = [each for each in moved if f"{each.knob.path}:" in text]
            for slider in blamed or [each for each in moved if each.knob == self._last_moved]:
                slider.problem.value = part("problem", text)
            self.figures.value, self.command.value = part("refusal", text), ""
        else:
            self.reading = result or self.reading
            self.figures.value = part("figures", self.reading, result is not None)
            self.command.value = part("command", result.command) if result and not result.is_provisional else ""

    def _tell(self, html: str, asks: bool = False) -> None:
        self.saved.value, self.confirm.layout.display = html, None if asks else "none"

    def save(self, overwrite: bool = False) -> None:
        try:
            file, overrides = patch_file(self.game, self.name.value), tweak(self.game, self.values)[1]
            save_patch(self.game, overrides, file, overwrite)
        except FileExistsError:
            self._tell(part("problem", f"{file} is there already. Replace it, or choose another name."), asks=True)
        except (InputError, OSError) as error:
            self._tell(part("problem", str(error).replace("--set: ", "")))
        else:
            patched = replace(self.game, settings={}, patches=[str(file)])
            self._tell(part("saved", str(file), command_line(patched, ["compare"]), bool(self.game.overrides)))
