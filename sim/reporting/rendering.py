"""An executed notebook as the body of a page: its prose and what it showed, without its code."""

import pickle
from base64 import b64decode
from dataclasses import dataclass, field
from typing import Any

from markdown_it import MarkdownIt
from markupsafe import Markup

from sim.output.pages import from_notebook, part
from sim.reporting.notebook import FINDINGS_TYPE, LEAD_TYPE, LEAVE_OUT_TYPE, OVERVIEW_TYPE, WARNINGS_TYPE
from sim.reporting.problems import Fact, Problem

_PICTURES = ("image/png", "image/jpeg")


@dataclass
class Rendering:
    body: Markup = field(default_factory=Markup)
    lead: Markup = field(default_factory=Markup)  # what the overview shows of it
    findings: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    facts: list[Fact] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)


def render(executed: Any) -> Rendering:
    page, before_the_text = Rendering(), Markup()
    for cell in executed.cells:
        if cell.cell_type == "markdown":
            before_the_text, page.body = page.body, page.body + _prose(cell.source)
        for output in cell.get("outputs", ()):
            data = output.get("data", {"text/plain": output.get("text", "")})
            if WARNINGS_TYPE in data:
                page.warnings += [each for each in data[WARNINGS_TYPE]["warnings"] if each not in page.warnings]
                continue
            if OVERVIEW_TYPE in data:
                for each in pickle.loads(b64decode(data[OVERVIEW_TYPE]["pickle"])):  # the notebook has just made it
                    page.facts += [each] * isinstance(each, Fact)
                    page.problems += [each] * isinstance(each, Problem)
                continue
            if LEAVE_OUT_TYPE in data:
                page.body = before_the_text
                continue
            page.body += _shown(data)
            page.lead += Markup(data.get(LEAD_TYPE, ""))
            page.findings += data.get(FINDINGS_TYPE, {}).get("findings", ())
            page.notes += data.get(FINDINGS_TYPE, {}).get("notes", ())
    page.body = part("warnings", page.warnings) + page.body
    return page


def _prose(text: str) -> Markup:
    return Markup(MarkdownIt().enable("table").render(text))


def _shown(data: dict[str, Any]) -> Markup:
    """A cell's output comes in several formats. This takes the richest."""
    if "text/html" in data:
        return from_notebook(data["text/html"])
    if "image/svg+xml" in data:
        return Markup(data["image/svg+xml"][data["image/svg+xml"].find("<svg") :])
    if kind := next((kind for kind in _PICTURES if kind in data), None):
        return part("picture", kind, data[kind])
    if "text/markdown" in data:
        return _prose(data["text/markdown"])
    return part("commands", data.get("text/plain", "").splitlines())
