"""`sim report`: runs the notebooks, and renders them as pages without their code."""

from sim import commands
from sim.commands import CliOption, Command

COMMAND = Command(
    "all of it, as pages to read and share",
    (
        commands.LEVELS,
        CliOption("notebooks", "PATH", "also run your own notebooks: a file, or a folder of them"),
        *commands.RUN,
        *commands.GAME,
        commands.FORMAT,
        CliOption("out", "DIR", "the folder for the pages (reports)"),
    ),
    saves_result=False,
)
