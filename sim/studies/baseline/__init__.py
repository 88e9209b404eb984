"""`sim baseline`: stores the game, to check later edits against."""

from sim import commands
from sim.commands import Command
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(chart=Deferred("sim.studies.baseline.charts:draw"))
COMMAND = Command(
    "remember the game as it stands",
    (
        commands.LEVELS,
        commands.FIGHTS,
        *commands.EXECUTION,
        commands.AGENT,
        *commands.GAME,
        commands.FORMAT,
        commands.OUT.described("where to store it (baseline.json, beside the game)"),
    ),
    PRESENTATION,
    saves_result=False,
)
