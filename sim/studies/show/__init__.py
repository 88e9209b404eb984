"""`sim show`: what does a character or another entry come to?"""

from sim.commands import GAME, OUTPUT, Command, Positional
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(chart=Deferred("sim.studies.show.charts:draw"))
COMMAND = Command(
    "what does this character come to?",
    (
        Positional(
            "name",
            "NAME",
            "knight or knight@5; a skill, weapon or other entry; rules, resources or derived",
            takes=("characters", "skills", "weapons", "armor", "conditions", "encounters"),
        ),
        *GAME,
        *OUTPUT,
    ),
    PRESENTATION,
)
