"""`sim challenge`: does a character get through a challenge?"""

from sim.commands import EXECUTION, FIGHTS, GAME, OUTPUT, PRECISION, RELATIONSHIP, Command, Positional
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(chart=Deferred("sim.studies.challenge.charts:draw"))
COMMAND = Command(
    "do they get through?",
    (
        Positional("name", "NAME", "a challenge, or a comma list of social ones in a row", takes=("challenges",)),
        Positional("character", "CHARACTER", "knight@5, or a comma list (each build)", "?", takes=("characters",)),
        RELATIONSHIP,
        FIGHTS.described("really roll this many trials, in place of the exact figures"),
        PRECISION,
        *EXECUTION,
        *GAME,
        *OUTPUT,
    ),
    PRESENTATION,
)
