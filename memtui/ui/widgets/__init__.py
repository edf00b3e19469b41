"""The parts of a screen. They draw the state, and report clicks as messages."""
