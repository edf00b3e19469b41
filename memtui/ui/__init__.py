"""The Textual app. No rule lives here: it shows the desk's board and passes keys on as actions."""
