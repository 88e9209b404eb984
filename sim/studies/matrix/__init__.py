"""`sim matrix`: which builds win their duels, and what beats what?"""

from sim.commands import DISTANCE, GAME, LEVELS, OUTPUT, RUN, Command, Positional
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(
    chart=Deferred("sim.studies.matrix.charts:draw"),
    verdicts=Deferred("sim.studies.matrix.verdicts:verdicts"),
    on_screen=("matchups", "standings"),
)
COMMAND = Command(
    "which builds win their duels, and what beats what?",
    (
        Positional("names", "NAME", "the builds (every character but the npcs)", "*"),
        LEVELS,
        DISTANCE,
        *RUN,
        *GAME,
        *OUTPUT,
    ),
    PRESENTATION,
    judges=("builds",),
)
