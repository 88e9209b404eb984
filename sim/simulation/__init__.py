"""Playing in batches: threads, tallies and intervals."""
