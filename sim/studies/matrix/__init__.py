"""`sim matrix`: which builds are too strong, and what beats what?"""

from sim import commands
from sim.commands import Command, Positional
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(chart=Deferred("sim.studies.matrix.charts:draw"))
COMMAND = Command(
    "which builds are too strong, and what beats what?",
    (
        Positional("names", "NAME", "the builds (every character but the npcs)", "*"),
        commands.LEVELS,
        commands.DISTANCE,
        *commands.RUN,
        *commands.GAME,
        *commands.OUTPUT,
    ),
    PRESENTATION,
)
