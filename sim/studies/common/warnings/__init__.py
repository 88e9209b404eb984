"""Finds what is legal in a game but probably a mistake, for `lint` and the notes on a fight."""
