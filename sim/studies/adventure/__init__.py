"""`sim adventure`: does a party finish an adventure, and where does it fall?"""

from sim.commands import AGENT, EXECUTION, FIGHTS, GAME, OUTPUT, PRECISION, Command, Positional
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(
    chart=Deferred("sim.studies.adventure.charts:draw"),
    on_screen=("steps", "members"),
)
COMMAND = Command(
    "do they finish, and where do they fall?",
    (
        Positional("name", "NAME", "an adventure", takes=("adventures",)),
        Positional("party", "PARTY", "a comma list such as knight@2,archer (its own)", "?"),
        FIGHTS.described("how many trials to play (5,000); with --precision, the most"),
        PRECISION.described("play until the chance of finishing is known to within this much"),
        *EXECUTION,
        AGENT,
        *GAME,
        *OUTPUT,
    ),
    PRESENTATION,
)
