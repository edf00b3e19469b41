"""memtui's own database: marks hold decisions, and the journal holds actions."""
