"""What the panes show, as lines of styled text. No widget is here."""
