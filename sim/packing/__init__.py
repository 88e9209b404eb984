"""Turns a game and a line-up into the records that the engine reads."""
