"""The commands and their options. Each option's name is that of the Python function's parameter."""

import re
from argparse import Action, ArgumentParser, RawDescriptionHelpFormatter
from typing import Any, NoReturn

from sim.errors import InputError, closest, suggest
from sim.version import __version__

FORMATS = ("table", "json", "csv", "md")
OPTIONS: dict[str, dict[str, Any]] = {
    "distance": {"type": float, "metavar": "FEET", "help": "between the two lines (30, or the encounter's)"},
    "surprised": {"metavar": "SIDE", "help": "party, foes or none"},
    "levels": {"metavar": "1,5,10", "help": "the levels to compare the builds at, or a range: 1..10"},
    "level": {"metavar": "N", "help": "the level to search at (the one the builds are written at)"},
    "foes": {"metavar": "NAME,…", "help": "whom to fight, alone and in groups (the builds, and fitting monsters)"},
    "cross-check": {"metavar": "AGENT", "help": "the second agent that verdicts are held against, or none (casual)"},
    "against": {
        "metavar": "VERSION",
        "help": "the earlier version: a game's folder, a baseline file or a git revision",
    },
    "tolerance": {"metavar": "2%", "help": "the change in a win rate that is too small to matter (2%)"},
    "vary": {
        "action": "append",
        "metavar": "PATH[=VALUES]",
        "help": "a value to vary, over 1..10, 10..50:5 or 1d6,1d8",
    },
    "win-rate": {"metavar": "70%", "help": "the party's win rate to aim at, or a range: 65%..80% (the targets)"},
    "write": {"action": "store_true", "default": None, "help": "edit the game's files, and write no patch"},
    "relationship": {"metavar": "cold", "help": "how it stands at first, from hateful to loyal"},
    "permanent": {"action": "store_true", "default": None, "help": "it never fades"},
    "notebooks": {"metavar": "PATH", "help": "also run your own notebooks: a file, or a folder of them"},
    "schema": {
        "action": "store_true",
        "default": None,
        "help": "only write the JSON Schema afresh, for the game in DIR",
    },
    "watch": {"action": "store_true", "default": None, "help": "run again at each save of the game, until Ctrl-C"},
    "effort": {"metavar": "N", "help": "how long to search, as a multiple of the usual (1)"},
    "fight": {"metavar": "N", "help": "the number of the fight in its batch (1)"},
    "for": {"action": "append", "dest": "for_", "metavar": "k=0..3", "help": "a name's values: 0..3, 5..30:5 or 1,3,5"},
    "samples": {"metavar": "N", "help": "really roll the dice this many times, and hold that against the exact odds"},
    "digits": {"metavar": "N", "help": "decimal places to show"},
    "fights": {"metavar": "N", "help": "how many fights to play; with --precision, the most"},
    "precision": {"metavar": "0.5%", "help": "play until the win rate is known to within this much"},
    "seed": {"metavar": "N", "help": "the same seed gives the same dice (1)"},
    "workers": {"metavar": "N", "help": "threads (all cores); they change only the speed"},
    "cluster": {"metavar": "ADDRESS", "help": "play on the Dask cluster with this scheduler; the result is the same"},
    "agent": {
        "metavar": "NAME[,NAME]",
        "help": "who plays both sides, or each: tactical, search[:ROLLOUTS], casual, random, or scripted (the default: "
        "a character's priority list if it has one, else tactical)",
    },
    "game": {"metavar": "PATH", "help": "a game file, a workbook or a folder (./game.toml, else the starter game)"},
    "set": {"action": "append", "metavar": "PATH=VALUE", "help": "change one value, as in skills.push.stamina=6"},
    "patch": {"action": "append", "metavar": "FILE", "help": "a TOML file of values to change"},
    "format": {"choices": FORMATS, "help": "how to print the result (table)"},
    "table": {"metavar": "NAME", "help": "give only this table; CSV otherwise holds the first"},
    "out": {"metavar": "FILE", "help": "also save it: .csv, .json, .md, .txt, .xlsx, .html, .png or .svg"},
}
_OWN_HELP: dict[tuple[str, str], dict[str, Any]] = {
    ("skills", "fights"): {"help": "how many fights for each skill on each build; with --precision, the most"},
    ("skills", "precision"): {"help": "play until each skill's worth is known to about this much"},
    ("weights", "fights"): {"help": "how many fights for each change (3,000); with --precision, the most"},
    ("weights", "precision"): {"help": "play until each change's worth is known to about this much"},
    ("baseline", "out"): {"help": "where to store it (baseline.json, beside the game)"},
    ("check", "against"): {"metavar": "FILE", "help": "the baseline (baseline.json, beside the game)"},
    ("check", "fights"): {"help": "play just this many fights of each scenario (as many as it takes to tell)"},
    ("check", "format"): {"choices": (*FORMATS, "junit")},
    ("check", "out"): {"help": "also save it: .md, .xml for JUnit, .json, .csv, .txt, .xlsx or .html"},
    ("compare", "precision"): {"help": "play until each change in win rate is known to within this much (1%)"},
    ("replay", "against"): {"help": "replay it in this version: a game's folder, a baseline file or a git revision"},
    ("tune", "fights"): {"help": "how many fresh fights confirm the result (10,000)"},
    ("tune", "out"): {"help": "the patch to write, as .toml or .patch (tuned.patch)"},
    ("challenge", "fights"): {"help": "really roll this many trials, in place of the exact figures"},
    ("adventure", "fights"): {"help": "how many trials to play (5,000); with --precision, the most"},
    ("adventure", "precision"): {"help": "play until the chance of finishing is known to within this much"},
    ("builds", "fights"): {"help": "how many fresh fights confirm each duel (2,000)"},
    ("builds", "out"): {"help": f"{OPTIONS['out']['help']}; or the builds alone, as .toml"},
}
_GAME, _OUTPUT = ("game", "set", "patch"), ("format", "table", "out")
_BATCH = ("fights", "precision", "seed", "workers", "cluster", "agent")
_SCENARIO = ("levels", "distance", "surprised")
_FIXED = ("fights", "seed", "workers", "cluster", "agent")
_SECOND = {"challenge": "character", "adventure": "party"}  # a name that may come after the options
_COMMANDS = {
    "init": ("give me a game to edit", ("schema", "format")),
    "lint": ("is the game valid, and are its builds in order?", (*_GAME, *_OUTPUT, "watch")),
    "show": ("what does this character come to?", (*_GAME, *_OUTPUT)),
    "odds": ("what are the chances?", ("for", "samples", "digits", "seed", "workers", "cluster", *_GAME, *_OUTPUT)),
    "table": (
        "the rulebook's tables, from this game",
        ("for", "digits", "seed", "workers", "cluster", *_GAME, *_OUTPUT),
    ),
    "fight": (
        "who wins, how fast, at what cost, with what?",
        ("distance", "surprised", *_BATCH, *_GAME, *_OUTPUT, "watch"),
    ),
    "replay": (
        "what happened in that fight?",
        ("fight", "against", "distance", "surprised", "seed", "agent", *_GAME, *_OUTPUT),
    ),
    "matrix": ("which builds are too strong, and what beats what?", ("levels", "distance", *_BATCH, *_GAME, *_OUTPUT)),
    "skills": ("what is each skill worth?", ("levels", "foes", "distance", "cross-check", *_BATCH, *_GAME, *_OUTPUT)),
    "weights": ("what is one more point of a stat worth?", ("foes", "distance", *_BATCH, *_GAME, *_OUTPUT)),
    "builds": (
        "what is the strongest legal build?",
        ("level", "effort", "distance", "fights", "seed", "workers", "cluster", *_GAME, *_OUTPUT),
    ),
    "compare": ("what does my tweak change?", ("against", "tolerance", *_SCENARIO, *_BATCH, *_GAME, *_OUTPUT, "watch")),
    "baseline": ("remember the game as it stands", ("levels", *_FIXED, *_GAME, "format", "out")),
    "check": (
        "did I break anything?",
        ("against", "tolerance", "fights", "seed", "workers", "cluster", *_GAME, *_OUTPUT),
    ),
    "sweep": ("how does it move with this number?", ("vary", *_SCENARIO, *_BATCH, *_GAME, *_OUTPUT)),
    "tune": (
        "which value makes it fair?",
        ("vary", "win-rate", "tolerance", "write", "distance", "surprised", *_FIXED, *_GAME, *_OUTPUT),
    ),
    "rulings": ("which assumptions matter?", (*_SCENARIO, *_FIXED, *_GAME, *_OUTPUT)),
    "challenge": (
        "do they get through?",
        ("relationship", "fights", "precision", "seed", "workers", "cluster", *_GAME, *_OUTPUT),
    ),
    "relationship": ("where do these deeds leave us?", ("relationship", "permanent", *_GAME, *_OUTPUT)),
    "adventure": ("do they finish, and where do they fall?", (*_BATCH, *_GAME, *_OUTPUT)),
    "lab": ("let me move sliders, and see the win rate follow", _GAME),
    "export": ("let me edit it in a spreadsheet", (*_GAME, "format")),
    "report": ("all of it, as pages to read and share", ("levels", "notebooks", *_BATCH, *_GAME, "format")),
}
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
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", title="commands")
    for name, (question, options) in _COMMANDS.items():
        command = commands.add_parser(name, help=question, description=question.capitalize(), allow_abbrev=False)
        _add_subjects(name, command)
        for option in options:
            settings = OPTIONS[option] | _OWN_HELP.get((name, option), {})
            command.add_argument(f"--{option}", **settings | {"help": settings["help"].replace("%", "%%")})
        if name == "report":
            command.add_argument("--out", metavar="DIR", help="the folder for the pages (reports)")
    return parser


