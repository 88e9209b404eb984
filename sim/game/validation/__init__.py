"""Checks a game, and words each problem for its designer."""
