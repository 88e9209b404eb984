"""Who chooses: the policies, and the loop that joins them to the engine."""
