"""`sim rulings`: which assumptions about the rules matter?"""

from sim.commands import AGENT, DISTANCE, EXECUTION, FIGHTS, GAME, LEVELS, OUTPUT, SURPRISED, Command, sides
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(
    chart=Deferred("sim.studies.rulings.charts:draw"),
    on_screen=("rulings",),
)
COMMAND = Command(
    "which assumptions matter?",
    (*sides("the game's suite"), LEVELS, DISTANCE, SURPRISED, FIGHTS, *EXECUTION, AGENT, *GAME, *OUTPUT),
    PRESENTATION,
)
