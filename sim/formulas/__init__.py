"""The formula language. Its caller supplies the names."""