def _add_subjects(name: str, command: ArgumentParser) -> None:
    if name == "init":
        command.add_argument("folder", metavar="DIR", help="where to put a copy of the starter game")
    elif name == "export":
        command.add_argument("file", metavar="FILE.xlsx", help="the workbook to write")
    elif name == "show":
        command.add_argument(
            "name", metavar="NAME", help="knight or knight@5; a skill, weapon or other entry; or rules"
        )
    elif name == "odds":
        command.add_argument(
            "names", metavar="EXPR", nargs="+", help='dice in quotes, such as "3d6 adv 2" or "d20 >= dc"'
        )
    elif name == "table":
        tables = "checks, clashes, advantage, damage, push, throw, initiative, levels, skill_checks"
        command.add_argument("names", metavar="NAME", nargs="*", help=f"{tables}, a check, or the game's own (all)")
    elif name == "skills":
        command.add_argument("names", metavar="NAME", nargs="*", help="skills, feats, builds, or some of each (all)")
    elif name == "weights":
        command.add_argument("name", metavar="NAME", help="a character, such as knight or knight@5")
    elif name == "challenge":
        command.add_argument("name", metavar="NAME", help="a challenge, or a comma list of social ones in a row")
        command.add_argument("character", metavar="CHARACTER", nargs="?", help="knight@5, or a comma list (each build)")
    elif name == "relationship":
        events = "deeds and days in order: help, ally:help, help:3 for so many steps, contact, 7d"
        command.add_argument("names", metavar="EVENT", nargs="*", help=events)
    elif name == "adventure":
        command.add_argument("name", metavar="NAME", help="an adventure")
        command.add_argument("party", metavar="PARTY", nargs="?", help="a comma list such as knight@2,archer (its own)")
    elif name == "matrix":
        command.add_argument("names", metavar="NAME", nargs="*", help="the builds (every character but the npcs)")
    elif name == "builds":
        command.add_argument("names", metavar="NAME", nargs="*", help="the builds to start from (all but the npcs)")
    elif name in ("fight", "replay", "compare", "sweep", "tune", "rulings"):
        usual = {"fight": "", "replay": "", "tune": " (the targets)"}.get(name, " (the game's suite)")
        others = ", adventure or challenge" * (name != "fight")
        text = f"a comma list such as knight@5,archer, or an encounter{others}{usual}"
        command.add_argument("party", metavar="PARTY", nargs="?" if usual else None, help=text)
        command.add_argument("foes", metavar="FOES", nargs="?", help="a comma list such as goblin:4")


