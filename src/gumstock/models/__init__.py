"""Models from inputs to properties, and how far to trust them."""
