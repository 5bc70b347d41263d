"""One module per command: the only place where the steps are put together."""
