"""A game as data: its files, its characters at each level, and who fights whom."""
