"""The Textual app. No rule lives here: it shows the queues, and turns keys into actions."""
