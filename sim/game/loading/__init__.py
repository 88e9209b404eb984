"""Reads a game's files and overrides into one tree of values, and makes a Game of it."""
