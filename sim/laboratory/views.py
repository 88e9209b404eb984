"""The lab's HTML. A designer's text goes only through here or into a list's options, where it is never typeset."""

from pathlib import Path
from typing import Any

import ipywidgets as widgets
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from markupsafe import Markup

from sim.common.wording import percent, places_for, points_with_bounds, printable
from sim.laboratory.knobs import Knob
from sim.studies.common.comparison.changes import shown


def _visible(value: object) -> object:
    is_text = isinstance(value, str) and not isinstance(value, Markup)
    return "\n".join(map(printable, str(value).split("\n"))) if is_text else value


def _rate(rate: float, low: float, high: float) -> list[str]:
    return [percent(each, 0 if each in (0, 1) else places_for(low, high)) for each in (rate, low, high)]


def _change(row: dict[str, Any]) -> list[str]:
    """Its size, and its bounds."""
    return points_with_bounds(row["delta"], row["low"], row["high"], "").removesuffix(")").split(" (")


_TEMPLATES = Environment(
    loader=FileSystemLoader(Path(__file__).parent / "templates"),
    autoescape=True,
    undefined=StrictUndefined,
    finalize=_visible,
)
_TEMPLATES.globals |= {"rate": _rate, "change": _change, "shown": shown}


def part(name: str, *arguments: object) -> str:
    return str(getattr(_TEMPLATES.get_template("lab.html").module, name)(*arguments))


def styled(widget: Any, name: str) -> Any:
    return widget.add_class(f"lab-{name}")


def heading(text: str) -> Any:
    return widgets.HTML(part("heading", text))


def button(words: str, press: Any, tooltip: str = "", kind: str = "button") -> Any:
    made = widgets.Button(description=words, tooltip=tooltip)
    made.on_click(lambda _: press())
    return styled(made, kind)


def option(knob: Knob) -> str:
    """Its line in the list of numbers."""
    start, end = knob.span
    if knob.is_added:
        return printable(f"{knob.path}: add to it")
    return printable(
        f"{knob.path} = {f'{knob.text[:start]}[{knob.base}]{knob.text[end:]}' if knob.text else knob.base}"
    )
