"""`sim baseline`: stores the game, to check later edits against."""
