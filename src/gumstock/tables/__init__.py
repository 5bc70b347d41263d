"""A file's bytes to cells, and cells to blocks with names and units."""
