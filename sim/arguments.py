"""Reads a command's words, from the `COMMAND` that each study declares (see `sim/commands.py`), and calls it."""

import keyword
import re
from argparse import Action, ArgumentParser, RawDescriptionHelpFormatter
from importlib import import_module
from inspect import signature
from typing import Any, NoReturn

from sim import commands
from sim.commands import CliOption, Command, Positional
from sim.errors import InputError, closest, suggest
from sim.result import Result
from sim.version import __version__

_FORMATS = ("table", "json", "csv", "md")
_EXAMPLES = """examples:
  sim odds "3d6 adv 2" 4d6kh3
  sim table checks --format md
  sim compare --set constants.regain_percent=40
  sim tune wyrm --win-rate 70%
  sim fight knight berserker
  sim fight knight@5,archer@5 goblin:4 --set skills.push.stamina=10
  sim replay ambush --fight 7
  sim matrix --levels 1..5
  sim builds --level 5

'sim COMMAND --help' lists a command's options."""


class _Parser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise InputError(f"{message}. See '{self.prog} --help'.")

    def _check_value(self, action: Action, value: Any) -> None:
        if action.choices is not None and value not in action.choices:
            raise InputError(f"there is no {action.dest} '{value}'. {suggest(value, action.choices)}")


def make_parser() -> ArgumentParser:
    parser = _Parser(
        prog="sim",
        description="A Monte Carlo balance workbench for a tabletop RPG.",
        epilog=_EXAMPLES,
        formatter_class=RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("--version", action="version", version=f"balance-sim {__version__}")
    subparsers = parser.add_subparsers(dest="command", metavar="COMMAND", title="commands")
    for name in commands.NAMES:
        command = commands.declaration_of(name)
        own = subparsers.add_parser(
            name, help=command.question, description=command.question.capitalize(), allow_abbrev=False
        )
        for argument in command.arguments:
            if isinstance(argument, Positional):
                own.add_argument(argument.name, metavar=argument.metavar, nargs=argument.nargs, help=argument.help)
            else:
                own.add_argument(f"--{argument.name}", **_settings(argument, command))
    return parser


def _settings(option: CliOption, command: Command) -> dict[str, Any]:
    """The keywords of argparse's `add_argument`."""
    settings: dict[str, Any] = {"help": option.help.replace("%", "%%"), "default": None}
    if keyword.iskeyword(option.name):
        settings["dest"] = f"{option.name}_"
    if option is commands.FORMAT:
        return settings | {"choices": [*_FORMATS, *(each.name for each in command.presentation.formats if each.name)]}
    if option.metavar is None:
        return settings | {"action": "store_true"}
    return settings | {
        "metavar": option.metavar,
        "type": option.convert,
        "action": "append" if option.repeats else None,
    }


def parse_arguments(parser: ArgumentParser, words: list[str]) -> dict[str, Any]:
    """The options that were given, by the names of the function's parameters."""
    arguments = commands.declaration_of(words[0]).arguments if words and words[0] in commands.NAMES else ()
    positionals = [each for each in arguments if isinstance(each, Positional)]
    if any(each.is_formula for each in positionals):  # a leading space stops argparse from taking -1d6 for an option
        words = [f" {word}" if re.match(r"-[\d({]|-d[\d%(f]", word) else word for word in words]
    given, stray = parser.parse_known_args(words)
    options = {name: value for name, value in vars(given).items() if value is not None}
    if unknown := [word for word in stray if word.startswith("-")]:
        known = [f"--{each.name}" for each in arguments if isinstance(each, CliOption)]
        near = closest(unknown[0].partition("=")[0], known)
        fix = f"Did you mean {near}?" if near else f"See 'sim {given.command or 'COMMAND'} --help'."
        raise InputError(f"there is no option {unknown[0]} here. {fix}")
    if "=" in stray or "=" in options.values():
        raise InputError("write --set PATH=VALUE with no spaces around the =.")
    if options.get("foes") in ("v", "vs", "vs.", "versus") and stray:
        raise InputError(f"leave out '{options['foes']}': name the party, then the foes.")
    # argparse leaves over the words that come after an option, as mage in `sim fight knight --seed 2 mage`.
    if "names" in options:
        return options | {"names": options["names"] + stray}
    unfilled = [each.name for each in positionals if each.name not in options]
    if len(stray) > len(unfilled):
        raise InputError(f"'{stray[0]}' is one word too many. Join the names of a side with commas, and no spaces.")
    return options | dict(zip(unfilled, stray, strict=False))


def call(command: str, options: dict[str, Any]) -> Result:
    """Calls the command's function with the options that `parse_arguments` gave, less those for printing."""
    from sim.game.loading.overrides import parse_setting

    options = options | ({"set": dict(map(parse_setting, options["set"]))} if "set" in options else {})
    function = getattr(import_module("sim"), command)
    leading = [options.pop("game", None)] if next(iter(signature(function).parameters)) == "game" else []
    leading += options.pop("names", ())
    result: Result = function(*leading, **options)
    return result
