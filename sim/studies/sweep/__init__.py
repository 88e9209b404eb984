"""`sim sweep`: how do results move with one value or two?"""

from sim import commands
from sim.commands import Command
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(chart=Deferred("sim.studies.sweep.charts:draw"))
COMMAND = Command(
    "how does it move with this number?",
    (
        *commands.sides("the game's suite"),
        commands.VARY,
        commands.LEVELS,
        commands.DISTANCE,
        commands.SURPRISED,
        *commands.RUN,
        *commands.GAME,
        *commands.OUTPUT,
    ),
    PRESENTATION,
)
