"""`sim show`: what does a character or another entry come to?"""

from sim import commands
from sim.commands import Command, Positional
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(chart=Deferred("sim.studies.show.charts:draw"))
COMMAND = Command(
    "what does this character come to?",
    (
        Positional("name", "NAME", "knight or knight@5; a skill, weapon or other entry; or rules"),
        *commands.GAME,
        *commands.OUTPUT,
    ),
    PRESENTATION,
)
