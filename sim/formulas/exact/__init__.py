"""The exact distribution of a formula."""
