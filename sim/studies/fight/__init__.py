"""`sim fight`: who wins, how fast, and at what cost?"""

from sim.commands import DISTANCE, GAME, OUTPUT, RUN, SURPRISED, WATCH, CliOption, Command, sides
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(
    chart=Deferred("sim.studies.fight.charts:draw"),
    verdicts=Deferred("sim.studies.fight.verdicts:verdicts"),
    on_screen=("outcomes", "examples", "fighters"),
)
_REVIEW = CliOption("review-lists", None, "also learn to play those with a priority list, and say what the lists miss")
COMMAND = Command(
    "who wins, how fast, at what cost, with what?",
    (*sides(other_kinds=""), DISTANCE, SURPRISED, *RUN, _REVIEW, *GAME, *OUTPUT, WATCH),
    PRESENTATION,
)
