"""Rounds, turns, the clock, and which skills may be used when."""
