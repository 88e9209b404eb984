"""Plays many fights in the compiled engine, and collects their results."""
