"""`sim report`: runs the notebooks, and renders them as pages without their code."""

from sim.commands import FORMAT, GAME, LEVELS, RUN, CliOption, Command

COMMAND = Command(
    "all of it, as pages to read and share",
    (
        LEVELS,
        CliOption("notebooks", "PATH", "also run your own notebooks: a file, or a folder of them"),
        *RUN,
        *GAME,
        FORMAT,
        CliOption("out", "DIR", "the folder for the pages (reports)"),
    ),
    saves_result=False,
)
