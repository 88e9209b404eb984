"""Keeps the figures of the pins up to date in the background, and puts them into words."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from sim.common.threads import Threads
from sim.common.wording import percent, plural, points_with_bounds, rate_with_bounds, rough_percent
from sim.execution.monitoring import Monitor
from sim.game.game import Game
from sim.laboratory.background import attempt
from sim.laboratory.readings import WHOLE_GAME, Figure, Pin, PinMeter, Reading
from sim.result import Row, Verdict
from sim.studies.common.verdicts import NOTABLE_TIMEOUTS, is_uneven

MOST_PINS = 20
Digests = tuple[str, str]  # of the game without the edits, and with them


class PinBoard:
    """Only the latest versions of the game are worked on. A reading keeps the digests that it was made for."""

    def __init__(self, note_verdicts: Callable[[Sequence[Verdict], str, str], None]) -> None:
        self._note_verdicts, self._meter, self._thread = note_verdicts, PinMeter(), Threads(1)
        self._monitor, self._readings = Monitor(), dict[Pin, tuple[Digests, Reading | str]]()

    def cancel(self) -> None:
        self._monitor.is_cancelled = True

    def measure(self, pins: Sequence[Pin], base: Game, edited: Game) -> None:
        self.cancel()
        self._monitor = Monitor()
        self._thread.submit(partial(self._measure, self._monitor, list(pins), base, edited))

    def _measure(self, monitor: Monitor, pins: list[Pin], base: Game, edited: Game) -> None:
        """Every pin gets its first look before any is practised, and the quick ones go first."""
        digests, meter = (base.digest, edited.digest), self._meter
        pins = sorted((pin for pin in pins if not self._is_done(pin, digests)), key=lambda pin: pin == WHOLE_GAME)
        if monitor.is_cancelled:
            return
        meter.compare(base, edited)
        for read in (meter.first_look, meter.final):
            for pin in (pin for pin in pins if not self._is_done(pin, digests)):
                found = attempt(monitor, partial(read, pin))
                if monitor.is_cancelled:
                    return
                monitor.progress = ""
                if isinstance(found, Reading) and not found.is_provisional:
                    for command, verdicts in found.verdicts(edited).items():
                        self._note_verdicts(verdicts, edited.digest, command)
                if found:
                    self._readings[pin] = digests, found

    def _is_done(self, pin: Pin, digests: Digests | None) -> bool:
        made_for, found = self._readings.get(pin, (None, ""))
        return made_for is not None and made_for == digests and (isinstance(found, str) or not found.is_provisional)

    def view(self, pin: Pin, digests: Digests | None) -> dict[str, Any]:
        """`state` is stale, provisional, final or failed."""
        made_for, found = self._readings.get(pin, (None, ""))
        title = "The whole game" if pin == WHOLE_GAME else " v ".join(filter(None, pin))
        view: dict[str, Any] = {"pin": pin, "title": title, "figures": [], "command": "", "warnings": []}
        view["progress"] = "" if self._is_done(pin, digests) or not digests else self._monitor.progress
        if isinstance(found, Reading):
            figures = [_in_words(each, found.is_provisional) for each in found.figures]
            view |= {"figures": figures, "command": found.command, "warnings": found.warnings}
        if not digests:
            return view | {"state": "stale", "status": "Out of date, until the game is valid again."}
        if made_for != digests:
            return view | {"state": "stale", "status": f"{'Out of date. ' * bool(view['figures'])}Measuring…"}
        if isinstance(found, str):
            return view | {"state": "failed", "status": found}
        if found.is_provisional:
            return view | {"state": "provisional", "status": "Provisional: a first look, while the fighters practise."}
        return view | {
            "state": "final",
            "status": f"From {plural(found.fights, 'fight')}{' of each' * (pin == WHOLE_GAME)}.",
        }


def _rate(row: Row | None) -> dict[str, str] | None:
    if row is None:
        return None
    rate, low, high = row["rate"], row["low"], row["high"]
    margin = f"±{max(1, round(100 * max(high - rate, rate - low)))}"
    return {"rough": rough_percent(rate), "margin": margin, "full": rate_with_bounds(rate, low, high)}


def _in_words(figure: Figure, is_provisional: bool) -> dict[str, Any]:
    view: dict[str, Any] = {"name": figure.name, "level": figure.level, "command": figure.command}
    view |= {"before": _rate(figure.before), "after": _rate(figure.after), "change": None, "timeouts": ""}
    view["is_uneven"] = bool(figure.level) and is_uneven(figure.after)
    if max(figure.timeouts) >= NOTABLE_TIMEOUTS:
        view["timeouts"] = f"{' → '.join(percent(each, 0) for each in figure.timeouts)} of fights time out"
    if change := figure.change:
        delta, low, high = change["delta"], change["low"], change["high"]
        # First looks are many, so each must clear zero by half as much again to be called a change.
        margin = (high - low) / 4 * is_provisional
        view["change"] = {
            "text": "no change" if low == high == 0 else points_with_bounds(delta, low, high, unit=""),
            "direction": int(low > margin) - int(high < -margin),
        }
    return view
