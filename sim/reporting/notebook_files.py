"""Finds and reads the notebooks of a report."""

import re
import warnings
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import nbformat

from sim.common.files import NOTEBOOKS
from sim.errors import InputError
from sim.game.loading.loader import Location

OVERVIEW = "index.html"


@dataclass(frozen=True)
class Notebook:
    file: Path
    content: Any

    @property
    def page(self) -> str:
        """The number that starts a notebook's name only sets its place."""
        return re.sub(r"^\d+[_ -]+(?=.)", "", self.file.stem) + ".html"

    @property
    def title(self) -> str:
        return str(self.content.metadata.get("title") or self.page.removesuffix(".html").replace("_", " "))


def notebooks_for(own: Location | None) -> list[Notebook]:
    """The shipped ones, and then the designer's. One named like a shipped one takes its place."""
    files = {file.name: file for file in sorted(NOTEBOOKS.glob("*.ipynb"))}
    if own is not None:
        place = Path(own).expanduser()
        inside = place.iterdir() if place.is_dir() else ()  # glob would take an unreadable folder for an empty one
        found = [place] if place.is_file() else sorted(file for file in inside if file.match("[!.]*.ipynb"))
        if not found:
            raise InputError(f"--notebooks {own}: there is no notebook there. Name a .ipynb file, or its folder.")
        files |= {file.name: file for file in found}
    pages: dict[str, Notebook] = {}
    for notebook in (each for each in map(_read, files.values()) if each.content.metadata.get("report", True)):
        if (page := notebook.page.casefold()) in (OVERVIEW, *pages):
            other = pages[page].file.name if page in pages else "the overview"
            raise InputError(f"{notebook.file}: its page, {notebook.page}, is that of {other}. Rename the notebook.")
        pages[page] = notebook
    return list(pages.values())


def _read(file: Path) -> Notebook:
    try:
        with warnings.catch_warnings(action="ignore"):
            return Notebook(file, nbformat.reads(file.read_text(encoding="utf-8-sig"), as_version=4))  # type: ignore[no-untyped-call]
    except (OSError, ValueError, AttributeError, nbformat.ValidationError):
        raise InputError(f"{file}: this cannot be read as a notebook. Open it in 'sim lab', and save it.") from None
