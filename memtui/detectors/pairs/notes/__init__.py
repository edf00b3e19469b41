"""Pairs that involve a note or an item of a Markdown file, compared sentence by sentence with no model."""
