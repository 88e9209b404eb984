"""`sim sweep`: how do results move with one value or two?"""

from sim.commands import DISTANCE, GAME, LEVELS, OUTPUT, RUN, SURPRISED, VARY, Command, sides
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(
    chart=Deferred("sim.studies.sweep.charts:draw"),
    on_screen=("breakpoints", "points"),
)
COMMAND = Command(
    "how does it move with this number?",
    (*sides("the game's suite"), VARY, LEVELS, DISTANCE, SURPRISED, *RUN, *GAME, *OUTPUT),
    PRESENTATION,
)
