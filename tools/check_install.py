"""python -m tools.check_install COMMAND NOTICE: an installed memtui works, and says why it has no model."""

import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.environment import scratch_environment
from tests.support.terminal import Terminal

command, notice = sys.argv[1:]
with tempfile.TemporaryDirectory() as home:
    environment = scratch_environment(Path(home))
    subprocess.run([command, "add", "Releases are cut on Tuesdays."], env=environment, cwd=home, check=True)
    words = [command, "recall", "cutting a release", "--rules", "memtui"]
    recalled = subprocess.run(words, env=environment, cwd=home, capture_output=True, text=True)
    assert "Releases are cut" in recalled.stdout and notice in recalled.stderr, recalled
    for words, expected in (([], "Releases are cut"), (["demo"], "exfiltration")):
        with Terminal([command, *words], environment, cwd=home) as terminal:
            terminal.wait_for(expected)
            terminal.wait_for("╮╭")  # Only the style sheet puts the panes side by side.
            terminal.send("q")
            assert terminal.finish() == 0, terminal.text
print(f"{command} runs")
