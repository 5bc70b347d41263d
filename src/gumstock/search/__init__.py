"""From a fitted model and a space to the batch to mix, and the verdict on it."""
