"""The queues that a person works through, as values that never change."""
