"""One file for each command, or for a command and its reverse."""
