"""python -m tools.benchmarks.hooks: the time that a hook adds to an agent's tool call."""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import median

from tests.support.environment import scratch_environment
from tests.support.notes import FARES, Notes
from tools.benchmarks.table import ratio

NOTES = 200
HOOK = [str(Path(sys.executable).with_name("memtui")), "hook", "claude-code"]


def hooks():
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        (project := home / "project").joinpath(".git").mkdir(parents=True)
        notes = Notes(home, project)
        for number in range(NOTES):
            notes.write(f"route-{number}.md", f"Route {number}", f"{FARES}It takes {number} minutes.\n")

        def timed(program, name="", tool="", **given):
            event = {"hook_event_name": name, "cwd": str(project), "tool_name": tool, "tool_input": given}
            began = time.perf_counter()
            subprocess.run(
                program, input=json.dumps(event).encode(), env=scratch_environment(home), check=True
            )
            return time.perf_counter() - began

        timed(HOOK, "SessionStart")
        runs = {
            "bare": lambda: timed([sys.executable, "-c", "pass"]),
            "before a command": lambda: timed(HOOK, "PreToolUse", "Bash", command="make test"),
            "after a command": lambda: timed(HOOK, "PostToolUse", "Bash", command="make test"),
            "before a memory write": lambda: timed(
                HOOK, "PreToolUse", "Write", file_path="CLAUDE.md", content=FARES
            ),
        }
        rounds = [{name: run() for name, run in runs.items()} for _ in range(21)]
    times = {name: median(each[name] for each in rounds) for name in runs}
    for name in list(runs)[1:]:
        ratio(f"hook {name} / bare Python", times[name], times["bare"], None if "memory" in name else 3)


if __name__ == "__main__":
    hooks()
