"""From a formula's text to its tree, and back to plain English."""
