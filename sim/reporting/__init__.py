"""Runs the notebooks and renders the pages."""
