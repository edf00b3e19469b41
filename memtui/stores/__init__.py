"""One module for each format, and the safe reading and writing that they share."""
