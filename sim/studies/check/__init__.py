"""`sim check`: did the edits since the baseline break anything?"""

from sim.commands import EXECUTION, FIGHTS, FORMAT, GAME, OUT, TABLE, TOLERANCE, CliOption, Command
from sim.result import Deferred, FileFormat, Presentation

PRESENTATION = Presentation(
    chart=Deferred("sim.studies.check.charts:draw"),
    formats=(FileFormat(".xml", Deferred("sim.studies.check.junit:as_junit"), "junit"),),
    first_tables=("edits",),
    on_screen=("targets", "changes", "edits"),
)
COMMAND = Command(
    "did I break anything?",
    (
        CliOption("against", "FILE", "the baseline (baseline.json, beside the game)"),
        TOLERANCE,
        FIGHTS.described("play just this many fights of each scenario (as many as it takes to tell)"),
        *EXECUTION,
        *GAME,
        FORMAT,
        TABLE,
        OUT.described("also save it: .md, .xml for JUnit, .json, .csv, .txt, .xlsx or .html"),
    ),
    PRESENTATION,
)
