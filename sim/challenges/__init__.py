"""Play outside a fight: skill checks, challenges and relationships."""
