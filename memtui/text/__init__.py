"""Plain text: making it safe for a terminal, comparing it and counting in words."""
