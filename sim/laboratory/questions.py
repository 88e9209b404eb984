"""Runs any command for the lab, in the background. Its form is made from the command's own declaration."""

import keyword
import threading
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from sim import commands
from sim.arguments import call, make_parser, parse_arguments
from sim.commands import CliOption, Command, Positional, declaration_of
from sim.common.threads import Threads
from sim.errors import InputError
from sim.execution.monitoring import Monitor
from sim.game.editing.toml_text import as_toml
from sim.game.game import Game
from sim.game.loading.loader import load
from sim.game.loading.overrides import parse_setting
from sim.laboratory.background import attempt
from sim.output.formats import as_file, endings_for
from sim.output.pages import embedded_page
from sim.result import Result, Verdict
from sim.studies.common.metadata import command_line

_MOST_KEPT, _MOST_AT_ONCE = 30, 4
_drawing = threading.Lock()  # matplotlib's settings are shared by all threads


def _askable() -> dict[str, Command]:
    found = {name: declaration_of(name) for name in commands.NAMES if name != "lab"}
    return {name: command for name, command in found.items() if commands.GAME[0] in command.arguments}


def forms() -> list[dict[str, Any]]:
    return [
        {
            "name": name,
            "question": command.question[0].upper() + command.question[1:],
            "judges": command.judges,
            "fields": [
                _field(each, command) for each in command.arguments if isinstance(each, Positional) or each.is_in_lab
            ],
        }
        for name, command in _askable().items()
    ]


def _field(argument: Positional | CliOption, command: Command) -> dict[str, Any]:
    view: dict[str, Any] = {"help": argument.help, "example": argument.metavar}
    if isinstance(argument, CliOption):
        return view | {
            "option": f"--{argument.name}",
            "label": argument.name.replace("-", " "),
            "many": argument.repeats,
        }
    usual = command.writes[1] if command.writes and command.writes[0] == argument.name else ""
    view |= {"label": argument.metavar.lower(), "many": argument.nargs in ("*", "+"), "takes": argument.takes}
    return view | {"required": argument.nargs in (None, "+"), "usual": usual, "example": ""}


@dataclass
class Answer:
    number: int
    command: str
    line: str  # that repeats it
    digests: tuple[str, str]  # of the game without the edits and with them, when it was asked
    monitor: Monitor = field(default_factory=Monitor)
    result: Result | None = None
    page: str = ""
    problem: str = ""

    @property
    def is_running(self) -> bool:
        return not (self.result or self.problem)

    @property
    def pages(self) -> list[Path]:
        """Those that a report wrote."""
        return (
            [Path(row["file"]) for row in self.result.rows("pages")] if self.result and "pages" in self.result else []
        )

    def as_file(self, ending: str) -> bytes:
        if self.result is None or ending not in endings_for(self.result.presentation):
            raise InputError(f"This answer cannot be saved as {ending}.")
        with _drawing:
            return as_file(self.result, f"{self.command}{ending}")

    def view(self, digests: tuple[str, str] | None) -> dict[str, Any]:
        meta = self.result.meta if self.result else {}
        return {
            "number": self.number,
            "command": self.command,
            "title": meta.get("title", f"sim {self.command}"),
            "line": meta.get("reproduce") or self.line,
            "is_running": self.is_running,
            "is_stale": digests != self.digests,
            "progress": self.monitor.progress,
            "share": self.monitor.share,
            "problem": self.problem,
            "values": [f"{path} = {as_toml(value)}" for path, value in meta.get("values", {}).items()],
            "endings": endings_for(self.result.presentation) if self.result else [],
            "pages": [each.name for each in self.pages],
        }


class Questions:
    def __init__(self, note_verdicts: Callable[[Sequence[Verdict], str, str], None]) -> None:
        self._note_verdicts, self._numbers = note_verdicts, count(1)
        self.answers: dict[int, Answer] = {}

    def ask(self, words: list[str], base: Game, edited: Game, with_edits: bool, place: Callable[[str], Path]) -> Answer:
        """`words` are as on the command line. `place` gives the path of a file that the command may write."""
        if sum(each.is_running for each in self.answers.values()) >= _MOST_AT_ONCE:
            raise InputError(f"{_MOST_AT_ONCE} questions are being worked on. Wait for one, or cancel it.")
        name, options = _read(words)
        if with_edits and edited.settings:
            pending = [f"{path}={as_toml(value)}" for path, value in edited.settings.items()]
            options["set"] = pending + options.get("set", [])
        options |= dict.fromkeys(declaration_of(name).lab_switches, True)
        if writes := declaration_of(name).writes:
            options[writes[0]] = place(options.get(writes[0], writes[1]))
        line = command_line(edited, words) if with_edits else command_line(None, words)
        asked = edited if with_edits else load(base, dict(map(parse_setting, options.get("set", ()))))
        answer = Answer(next(self._numbers), name, line, (base.digest, asked.digest))
        for old in [each for each in self.answers.values() if not each.is_running][: 1 - _MOST_KEPT]:
            del self.answers[old.number]
        self.answers[answer.number] = answer
        Threads(1).submit(partial(self._answer, answer, options | {"game": base}))
        return answer

    def _answer(self, answer: Answer, options: dict[str, Any]) -> None:
        def work() -> Result:
            result = call(answer.command, options)
            with _drawing:
                answer.page = embedded_page(result)
            if verdicts := result.presentation.verdicts:
                self._note_verdicts(verdicts(result), result.meta["digest"], answer.command)
            return result

        if isinstance(found := attempt(answer.monitor, work), str):
            answer.problem = found
        else:
            answer.result = found

    def cancel_all(self) -> None:
        for answer in self.answers.values():
            answer.monitor.is_cancelled = True


def _read(words: list[str]) -> tuple[str, dict[str, Any]]:
    """The command and its options. Any --game is left out, since the lab asks only about the game that is open."""
    if not words or words[0] not in _askable() or {"-h", "--help"} & {*words}:
        raise InputError("Choose a question from the list.")
    options = parse_arguments(make_parser(), words)
    name, _ = options.pop("command"), options.pop("game", None)
    for each in declaration_of(name).arguments:
        key = each.name.replace("-", "_") + "_" * keyword.iskeyword(each.name)
        if isinstance(each, CliOption) and not each.is_in_lab and key in options:
            raise InputError(f"--{each.name} works only in a terminal. Leave it out here.")
    return name, options
