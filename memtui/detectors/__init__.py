"""Pure functions from texts to findings."""
