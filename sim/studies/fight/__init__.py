"""`sim fight`: who wins, how fast, and at what cost?"""

from sim.commands import DISTANCE, GAME, OUTPUT, RUN, SURPRISED, WATCH, Command, sides
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(chart=Deferred("sim.studies.fight.charts:draw"))
COMMAND = Command(
    "who wins, how fast, at what cost, with what?",
    (*sides(other_kinds=""), DISTANCE, SURPRISED, *RUN, *GAME, *OUTPUT, WATCH),
    PRESENTATION,
)
