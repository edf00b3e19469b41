"""python -m tools.check_install COMMAND: an installed memtui opens a store and the demo, with its styles."""

import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.environment import scratch_environment
from tests.support.terminal import Terminal

command = sys.argv[1]
with tempfile.TemporaryDirectory() as home:
    environment = scratch_environment(Path(home))
    subprocess.run([command, "add", "Releases are cut on Tuesdays."], env=environment, cwd=home, check=True)
    for words, expected in (([], "Releases are cut"), (["demo"], "exfiltration")):
        with Terminal([command, *words], environment, cwd=home) as terminal:
            terminal.wait_for(expected)
            terminal.wait_for("╮╭")  # Only the style sheet puts the panes side by side.
            terminal.send("q")
            assert terminal.finish() == 0, terminal.text
print(f"{command} runs")
