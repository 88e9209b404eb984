"""HTML that works offline. Jinja escapes whatever a designer wrote."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sim.output.charts import chart_of
from sim.output.player import films_of
from sim.output.text_tables import PASTE, grids, provenance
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


def uncelled(html: str) -> Markup:
    """A notebook's output for a page. Ours loses the styles and the script that it carries for Jupyter."""
    head, tail = str(part("cell", "\0")).split("\0")
    return Markup(html[len(head) : -len(tail)] if html.startswith(head) else f'<div class="wide">{html}</div>')


def figure(chart: "Figure") -> Markup:
    from sim.output.drawing import render

    # On a page the title is a caption, which wraps to the screen.
    title = chart.get_suptitle()
    chart.suptitle("")
    drawing = render(chart, "svg", transparent=True).decode()
    return part("figure", Markup(drawing[drawing.index("<svg") :]), " ".join(title.split()))


def players(replay: Result) -> Markup:
    films = films_of(replay)
    return Markup().join(part("remark", film["title"]) * (len(films) > 1) + part("player", film) for film in films)


def page(title: str, kicker: str, subtitle: str, body: Markup, links: Sequence[tuple[str, str | None]] = ()) -> str:
    """`links` gives the title and file of each page of a report, with None for this one."""
    template = _templates().get_template("page.html")
    return template.render(
        title=title,
        kicker=kicker,
        subtitle=subtitle,
        body=body,
        links=links,
        generator=Markup(GENERATOR),
        version=__version__,
    )


def _body(result: Result, shown: Result) -> Markup:
    """The chart of `result`, and the tables of `shown`."""
    meta, chart = result.meta, chart_of(shown if result.meta["command"] == "table" else result)
    blocks = [part("findings", meta["findings"]), part("notes", meta["notes"])]
    blocks += [players(result)] if meta["command"] == "replay" else []
    blocks += [] if chart is None else [figure(chart)]
    blocks += [part("grid", grid) for grid in grids(shown)]
    blocks += [part("listing", PASTE, meta["toml"])] if "toml" in meta else []
    return Markup("\n").join([*blocks, part("commands", [meta["reproduce"]] if meta["reproduce"] else [])])


def fragment(result: Result) -> Markup:
    return part("caption", result.meta["title"], provenance(result)) + _body(result, result)


def result_page(result: Result, shown: Result) -> str:
    return page(result.meta["title"], result.meta["game"] or "Odds", provenance(result), _body(result, shown))
