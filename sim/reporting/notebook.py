"""The functions that a notebook calls, to get the report's settings and to show findings, charts and tables.

Opened by hand, a notebook uses ./game.toml or the starter game. Under `sim report` it uses that command's game.
"""

import os
import pickle
from base64 import b64encode
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from IPython.display import display
from markupsafe import Markup
from matplotlib.figure import Figure

from sim.game.game import Game
from sim.game.loading.loader import load, set_default_game
from sim.output import pages
from sim.output.text_tables import as_shown
from sim.reporting.problems import Fact, Problem
from sim.result import Result
from sim.studies.common.levels import planned_levels
from sim.studies.replay import player as replay_player

SETTINGS_VARIABLE = "SIM_REPORT_SETTINGS"
FINDINGS_TYPE = "application/vnd.balance-sim.findings+json"
WARNINGS_TYPE = "application/vnd.balance-sim.warnings+json"
LEAD_TYPE = "application/vnd.balance-sim.lead+html"
LEAVE_OUT_TYPE = "application/vnd.balance-sim.leave-out+json"
OVERVIEW_TYPE = "application/vnd.balance-sim.overview+json"
_LEAD_FINDINGS = 3


@dataclass
class ReportSettings:
    """What `sim report` was asked for."""

    game: Game
    levels: list[int]  # empty for a game with no builds
    command: str = "sim report"  # the command line that makes the report again
    options: dict[str, Any] = field(default_factory=dict)  # the keywords of `sim.fight`, such as fights and seed
    fights_given: bool = False  # whether the designer chose the number of fights
    untweaked: Game | None = None  # the game without the report's --set and --patch

    @property
    def given_options(self) -> dict[str, Any]:
        """`options`, but leaving the number of fights to the study, unless the designer gave one."""
        return self.options if self.fights_given else self.options | {"fights": None}


def settings() -> ReportSettings:
    if SETTINGS_VARIABLE not in os.environ:
        game = load()
        return ReportSettings(game, planned_levels(game))
    found: ReportSettings = pickle.loads(Path(os.environ[SETTINGS_VARIABLE]).read_bytes())  # `sim report` wrote it
    return found


def use_report_game() -> None:
    """Runs before each notebook of a report, so that `sim.load()` in it gives the report's game."""
    game = settings().game
    set_default_game(lambda: game)


def _show(html: Markup, lead: Markup | None = None, **more: Any) -> None:
    """Displays `html` in the notebook. `lead` is what the report's overview shows of it."""
    forms = {"text/html": str(pages.part("cell", html)), LEAD_TYPE: str(lead or ""), **more}
    display(forms, raw=True)  # type: ignore[no-untyped-call]


def warn(*results: Result) -> None:
    """Shows the warnings that came with these results, if any. `sim report` moves them to the top of the page."""
    if warnings := list(dict.fromkeys(each for result in results for each in result.meta.get("warnings", ()))):
        _show(pages.part("warnings", warnings), None, **{WARNINGS_TYPE: {"warnings": warnings}})


def findings(sentences: list[str], *results: Result, lead: list[str] | None = None, of_the_game: bool = True) -> None:
    """The page's findings, and under them the notes that came with its results.

    The overview shows the `lead`, or else the first three. `sim report` also prints them all, unless `of_the_game`
    is false, as it is for findings on a tweak.
    """
    warn(*results)
    notes = list(dict.fromkeys(note for result in results for note in result.meta["notes"]))
    _show(
        pages.part("findings", sentences) + pages.part("notes", notes),
        pages.part("findings", sentences[:_LEAD_FINDINGS] if lead is None else lead),
        **{FINDINGS_TYPE: {"findings": sentences, "notes": notes} if of_the_game else {}},
    )


def for_overview(*found: Iterable[Fact | Problem]) -> None:
    """Gives the report's overview some facts about the game, and problems that it may offer fixes for."""
    if SETTINGS_VARIABLE in os.environ:  # so that a notebook which is run by hand never stores a pickle
        content = b64encode(pickle.dumps([each for group in found for each in group])).decode()
        display({OVERVIEW_TYPE: {"pickle": content}}, raw=True)  # type: ignore[no-untyped-call]


def say(sentence: str, lead: bool = False) -> None:
    """Shows a paragraph. With `lead`, the report's overview shows it too."""
    html = pages.part("remark", sentence)
    _show(html, html if lead else None)


def leave_out() -> None:
    """Keeps the text just above this cell off the report's page, as when the game has nothing to show under it."""
    display({"text/plain": "This game has nothing to show here.", LEAVE_OUT_TYPE: {}}, raw=True)  # type: ignore[no-untyped-call]


def chart(subject: Result | Figure | None, lead: bool = False) -> None:
    """Shows a result's chart, or any matplotlib figure. With `lead`, the report's overview shows it too."""
    if (figure := subject.chart() if isinstance(subject, Result) else subject) is not None:
        html = pages.figure(figure)
        _show(html, html if lead else None)


def player(replay: Result, title: str | None = None) -> None:
    """Shows the map and the timeline of a result of `sim.replay`. With a `title`, the reader opens it on demand."""
    warn(replay)
    html = replay_player.as_html(replay)
    if title is not None:
        html += pages.part("commands", [replay.meta["reproduce"]])
        html = pages.part("folded", title, replay.meta["findings"][0], html)
    _show(html)


def _tables(result: Result, names: Iterable[str]) -> Markup:
    """A page has room for the tables that a terminal leaves out, so those are shown with all their rows."""
    found = [result.contents[name] for name in names if name in result]
    whole = [replace(each, shown_rows=each.shown_rows or each.rows) for each in found if each.rows]
    return Markup().join(pages.part("table", table) for each in whole for table in as_shown(each))


def tables(result: Result, *names: str) -> None:
    _show(_tables(result, names))


def folded(title: str, aside: str, result: Result, *names: str) -> None:
    """Tables that the reader opens on demand."""
    _show(pages.part("folded", title, aside, _tables(result, names)))


def commands(lines: list[str]) -> None:
    _show(pages.part("commands", lines))
