"""One slider, with a box for typing."""

import math
from collections.abc import Callable
from typing import Any

import ipywidgets as widgets

from sim.game.versions.differences import as_written
from sim.laboratory.knobs import Knob, step_for
from sim.laboratory.views import button, part, styled


class Slider:
    """The box holds the value, which may be one that the track cannot reach."""

    def __init__(self, knob: Knob, value: float, moved: Callable[[], None], remove: Callable[[Knob], None]) -> None:
        self.knob, self._moved, self._is_used = knob, moved, True
        self.label, self.problem, self._holder = widgets.HTML(), widgets.HTML(), styled(widgets.Box(), "track")
        self.box = styled(widgets.FloatText(value, step=knob.step), "number")
        self.box.observe(self._changed, "value")
        self._lay_track()
        self._relabel()
        line = widgets.HBox([self._holder, self.box, button("×", lambda: remove(knob), "Remove this slider", "cross")])
        self.widget = styled(widgets.VBox([self.label, line, self.problem]), "slider")

    @property
    def value(self) -> float:
        value: float = as_written(self.box.value)
        return value

    def mark(self, is_used: bool) -> None:
        self._is_used = is_used
        self._relabel()

    def _relabel(self) -> None:
        self.label.value = part("knob", self.knob, self.value, self._is_used)

    def _lay_track(self) -> None:
        """A new one each time, since the browser would round the value to the old one's range and step."""
        knob, value = self.knob, self.value
        step = step_for(knob.step, value)
        low, high = min(knob.low, math.floor(value)), max(knob.high, math.ceil(value))
        self.track = widgets.FloatSlider(value, min=low, max=high, step=step or knob.step, readout=False)
        if step is None:
            self.track.disabled = True
        else:
            self.track.observe(self._slid, "value")
        self._holder.children = [self.track]

    def _slid(self, change: Any) -> None:
        if change.owner is self.track:
            self.box.value = round(change.new, 4)

    def _changed(self, _: object) -> None:
        if self.value != round(self.track.value, 4):
            self._lay_track()
        self._relabel()
        self._moved()
