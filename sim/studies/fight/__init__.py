"""`sim fight`: who wins, how fast, and at what cost?"""

from sim import commands
from sim.commands import Command
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(chart=Deferred("sim.studies.fight.charts:draw"))
COMMAND = Command(
    "who wins, how fast, at what cost, with what?",
    (
        *commands.sides(other_kinds=""),
        commands.DISTANCE,
        commands.SURPRISED,
        *commands.RUN,
        *commands.GAME,
        *commands.OUTPUT,
        commands.WATCH,
    ),
    PRESENTATION,
)
