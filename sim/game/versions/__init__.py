"""Two versions of a game: where the other comes from, and how they differ."""
