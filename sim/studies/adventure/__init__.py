"""`sim adventure`: does a party finish an adventure, and where does it fall?"""

from sim import commands
from sim.commands import Command, Positional
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(chart=Deferred("sim.studies.adventure.charts:draw"))
COMMAND = Command(
    "do they finish, and where do they fall?",
    (
        Positional("name", "NAME", "an adventure"),
        Positional("party", "PARTY", "a comma list such as knight@2,archer (its own)", "?"),
        commands.FIGHTS.described("how many trials to play (5,000); with --precision, the most"),
        commands.PRECISION.described("play until the chance of finishing is known to within this much"),
        *commands.EXECUTION,
        commands.AGENT,
        *commands.GAME,
        *commands.OUTPUT,
    ),
    PRESENTATION,
)
