"""Arguments in, a study called, a Result out."""