def parse_arguments(parser: ArgumentParser, words: list[str]) -> dict[str, Any]:
    """The options that were given, by name."""
    # An expression that starts with a minus is no option.
    words = [f" {word}" if words[0] == "odds" and re.match(r"-[\d({]|-d[\d%(f]", word) else word for word in words]
    given, stray = parser.parse_known_args(words)
    options = {name: value for name, value in vars(given).items() if value is not None}
    if unknown := [word for word in stray if word.startswith("-")]:
        known = [f"--{name}" for name in _COMMANDS[given.command][1]] if given.command else ()
        near = closest(unknown[0].partition("=")[0], known)
        fix = f"Did you mean {near}?" if near else f"See 'sim {given.command or 'COMMAND'} --help'."
        raise InputError(f"there is no option {unknown[0]} here. {fix}")
    if "=" in stray or "=" in options.values():
        raise InputError("write --set PATH=VALUE with no spaces around the =.")
    if options.get("foes") in ("v", "vs", "vs.", "versus") and stray:
        raise InputError(f"leave out '{options['foes']}': name the party, then the foes.")
    if "names" in options:
        options["names"] += stray
    elif len(stray) == 1 and given.command in _SECOND and _SECOND[given.command] not in options:
        options[_SECOND[given.command]] = stray[0]
    elif 1 <= len(stray) <= 2 and "party" in vars(given) and "party" not in options:
        options |= dict(zip(("party", "foes"), stray, strict=False))
    elif len(stray) == 1 and "party" in options and "foes" not in options:
        options["foes"] = stray[0]
    elif stray:
        raise InputError(f"'{stray[0]}' is one word too many. Join the names of a side with commas, and no spaces.")
    return options
