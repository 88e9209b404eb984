"""The records that a fight is played on: the constant Book and the changing Fight."""
