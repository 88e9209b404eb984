"""Has the tactical agent learn the scenarios of a study, and stores what it has learned."""
