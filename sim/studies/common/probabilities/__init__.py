"""Builds tables of exact chances, for `odds`, `table` and the worth of feats."""
