"""`sim guide`: how many monsters make a fair fight, or a hard one?"""

from sim.commands import AGENT, DISTANCE, EXECUTION, FOES, GAME, LEVELS, OUTPUT, CliOption, Command, Positional
from sim.result import Deferred, Presentation

PRESENTATION = Presentation(
    chart=Deferred("sim.studies.guide.charts:draw"),
    verdicts=Deferred("sim.studies.guide.verdicts:verdicts"),
    on_screen=("proposals", "monsters", "crowds", "budgets"),
)
COMMAND = Command(
    "how many monsters make a fair fight, or a hard one?",
    (
        Positional("party", "PARTY", "a comma list such as knight@4,mage@4 (typical parties of each level)", "?"),
        CliOption("difficulty", "hard", "with a PARTY, also propose encounters: easy, fair, hard or deadly"),
        LEVELS.described("the levels of the typical parties (all that the builds are planned for)"),
        CliOption("sizes", "3,4,5", "the sizes of the typical parties (3, 4 and 5)"),
        FOES.described("the monsters to rate (every npc)"),
        DISTANCE,
        CliOption("effort", "N", "how many times as many encounters as usual to play (1)"),
        *EXECUTION,
        AGENT,
        *GAME,
        *OUTPUT,
    ),
    PRESENTATION,
    judges=("monsters",),
)
