"""One package for each format: how its bytes become entries, and edits become bytes."""
