"""Dice and formulas. The caller says what the names in a formula mean."""
