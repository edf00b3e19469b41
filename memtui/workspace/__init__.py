"""The projects that are open, and their stores with each entry's review state."""
