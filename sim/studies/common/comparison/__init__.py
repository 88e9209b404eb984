"""Compares versions of a game on the same luck, for `compare`, `check`, `sweep`, `tune` and `rulings`."""
