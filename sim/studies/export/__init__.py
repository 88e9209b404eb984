"""`sim export`: writes the game as a workbook to edit."""

from sim.commands import FORMAT, GAME, Command, Positional

COMMAND = Command(
    "let me edit it in a spreadsheet",
    (Positional("file", "FILE.xlsx", "the workbook to write"), *GAME, FORMAT),
    writes=("file", "exported.xlsx"),
)
