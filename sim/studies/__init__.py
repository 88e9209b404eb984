"""One module for each of the designer's questions, each returning a Result."""
