"""`sim tune`: which values meet a goal?"""

from sim import commands
from sim.commands import CliOption, Command
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(
    chart=Deferred("sim.studies.tune.charts:draw"),
    on_screen=("values", "confirmed"),
)
COMMAND = Command(
    "which value makes it fair?",
    (
        *commands.sides("the targets", ", adventure or challenge; or one build, to even out its duels"),
        commands.VARY,
        CliOption("win-rate", "70%", "the party's win rate to aim at, or a range: 65%..80% (the targets)"),
        CliOption("target", "NAME", "a target to aim at, leaving out the others (all)", repeats=True),
        commands.TOLERANCE,
        CliOption("write", None, "edit the game's files, and write no patch", is_in_lab=False),
        CliOption("no-patch", None, "only say what it found, and write nothing", is_in_lab=False),
        CliOption("partial", None, "write the nearest setting, even if it misses a goal"),
        commands.DISTANCE,
        commands.SURPRISED,
        commands.FIGHTS.described("how many fresh fights confirm the result (10,000)"),
        *commands.EXECUTION,
        commands.AGENT,
        *commands.GAME,
        commands.FORMAT,
        commands.TABLE,
        commands.OUT.described(
            "the patch to write, as .toml or .patch (tuned.patch); or the result, as .html and so on"
        ),
    ),
    PRESENTATION,
    saves_result=False,
    lab_switches=("no_patch",),
)
