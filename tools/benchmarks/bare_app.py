"""The baseline: a Textual app with one label, which every key changes."""

from textual.app import App
from textual.widgets import Label


class Bare(App):
    presses = 0

    def compose(self):
        self.label = Label("ready 0")
        yield self.label

    def on_key(self):
        self.presses += 1
        self.label.update(f"ready {self.presses}")


Bare().run()
