"""The command line: arguments and printing. No rule lives here."""
