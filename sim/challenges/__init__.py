"""Skill checks and relationships, outside a fight."""
