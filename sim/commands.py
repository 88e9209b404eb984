"""How a command declares its arguments, and the options that several commands share.

The `__init__.py` of each study's package holds a `COMMAND`. It imports nothing slow, so `sim --help` is quick.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from importlib import import_module

from sim.result import PLAIN, Presentation

# Every command, in the order that `sim --help` lists them.
NAMES = (
    *("init", "lint", "show", "odds", "table"),
    *("fight", "replay", "matrix", "parties", "skills", "weights", "builds", "guide"),
    *("compare", "baseline", "check", "sweep", "tune", "rulings"),
    *("challenge", "relationship", "adventure"),
    *("lab", "export", "report"),
)
_OUTSIDE_STUDIES = {"lab": "sim.laboratory.launch", "report": "sim.reporting.report"}


@dataclass(frozen=True)
class Positional:
    """A word that follows the command, such as the NAME of `sim show NAME`. `name` is the function's parameter.

    The one called "names" takes any number of words, which become the function's `*arguments`.
    """

    name: str
    metavar: str
    help: str
    nargs: str | None = None  # as in argparse
    is_formula: bool = False  # then "-1d6" is a value, and not an option
    takes: tuple[str, ...] = ()  # the sections whose ids it may be, which the lab suggests


@dataclass(frozen=True)
class CliOption:
    """`--name`, which sets the function's keyword of that name. Without a `metavar`, it is a switch."""

    name: str
    metavar: str | None
    help: str
    repeats: bool = False
    convert: Callable[[str], object] = str
    is_in_lab: bool = True  # False if it prints, saves, runs code or reaches another machine, or if the lab sets it

    def described(self, help: str) -> "CliOption":
        """The same option, with a command's own help."""
        return replace(self, help=help)


@dataclass(frozen=True)
class Command:
    question: str  # its line in `sim --help`
    arguments: tuple[Positional | CliOption, ...]
    presentation: Presentation = PLAIN
    saves_result: bool = True  # False if `--out` names something else, such as the patch that `tune` writes
    writes: tuple[str, str] | None = None  # the argument that names what it writes, and the name that the lab gives it
    lab_switches: tuple[str, ...] = ()  # the keywords that the lab always turns on
    judges: tuple[str, ...] = ()  # the groups in the lab's list that it gives verdicts on, such as "skills"


def module_of(name: str) -> str:
    """The module that holds a command's function."""
    return _OUTSIDE_STUDIES.get(name, f"sim.studies.{name}.study")


def declaration_of(name: str) -> Command:
    command: Command = import_module(module_of(name).rpartition(".")[0]).COMMAND
    return command


DISTANCE = CliOption("distance", "FEET", "between the two lines (30, or the encounter's)", convert=float)
SURPRISED = CliOption("surprised", "SIDE", "party, foes or none")
LEVELS = CliOption("levels", "1,5,10", "the levels to compare the builds at, or a range: 1..10")
FOES = CliOption("foes", "NAME,…", "whom to fight, alone and in groups (the builds, and fitting monsters)")
PARTY = CliOption("party", "N|NAME,…", "fight in a typical party of this size, or beside these allies (alone)")
AGAINST = CliOption("against", "VERSION", "the earlier version: a game's folder, a baseline file or a git revision")
TOLERANCE = CliOption("tolerance", "2%", "the change in a win rate that is too small to matter (2%)")
VARY = CliOption(
    "vary", "PATH[=VALUES]", "a value to vary, or a pattern with *, over 1..10, 10..50:5 or 1d6,1d8", repeats=True
)
RELATIONSHIP = CliOption("relationship", "cold", "the relationship at the start, from hateful to loyal")
WATCH = CliOption("watch", None, "run again at each save of the game, until Ctrl-C", is_in_lab=False)
FOR = CliOption("for", "k=0..3", "a name's values: 0..3, 5..30:5 or 1,3,5", repeats=True)
DIGITS = CliOption("digits", "N", "decimal places to show")

FIGHTS = CliOption("fights", "N", "how many fights to play; with --precision, the most")
PRECISION = CliOption("precision", "0.5%", "play until the win rate is known to within this much")
AGENT = CliOption(
    "agent",
    "NAME[,NAME]",
    "who plays both sides, or each: tactical, search[:ROLLOUTS], casual, random, or scripted (the default: "
    "a character's priority list if it has one, else tactical)",
)
SEED = CliOption("seed", "N", "the same seed gives the same dice (1)")
EXECUTION = (
    SEED,
    CliOption("workers", "N", "threads (all cores); they change only the speed", is_in_lab=False),
    CliOption(
        "cluster", "ADDRESS", "play on the Dask cluster with this scheduler; the result is the same", is_in_lab=False
    ),
)
RUN = (FIGHTS, PRECISION, *EXECUTION, AGENT)

GAME = (
    CliOption(
        "game", "PATH", "a game file, a workbook or a folder (./game.toml, else the starter game)", is_in_lab=False
    ),
    CliOption("set", "PATH=VALUE", "change one value, as in skills.push.stamina=6", repeats=True),
    CliOption("patch", "FILE", "a TOML file of values to change", repeats=True, is_in_lab=False),
)
FORMAT = CliOption("format", "FORMAT", "how to print the result (table)", is_in_lab=False)
TABLE = CliOption("table", "NAME", "give only this table, or all; CSV otherwise holds the first", is_in_lab=False)
OUT = CliOption("out", "FILE", "also save it: .csv, .json, .md, .txt, .xlsx, .html, .png or .svg", is_in_lab=False)
OUTPUT = (FORMAT, TABLE, OUT)

_SIDE = "a comma list such as knight@5,archer, or an encounter"


def sides(default: str | None = None, other_kinds: str = ", adventure or challenge") -> tuple[Positional, Positional]:
    """PARTY and FOES. `default` says what is played without them; if there is none, PARTY must be given."""
    sections = ("characters", "encounters", *(("adventures", "challenges") if other_kinds else ()))
    party = Positional("party", "PARTY", _SIDE + other_kinds, takes=sections)
    if default:
        party = replace(party, help=f"{party.help} ({default})", nargs="?")
    return party, Positional("foes", "FOES", "a comma list such as goblin:4", "?", takes=("characters",))
