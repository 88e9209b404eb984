"""Lists the legal choices at a decision, for every agent that has no priority list."""
