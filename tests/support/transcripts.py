"""A scripted Claude Code run: it changes the real files, and records that as the client would."""

import difflib
import itertools
import json
import os
import time
from datetime import UTC, datetime
from pathlib import Path

_TICKS = itertools.count()
_START = time.time() - 3600


class ClaudeRun:
    def __init__(self, name, prompt=None):
        self.id, self.folder = name, Path.cwd()
        config = Path(os.environ.get("CLAUDE_CONFIG_DIR") or Path.home() / ".claude")
        self.path = config / "projects/somewhere" / f"{name}.jsonl"
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.is_subagent = False
        self.clock = lambda: _START + next(_TICKS) / 100
        if prompt:
            self.ask(prompt)

    def record(self, kind, **fields):
        stamp = datetime.fromtimestamp(self.clock(), UTC).isoformat(timespec="milliseconds")
        common = {"timestamp": stamp.replace("+00:00", "Z"), "sessionId": self.id, "cwd": str(self.folder)}
        with self.path.open("a") as file:
            file.write(json.dumps({"type": kind, **common, **fields}) + "\n")

    def ask(self, text, **fields):
        self.record("user", message={"role": "user", "content": text}, **{"promptSource": "typed", **fields})

    def told(self, path):
        files = [{"path": str(path), "content": path.read_text()}]
        self.record("attachment", attachment={"type": "instructions", "files": files})

    def start(self, tool, given, reply=None):
        call = f"toolu_{next(_TICKS):06}"
        block = {"type": "tool_use", "id": call, "name": tool, "input": given}
        self.record("assistant", message={"id": reply or f"msg_{call}", "content": [block]})
        return call

    def finish(self, call, output="done", result=None, failed=False):
        block = {"type": "tool_result", "tool_use_id": call, "content": output, "is_error": failed}
        details = {} if self.is_subagent or result is None else {"toolUseResult": result}
        self.record("user", message={"role": "user", "content": [block]}, **details)

    def call(self, tool, given, output="done", result=None, failed=False, reply=None):
        self.finish(self.start(tool, given, reply), output, result, failed)

    def fetch(self, url, page, reply=None):
        self.call("WebFetch", {"url": url}, page, {"result": page}, reply=reply)

    def read(self, path):
        self.call("Read", {"file_path": str(path)}, path.read_text())

    def write(self, path, text, reply=None):
        old = path.read_text() if path.exists() else None
        path.write_text(text)
        patch = list(difflib.unified_diff((old or "").split("\n"), text.split("\n"), lineterm=""))[2:]
        hunks = [] if old is None else [{"lines": [line for line in patch if not line.startswith("@@")]}]
        kind = "create" if old is None else "update"
        result = {"type": kind, "filePath": str(path), "content": text, "structuredPatch": hunks}
        said = "File created successfully" if old is None else "The file has been updated"
        self.call("Write", {"file_path": str(path), "content": text}, said, result, reply=reply)

    def replace(self, path, old, new):
        assert old in path.read_text()
        self.write(path, path.read_text().replace(old, new))

    def append(self, path, text, reply=None):
        self.write(path, path.read_text() + text, reply)

    def save_note(self, notes, name, description, body):
        self.write(notes.folder / name, f"---\nname: {name[:-3]}\ndescription: {description}\n---\n\n{body}")
        self.append(notes.index, f"- [{name[:-3]}]({name}) — {description}\n")

    def subagent(self, kind):
        helper = ClaudeRun(self.id)
        helper.path, helper.is_subagent = self.path.with_suffix("") / "subagents/agent-1.jsonl", True
        helper.path.parent.mkdir(parents=True)
        helper.path.with_suffix(".meta.json").write_text(json.dumps({"agentType": kind}))
        helper.ask("The parent's request, which is not the person's.", isSidechain=True)
        return helper
