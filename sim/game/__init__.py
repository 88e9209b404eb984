"""Game files: the schema, loading and overrides, characters and levelling."""
