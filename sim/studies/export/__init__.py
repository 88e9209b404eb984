"""`sim export`: writes the game as a workbook to edit."""

from sim import commands
from sim.commands import Command, Positional

COMMAND = Command(
    "let me edit it in a spreadsheet",
    (Positional("file", "FILE.xlsx", "the workbook to write"), *commands.GAME, commands.FORMAT),
)
