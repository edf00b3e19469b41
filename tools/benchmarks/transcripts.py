"""python -m tools.benchmarks.transcripts [MEGABYTES]: what reading Claude Code's transcripts costs."""

import json
import os
import random
import subprocess
import sys
import tempfile
import time
from contextlib import chdir
from pathlib import Path
from unittest.mock import patch

from tests.support.environment import scratch_environment
from tests.support.notes import ferry_notes
from tests.support.terminal import Terminal
from tests.support.transcripts import ClaudeRun
from tools.benchmarks.bench import sentence
from tools.benchmarks.table import absolute, ratio

CALLS_IN_A_RUN = 80
WRITES_MEMORY = 10
"""One run in so many saves a note, at its very end."""
_INDEX = """
import json, re, time
from memtui.core import Core
from memtui.workspace.scope import Scope
import memtui.provenance.tracer

def figure(file, name):
    return int(re.search(name + r":\\s*(\\d+)", open("/proc/self/" + file).read())[1])

with Core(Scope(offline=True)) as core:
    began, read = time.process_time(), figure("io", "rchar")
    core.scanner.origins.run()
    took, read = time.process_time() - began, figure("io", "rchar") - read
    traces = core.scanner.findings.traces.entries.values()
    notes = sum(any(part.origin for part in each.parts) for each in traces)
    print(json.dumps({"seconds": took, "read": read, "memory": figure("status", "VmHWM"), "traced": notes}))
"""


def _write_run(number, notes, chance, texts):
    """About 1 MB: the client's own prompts, then calls with their results and the client's bookkeeping."""
    run = ClaudeRun(f"run-{number}", sentence(chance))
    run.told(notes.index)
    run.record(
        "attachment", attachment={"type": "prompt_snapshot", "systemPrompt": ["See CLAUDE.md", *texts[:12]]}
    )
    for step in range(CALLS_IN_A_RUN):
        text, name = chance.choice(texts), f"src/part_{step}.{'md' if step % 20 == 0 else 'py'}"
        if step % 10 == 9:
            run.ask(sentence(chance))
        run.record("assistant", message={"content": [{"type": "text", "text": text[:400]}]}, usage="0" * 900)
        run.record("api-request", request="0" * 1200)
        for kind in ("tools-used", "last-prompt", "call-started"):
            run.record(kind)
        if step % 40 == 7:
            run.fetch(f"https://example.com/{step}", text)
        elif step % 2:
            run.call("Bash", {"command": f"pytest {name}"}, text, {"stdout": text})
        else:
            run.call("Read", {"file_path": str(run.folder / name)}, text, {"file": {"content": text}})
    if number % WRITES_MEMORY == 0:
        body = "".join(f"{sentence(chance)}\n" for _ in range(12))
        run.save_note(notes, f"note-{number}.md", sentence(chance)[:60], body)
    return run


def _index():
    return json.loads(subprocess.run([sys.executable, "-c", _INDEX], capture_output=True, check=True).stdout)


def _plain_read(paths):
    began = time.process_time()
    for path in paths:
        with open(path, "rb") as file:
            for _ in file:
                pass
    return time.process_time() - began


def _first_frame(home):
    began = time.perf_counter()
    with Terminal(
        [str(Path(sys.executable).with_name("memtui"))], dict(os.environ), (120, 36), home
    ) as terminal:
        terminal.wait_for("Inbox")
        return time.perf_counter() - began


def transcripts(megabytes=1000):
    with tempfile.TemporaryDirectory() as folder:
        home = Path(folder).resolve()
        (project := home / "project").joinpath(".git").mkdir(parents=True)
        with patch.dict(os.environ, scratch_environment(home), clear=True), chdir(project):
            _measure(project, ferry_notes(home, project), megabytes * 1e6)


def _measure(project, notes, wanted):
    chance, runs, size = random.Random(1), [], 0
    texts = ["\n".join(sentence(chance) for _ in range(chance.randrange(5, 80))) for _ in range(300)]
    while size < wanted:
        runs.append(_write_run(len(runs), notes, chance, texts))
        size += runs[-1].path.stat().st_size
    print(f"\n{size / 1e6:,.0f} MB in {len(runs):,} transcripts", flush=True)
    kept, firsts, plains = Path(os.environ["MEMTUI_HOME"], "runs.sqlite"), [], []
    for _ in range(3):
        kept.unlink(missing_ok=True)
        plains.append(_plain_read(run.path for run in runs))
        firsts.append(_index())
    first = min(firsts, key=lambda each: each["seconds"])
    assert first["traced"] == len(runs[::WRITES_MEMORY])
    ratio("first index / plain read by lines", first["seconds"], min(plains), 3)
    absolute("  memory", max(each["memory"] for each in firsts) / 1024, "MB", 150)
    absolute("  bytes read / bytes there", 100 * first["read"] / size, "%", 102)
    runs[0].ask("One more thing")
    again = _index()
    ratio("after one more prompt / first index", again["seconds"], first["seconds"])
    absolute("  bytes read / bytes there", 100 * again["read"] / size, "%", 1)
    folder, frames = runs[0].path.parent, {True: [], False: []}
    for _ in range(5):
        for are_there in (True, False):
            kept.unlink(missing_ok=True)
            frames[are_there].append(_first_frame(project))
            folder = folder.rename(project.parent / "aside" if are_there else runs[0].path.parent)
    ratio("first frame / with no transcripts", min(frames[True]), min(frames[False]), 1.1)


if __name__ == "__main__":
    transcripts(*map(int, sys.argv[1:]))
