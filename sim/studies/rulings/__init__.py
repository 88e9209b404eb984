"""`sim rulings`: which assumptions about the rules matter?"""

from sim import commands
from sim.commands import Command
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(chart=Deferred("sim.studies.rulings.charts:draw"))
COMMAND = Command(
    "which assumptions matter?",
    (
        *commands.sides("the game's suite"),
        commands.LEVELS,
        commands.DISTANCE,
        commands.SURPRISED,
        commands.FIGHTS,
        *commands.EXECUTION,
        commands.AGENT,
        *commands.GAME,
        *commands.OUTPUT,
    ),
    PRESENTATION,
)
