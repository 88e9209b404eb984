"""A module for each command, and their parts. docs/architecture.md maps them by subject."""
