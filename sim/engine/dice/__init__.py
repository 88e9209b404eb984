"""Rolls dice and works out formulas during a fight."""
