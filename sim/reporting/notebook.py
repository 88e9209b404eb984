"""What a notebook calls: its game and options, and the pieces of a page.

Opened by hand, a notebook uses ./game.toml or the starter game. Under `sim report` it gets that command's.
"""

import os
import pickle
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from IPython.display import display
from markupsafe import Markup
from matplotlib.figure import Figure

from sim.game.game import Game
from sim.game.loading.loader import load, make_usual
from sim.output import pages
from sim.output.text_tables import grid_of
from sim.result import Result
from sim.studies.common.levels import planned_levels

BRIEF_VARIABLE = "SIM_REPORT_BRIEF"
FINDINGS_TYPE = "application/vnd.balance-sim.findings+json"
LEAD_TYPE = "application/vnd.balance-sim.lead+html"
_LEADING = 3  # findings


@dataclass
class Brief:
    game: Game
    levels: list[int]
    command: str = "sim report"
    options: dict[str, Any] = field(default_factory=dict)  # for every study that plays fights
    fights_given: bool = False
    untweaked: Game | None = None  # the game without the report's --set and --patch

    @property
    def own_pace(self) -> dict[str, Any]:
        """The options for a study that knows best how many fights it needs, unless the designer has said."""
        return self.options if self.fights_given else self.options | {"fights": None}

    @property
    def counted(self) -> dict[str, Any]:
        """The same, for a study that takes no precision."""
        return {name: value for name, value in self.own_pace.items() if name != "precision"}


def read_brief() -> Brief:
    if BRIEF_VARIABLE not in os.environ:
        game = load()
        return Brief(game, planned_levels(game))
    brief: Brief = pickle.loads(Path(os.environ[BRIEF_VARIABLE]).read_bytes())  # written by `sim report` just now
    return brief


def adopt_brief() -> None:
    """Run before a report's notebook, so that `sim.load()` in it is the report's game."""
    game = read_brief().game
    make_usual(lambda: game)


def _show(html: Markup, lead: Markup | None = None, **more: Any) -> None:
    """`lead` is for the report's overview."""
    forms = {"text/html": str(pages.part("cell", html)), LEAD_TYPE: str(lead or ""), **more}
    display(forms, raw=True)  # type: ignore[no-untyped-call]


def findings(sentences: list[str], *results: Result, lead: list[str] | None = None, of_the_game: bool = True) -> None:
    """The page's findings, and under them the notes that came with its results.

    The overview shows the `lead`, or else the first three. Those of the game are printed too.
    """
    notes = list(dict.fromkeys(note for result in results for note in result.meta["notes"]))
    _show(
        pages.part("findings", sentences) + pages.part("notes", notes),
        pages.part("findings", sentences[:_LEADING] if lead is None else lead),
        **{FINDINGS_TYPE: {"findings": sentences, "notes": notes} if of_the_game else {}},
    )


def say(sentence: str, lead: bool = False) -> None:
    html = pages.part("remark", sentence)
    _show(html, html * lead)


def chart(figure: Figure | None, lead: bool = False) -> None:
    if figure is not None:
        html = pages.figure(figure)
        _show(html, html * lead)


def player(replay: Result) -> None:
    _show(pages.players(replay))


def _tables(result: Result, names: Iterable[str]) -> Markup:
    """A table that a terminal has no room for is shown whole."""
    found = [result.contents[name] for name in names if name in result]
    return Markup().join(
        pages.part("grid", grid_of(replace(each, shown_rows=each.shown_rows or each.rows)))
        for each in found
        if each.rows
    )


def tables(result: Result, *names: str) -> None:
    _show(_tables(result, names))


def folded(title: str, aside: str, result: Result, *names: str) -> None:
    """Tables that the reader opens on demand."""
    _show(pages.part("folded", title, aside, _tables(result, names)))


def commands(lines: list[str]) -> None:
    _show(pages.part("commands", lines))
