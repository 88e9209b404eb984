"""`sim relationship`: where do deeds and days leave a relationship?"""

from sim.commands import GAME, OUTPUT, RELATIONSHIP, CliOption, Command, Positional
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(chart=Deferred("sim.studies.relationship.charts:draw"))
COMMAND = Command(
    "where do these deeds leave us?",
    (
        Positional(
            "names", "EVENT", "deeds and days in order: help, ally:help, help:3 for so many steps, contact, 7d", "*"
        ),
        RELATIONSHIP,
        CliOption("permanent", None, "the relationship never fades"),
        *GAME,
        *OUTPUT,
    ),
    PRESENTATION,
)
