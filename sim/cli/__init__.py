"""The `sim` command: reads the arguments, calls a study, and prints its Result."""
