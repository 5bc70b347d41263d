"""A result as tables, charts and HTML. Nothing is computed here."""
