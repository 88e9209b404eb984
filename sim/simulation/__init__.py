"""Plays fights, adventures and dice, as jobs for `sim.execution` to run."""
