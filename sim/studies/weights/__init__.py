"""`sim weights`: what is a point of a stat, or another piece of gear, worth?"""

from sim.commands import AGENT, DISTANCE, EXECUTION, FIGHTS, FOES, GAME, OUTPUT, PARTY, PRECISION, Command, Positional
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(
    chart=Deferred("sim.studies.weights.charts:draw"),
    verdicts=Deferred("sim.studies.weights.verdicts:verdicts"),
    on_screen=("weights",),
)
COMMAND = Command(
    "what is one more point of a stat worth?",
    (
        Positional("name", "NAME", "a character, such as knight or knight@5", takes=("characters",)),
        PARTY,
        FOES,
        DISTANCE,
        FIGHTS.described("how many fights for each change (3,000); with --precision, the most"),
        PRECISION.described("play until each change's worth is known to about this much"),
        *EXECUTION,
        AGENT,
        *GAME,
        *OUTPUT,
    ),
    PRESENTATION,
    judges=("weapons", "armor"),
)
