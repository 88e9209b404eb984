"""`sim relationship`: where do deeds and days leave a relationship?"""

from sim import commands
from sim.commands import CliOption, Command, Positional
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(chart=Deferred("sim.studies.relationship.charts:draw"))
COMMAND = Command(
    "where do these deeds leave us?",
    (
        Positional(
            "names", "EVENT", "deeds and days in order: help, ally:help, help:3 for so many steps, contact, 7d", "*"
        ),
        commands.RELATIONSHIP,
        CliOption("permanent", None, "the relationship never fades"),
        *commands.GAME,
        *commands.OUTPUT,
    ),
    PRESENTATION,
)
