"""Finds routes across terrain, and the Move that follows one. Every agent uses it."""
