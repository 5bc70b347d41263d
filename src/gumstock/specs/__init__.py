"""The specification, and the space of allowed recipes."""
