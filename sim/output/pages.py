"""A Result as HTML, in one file that works offline. Jinja escapes whatever a designer wrote."""

from collections.abc import Sequence
from functools import cache
from typing import TYPE_CHECKING, Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from sim.output.text_tables import provenance, text_tables
from sim.result import Result
from sim.version import __version__

if TYPE_CHECKING:
    from matplotlib.figure import Figure

GENERATOR = '<meta name="generator" content="balance-sim">'


@cache
def templates(package: str = "sim.output") -> Environment:
    """Those in the `templates` folder of the package."""
    loader = PackageLoader(package)
    found = Environment(loader=loader, autoescape=True, undefined=StrictUndefined, trim_blocks=True, lstrip_blocks=True)
    found.globals["shade"] = _shade
    return found


def _shade(rate: float) -> str:
    """Blue above a half and orange below, as in the charts, and pale enough for dark text."""
    return f"rgb({'33 102 172' if rate > 0.5 else '194 87 26'} / {abs(rate - 0.5):.2f})"


def part(name: str, *values: Any) -> Markup:
    """Calls one of the macros in parts.html."""
    return Markup(getattr(templates().get_template("parts.html").module, name)(*values))


def from_notebook(html: str) -> Markup:
    """A cell's output, for a page. The page has the styles and the script itself, so the "cell" macro's are removed."""
    head, tail = str(part("cell", "\0")).split("\0")
    return Markup(html[len(head) : -len(tail)] if html.startswith(head) else f'<div class="wide">{html}</div>')


def figure(chart: "Figure") -> Markup:
    from sim.output.drawing import render

    # On a page the title is a caption, which wraps to the screen.
    title = chart.get_suptitle()
    chart.suptitle("")
    drawing = render(chart, "svg", transparent=True).decode()
    return part("figure", Markup(drawing[drawing.index("<svg") :]), " ".join(title.split()))


def page(
    title: str, kicker: str, subtitle: str, body: Markup, links: Sequence[tuple[str, str | None]] = (), look: str = ""
) -> str:
    """`kicker` is the small line above the title.

    `links` gives the title and file of each page of a report, with None for this one. `look` is a class in page.css.
    """
    template = templates().get_template("page.html")
    return template.render(
        title=title,
        kicker=kicker,
        subtitle=subtitle,
        body=body,
        links=links,
        look=look,
        generator=Markup(GENERATOR),
        version=__version__,
    )


def _body(drawn: Result, shown: Result, with_command: bool = True) -> Markup:
    """The chart and the study's own HTML come from `drawn`, and the tables from `shown`."""
    meta, own_html, chart = drawn.meta, drawn.presentation.html, drawn.chart()
    blocks = [
        part("warnings", meta.get("warnings", ())),
        part("findings", meta["findings"]),
        part("notes", meta["notes"]),
    ]
    blocks += [own_html(drawn)] if own_html else []
    blocks += [] if chart is None else [figure(chart)]
    blocks += [part("table", table) for table in text_tables(shown)]
    blocks += [part("listing", drawn.listing)] if drawn.listing else []
    return Markup("\n").join(
        [*blocks, part("commands", [meta["reproduce"]] if with_command and meta["reproduce"] else [])]
    )


def in_jupyter(result: Result) -> Markup:
    return part("cell", part("caption", result.meta["title"], provenance(result)) + _body(result, result))


def result_page(drawn: Result, shown: Result) -> str:
    meta = drawn.meta
    return page(meta["title"], meta["game"] or meta["command"].capitalize(), provenance(drawn), _body(drawn, shown))


def embedded_page(result: Result) -> str:
    """For a frame in the lab, which shows the title and the command itself."""
    return page(
        result.meta["title"], "", provenance(result), _body(result, result, with_command=False), look="embedded"
    )
