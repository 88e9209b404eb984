"""What the report's notebooks work out beyond the studies' own results."""
