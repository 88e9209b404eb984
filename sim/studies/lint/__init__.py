"""`sim lint`: is the game valid, and free of likely mistakes?"""

from sim import commands
from sim.commands import Command

COMMAND = Command("is the game valid, and are its builds in order?", (*commands.GAME, *commands.OUTPUT, commands.WATCH))
