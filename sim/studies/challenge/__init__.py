"""`sim challenge`: does a character get through a challenge?"""

from sim import commands
from sim.commands import Command, Positional
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(chart=Deferred("sim.studies.challenge.charts:draw"))
COMMAND = Command(
    "do they get through?",
    (
        Positional("name", "NAME", "a challenge, or a comma list of social ones in a row"),
        Positional("character", "CHARACTER", "knight@5, or a comma list (each build)", "?"),
        commands.RELATIONSHIP,
        commands.FIGHTS.described("really roll this many trials, in place of the exact figures"),
        commands.PRECISION,
        *commands.EXECUTION,
        *commands.GAME,
        *commands.OUTPUT,
    ),
    PRESENTATION,
)
