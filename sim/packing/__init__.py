"""Packs a game and a line-up into the Book that the engine reads."""
