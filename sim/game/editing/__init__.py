"""Changes values of a game, and writes files without harming the designer's own."""
