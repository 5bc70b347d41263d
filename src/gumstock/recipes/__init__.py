"""The catalogues, phr arithmetic, and the lab table made from blocks."""
