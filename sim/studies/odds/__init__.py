"""`sim odds`: what are the chances of a roll?"""

from sim.commands import DIGITS, EXECUTION, FOR, GAME, OUTPUT, CliOption, Command, Positional
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(chart=Deferred("sim.studies.odds.charts:draw"))
COMMAND = Command(
    "what are the chances?",
    (
        Positional("names", "EXPR", 'dice in quotes, such as "3d6 adv 2" or "d20 >= dc"', "+", is_formula=True),
        FOR,
        CliOption("samples", "N", "really roll the dice this many times, and compare that with the exact odds"),
        DIGITS,
        *EXECUTION,
        *GAME,
        *OUTPUT,
    ),
    PRESENTATION,
)
