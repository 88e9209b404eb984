"""`sim table`: the rulebook's tables, worked out from the game."""
