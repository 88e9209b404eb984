"""Runs jobs on threads or a cluster, with progress and checkpoints. It knows no game."""
