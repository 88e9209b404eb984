"""`sim report`: runs the notebooks, and renders them as pages without their code."""

from sim.commands import FORMAT, GAME, LEVELS, RUN, CliOption, Command
from sim.result import Presentation

PRESENTATION = Presentation(on_screen=("pages", "problems"))
COMMAND = Command(
    "all of it, as pages to read and share",
    (
        LEVELS,
        CliOption("notebooks", "PATH", "also run your own notebooks: a file, or a folder of them", is_in_lab=False),
        *RUN,
        *GAME,
        FORMAT,
        CliOption("out", "DIR", "the folder for the pages (reports)", is_in_lab=False),
    ),
    PRESENTATION,
    saves_result=False,
    writes=("out", "reports"),
)
