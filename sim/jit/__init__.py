"""Turns annotated Python into compiled code with numba. It knows no game."""
