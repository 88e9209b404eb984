"""`sim odds`: what are the chances of a roll?"""

from sim import commands
from sim.commands import CliOption, Command, Positional
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(chart=Deferred("sim.studies.odds.charts:draw"))
COMMAND = Command(
    "what are the chances?",
    (
        Positional("names", "EXPR", 'dice in quotes, such as "3d6 adv 2" or "d20 >= dc"', "+", is_formula=True),
        commands.FOR,
        CliOption("samples", "N", "really roll the dice this many times, and compare that with the exact odds"),
        commands.DIGITS,
        *commands.EXECUTION,
        *commands.GAME,
        *commands.OUTPUT,
    ),
    PRESENTATION,
)
