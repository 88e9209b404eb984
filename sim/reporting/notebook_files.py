"""Finds and reads the notebooks of a report."""

import ast
import re
import warnings
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import nbformat

from sim.common.files import NOTEBOOKS
from sim.errors import InputError
from sim.game.loading.loader import Location

OVERVIEW = "index.html"
HOW_TO_UPDATE = (
    "To update a notebook that an earlier version copied for you, move it out of its folder and run "
    "'sim lab --notebooks', which makes a fresh copy. Then bring over any cells that you wrote."
)


@dataclass(frozen=True)
class Notebook:
    file: Path
    content: Any

    @property
    def page(self) -> str:
        """Its page's file name. A leading number only sets the order, so 2_skills.ipynb gives skills.html."""
        return re.sub(r"^\d+[_ -]+(?=.)", "", self.file.stem) + ".html"

    @property
    def title(self) -> str:
        return str(self.content.metadata.get("title") or self.page.removesuffix(".html").replace("_", " "))


def notebooks_for(own: Location | None) -> list[Notebook]:
    """The shipped notebooks, and then the designer's. One with the file name of a shipped one replaces it."""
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
        if problem := _import_problem(notebook):
            raise InputError(f"{problem} {HOW_TO_UPDATE}")
        pages[page] = notebook
    return list(pages.values())


def import_problems(folder: Path) -> list[str]:
    """A sentence for each notebook in the folder that imports something which balance-sim does not have."""
    problems = []
    for file in sorted(folder.glob("[!.]*.ipynb")):
        with suppress(InputError):  # Jupyter itself explains a notebook that cannot be read
            problems.append(_import_problem(_read(file)))
    return [problem for problem in problems if problem]


def _import_problem(notebook: Notebook) -> str | None:
    for name in imports_from_sim(notebook):
        try:
            resolve_name(name)
        except (ImportError, AttributeError):
            return f"{notebook.file}: it imports {name}, which this version of balance-sim does not have."
    return None


def imports_from_sim(notebook: Notebook) -> Iterator[str]:
    """The full name of each thing that its `from sim… import` lines take, such as "sim.reporting.notebook"."""
    for cell in notebook.content.cells:
        with suppress(SyntaxError):  # as in a cell with a %magic
            for line in ast.parse(cell.source).body if cell.cell_type == "code" else ():
                if isinstance(line, ast.ImportFrom) and (line.module or "").partition(".")[0] == "sim":
                    yield from (f"{line.module}.{each.name}" for each in line.names if each.name != "*")


def _read(file: Path) -> Notebook:
    try:
        with warnings.catch_warnings(action="ignore"):
            return Notebook(file, nbformat.reads(file.read_text(encoding="utf-8-sig"), as_version=4))  # type: ignore[no-untyped-call]
    except (OSError, ValueError, AttributeError, nbformat.ValidationError):
        raise InputError(f"{file}: this cannot be read as a notebook. Save it again in Jupyter.") from None
