"""Rolls a formula many times, to sample its distribution."""
