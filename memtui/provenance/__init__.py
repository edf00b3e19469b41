"""Which run wrote a line: matches the writes in agents' transcripts to the lines of memory files."""
