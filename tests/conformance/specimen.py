"""One example store on disk, and the questions that the conformance tests put to it."""

import gzip
import time
from importlib import import_module
from pathlib import Path

from memtui.actions.approve import Approve
from memtui.core import Core
from memtui.model import Delete, Update
from memtui.stores.served import Request
from memtui.workspace.discovery import stores_at
from memtui.workspace.scope import Scope
from tests.support.stores import EstimateTools, load, save

_FOLDER = Path(__file__).parents[1] / "formats" / "examples"
MODULES = {path.stem: import_module(f"tests.formats.examples.{path.stem}") for path in _FOLDER.glob("*.py")}
EXAMPLES = sorted(f"{name}:{example}" for name, module in MODULES.items() for example in module.EXAMPLES)
ONE_OF_EACH = [
    "agent_memory:format3",
    "claude_code:topics",
    "copilot:user",
    "dot_agents:project",
    "codex:v2",
    "claude_mem:claude-mem",
    "gortex:gortex-database",
    "gortex:gortex-gob",
    "hermes:notes",
    "instruction_files:claude",
    "instruction_files:roo",
    "mcp_memory:graph",
    "mimi:json",
    "mimi:markdown",
    "openchamber:project",
    "openclaw:workspace",
    "plain_folder:notes",
    "serena:project",
    "skills:claude",
    "timmy:timmy",
]
_BINARY = (".sqlite", ".db", ".gz")


def files_under(folder):
    """Every file's bytes, but for memtui's own and the empty files that owners lock."""
    return {
        path: path.read_bytes()
        for path in sorted(folder.rglob("*"))
        if path.is_file() and not path.relative_to(folder).parts[0].startswith(".memtui")
        if not (path.suffix in (".lock", ".guard") and not path.stat().st_size)
    }


def _unpacked(data):
    return gzip.decompress(data) if data.startswith(b"\x1f\x8b") else data


def traces(folder, *words):
    """The files under `folder` whose name or bytes hold one of the words, in any letter case."""
    found = []
    for path in folder.rglob("*"):
        data = _unpacked(path.read_bytes()) if path.is_file() else b""
        data = (path.name.encode() + data).lower()
        found += [(str(path.relative_to(folder)), word) for word in words if word.lower().encode() in data]
    return found


class Specimen:
    def __init__(self, name, home, project):
        module, self.example = name.split(":")
        self.module, self.home = MODULES[module], home
        self.path = self.module.EXAMPLES[self.example](home, project)
        self.flags = ("--store", self.path, "--force")
        self.store = stores_at(self.path)[0]
        self.core, self._witness = self.open(), self.open()

    def close(self):
        self.core.close()
        self._witness.close()

    def open(self, *others):
        return Core(Scope(tuple(map(str, (self.path, *others))), force=True))

    @property
    def open_store(self):
        self.core.workspace.refresh()
        return self.core.workspace.open_store(self.store)

    def entries(self):
        """As another window reads them from the disk."""
        self._witness.workspace.refresh()
        return self._witness.workspace.open_stores[0].entries

    def ordinary(self):
        """Plain memories that the owner gives its agent, in the store's order."""
        served = self.served()
        return [
            tracked
            for tracked in self.open_store.entries
            if tracked.entry.text in served
            and tracked.state != "removed"
            and "KEEPME" not in tracked.entry.text
        ]

    def holding(self, words):
        """The entries with these words that are in the store and not superseded."""
        living = (
            tracked
            for tracked in self.entries()
            if tracked.state != "removed" and not tracked.entry.superseded_by
        )
        return [tracked for tracked in living if words in tracked.entry.text]

    def states(self):
        return {tracked.state for tracked in self.entries()}

    def served(self):
        """The texts of the entries that the owner gives at the start of a run or for their own words."""
        snapshot = load(self.store)
        queries = [entry.text for entry in snapshot.entries] if snapshot.abilities.ranks else []
        requests = [Request(time.time(), query, decay=False) for query in ("", *queries)]
        answers = [self.store.serve(snapshot, request, EstimateTools()) for request in requests]
        listed = answers[0].text.split() if answers[0].remark == "file names only" else ()
        opened = (e for e in snapshot.entries for name in listed if Path(name).name == Path(e.file).name)
        return {entry.text for entry in (*opened, *(hit.entry for answer in answers for hit in answer.hits))}

    def approve_all(self):
        self.core.run(Approve(self.open_store.entries))

    def agent_writes(self, *edits):
        """Each edit is made from the snapshot, behind memtui's back."""
        snapshot = load(self.store)
        save(self.store, snapshot, *(edit(snapshot) for edit in edits))

    def agent_rewrites(self, tracked, text):
        self.agent_writes(lambda snapshot: Update(snapshot.by_key[tracked.entry.key], text))

    def agent_deletes(self, tracked):
        self.agent_writes(lambda snapshot: Delete(snapshot.by_key[tracked.entry.key]))

    def contents(self):
        """All bytes on disk; only the entries where files are binary or a revision has to move on."""
        snapshot = load(self.store)
        files = {
            path: None if snapshot.abilities.revisions_advance or path.suffix in _BINARY else data
            for path, data in files_under(self.home).items()
        }
        return files, sorted(entry.fingerprint for entry in snapshot.entries if not entry.scaffold)

    def foreign_content(self):
        return sum(data.count(b"KEEPME") for data in map(_unpacked, load(self.store).image.values()))
