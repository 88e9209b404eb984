"""HTML that works offline. Jinja escapes whatever a designer wrote."""

from collections.abc import Mapping
from functools import cache
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sim.output.views import CHARTED, PASTE, grids, provenance
from sim.result import Result
from sim.version import __version__

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GENERATOR = '<meta name="generator" content="balance-sim">'


@cache
def _templates() -> Environment:
    loader = PackageLoader("sim.output")
    return Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)


def part(name: str, *values: Any) -> Markup:
    """One of the macros in parts.html."""
    return Markup(getattr(_templates().get_template("parts.html").module, name)(*values))


def figure(chart: "Figure") -> Markup:
    from sim.output.drawing import render

    drawing = render(chart, "svg").decode()
    return part("figure", Markup(drawing[drawing.index("<svg") :]), chart.get_suptitle())


def page(title: str, kicker: str, subtitle: str, body: Markup, links: Mapping[str, str | None] | None = None) -> str:
    """`links` gives the file of each page of a report, and None for this one."""
    template = _templates().get_template("page.html")
    return template.render(
        title=title,
        kicker=kicker,
        subtitle=subtitle,
        body=body,
        links=links or {},
        generator=Markup(GENERATOR),
        version=__version__,
    )


def _body(result: Result, chart: Markup) -> Markup:
    meta = result.meta
    commands = [meta["reproduce"]] if meta["reproduce"] else []
    blocks = [part("findings", meta["findings"]), part("notes", meta["notes"]), chart]
    blocks += [part("grid", grid) for grid in grids(result)]
    blocks += [part("listing", PASTE, meta["toml"])] if "toml" in meta else []
    return Markup("\n").join([*blocks, part("commands", commands)])


def fragment(result: Result) -> str:
    """For Jupyter."""
    return str(part("caption", result.meta["title"], provenance(result)) + _body(result, Markup()))


def result_page(result: Result, shown: Result) -> str:
    """The chart of `result`, and the tables of `shown`."""
    chart = Markup()
    if result.meta["command"] in CHARTED:
        from sim.output.drawing import chart_of

        chart = figure(chart_of(shown if result.meta["command"] == "table" else result))
    return page(result.meta["title"], result.meta["game"] or "Odds", provenance(result), _body(shown, chart))
