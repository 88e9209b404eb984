"""`sim lint`: is the game valid, and free of likely mistakes?"""

from sim.commands import GAME, OUTPUT, WATCH, Command

COMMAND = Command("is the game valid, and are its builds in order?", (*GAME, *OUTPUT, WATCH))
