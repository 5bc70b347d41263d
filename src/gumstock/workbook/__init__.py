"""Our own workbook: the history, the new recipes and the spec, ready for the next round."""
