"""A Result as a table, a file or a chart."""
