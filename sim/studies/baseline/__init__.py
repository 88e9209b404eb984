"""`sim baseline`: stores the game, to check later edits against."""

from sim.commands import AGENT, EXECUTION, FIGHTS, FORMAT, GAME, LEVELS, OUT, Command
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(
    chart=Deferred("sim.studies.baseline.charts:draw"),
    on_screen=(),
)
COMMAND = Command(
    "remember the game as it stands",
    (
        LEVELS,
        FIGHTS,
        *EXECUTION,
        AGENT,
        *GAME,
        FORMAT,
        OUT.described("where to store it (baseline.json, beside the game)"),
    ),
    PRESENTATION,
    saves_result=False,
    writes=("out", "baseline.json"),
)
