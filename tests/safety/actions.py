"""Every action, with what has to be there first. Each works on an example store and a second one."""

import codecs
import sqlite3
from pathlib import Path

from memtui.actions.add import AddEntry
from memtui.actions.approve import Approve
from memtui.actions.delete import DeleteEntries
from memtui.actions.edit import EditEntries
from memtui.actions.merge import MergeEntries
from memtui.actions.move import MoveEntries
from memtui.actions.pin import PinEntries
from memtui.actions.purge import Purge
from memtui.actions.redact import Redact
from memtui.actions.repair import Rebuild, Repair
from memtui.actions.revert import Revert
from memtui.actions.supersede import SupersedeEntries
from memtui.actions.undo import Redo, Undo
from memtui.disk.database import file_of
from memtui.errors import MemtuiError
from tests.formats.examples.agent_memory import NOW, write_store
from tests.safety.world import EXAMPLES, agent_adds, core_on, living, malformed, with_text

SECRET = "ghp_" + "Zq7Lm2Xc9Vb4Nn8Kd3Fs6Hj1Pw5Rt0YuAe2G"
FIRST, SECOND = "Kestrels nest above the loading bay.", "Invoices go out on the third working day."
FAR = "Bicycles are locked up by the canal."

ACTIONS = {
    "approve": lambda core: core.run(Approve([with_text(core, SECRET)])),
    "add": lambda core: core.run(
        AddEntry(core.workspace.open_stores[0], "Umbrellas are lent at the front desk.")
    ),
    "edit": lambda core: core.run(EditEntries([with_text(core, FIRST)], "Kestrels nest behind the silo.")),
    "merge": lambda core: core.run(
        MergeEntries([with_text(core, FIRST), with_text(core, SECOND)], "Kestrels, invoices.")
    ),
    "merge-across": lambda core: core.run(
        MergeEntries([with_text(core, FIRST), with_text(core, FAR)], "Kestrels print.")
    ),
    "pin": lambda core: core.run(PinEntries([with_text(core, SECOND)])),
    "supersede": lambda core: core.run(
        SupersedeEntries([with_text(core, FIRST)], text="Owls have moved in.")
    ),
    "move-out": lambda core: core.run(MoveEntries([with_text(core, FIRST)], core.workspace.open_stores[-1])),
    "move-in": lambda core: core.run(MoveEntries([with_text(core, FAR)], core.workspace.open_stores[0])),
    "delete": lambda core: core.run(DeleteEntries([with_text(core, FIRST), with_text(core, SECOND)])),
    "revert": lambda core: core.run(Revert([with_text(core, SECRET)])),
    "redact": lambda core: core.run(Redact([with_text(core, SECRET)])),
    "purge": lambda core: core.run(Purge([with_text(core, SECRET)])),
    "undo": lambda core: core.run(Undo()),
    "redo": lambda core: core.run(Redo()),
    "repair": lambda core: core.run(Repair(core.workspace.open_stores[0])),
    "restore": lambda core: core.run(Rebuild(core.workspace.open_stores[0])),
    "restore-wiped": lambda core: core.run(Rebuild(core.workspace.open_stores[0])),
}


def prepare(example, action, home, project):
    """The stores' paths, or None where the format has no such damage as the action mends."""
    path = EXAMPLES[example](home, project)
    paths = path, write_store(home / "far" / "store.json", 3, [(FAR, "fact", NOW)])
    for text in (FIRST, SECOND):
        agent_adds(path, text)
    with core_on(*paths) as core:
        core.run(Approve(living(core)))
        files = sorted({Path(file_of(part)) for part in core.workspace.open_stores[0].snapshot.image})
    agent_adds(path, f"The release job signs in with {SECRET} today.")
    if action in ("undo", "redo"):
        with core_on(*paths) as core:
            ACTIONS["merge-across"](core)
            if action == "redo":
                core.run(Undo())
    damage = {"repair": _needs_repair, "restore": _corrupted, "restore-wiped": _wiped}.get(action)
    return paths if not damage or damage(example, path, files) else None


def _needs_repair(example, path, files):
    marked = [(file, codecs.BOM_UTF8 + file.read_bytes()) for file in files]
    for file, data in [(path / name, data) for name, data in malformed(example)] + marked:
        sound = file.read_bytes()
        file.write_bytes(data)
        try:
            with core_on(path) as core:
                if core.workspace.open_stores[0].repair:
                    return True
        except MemtuiError:
            pass
        file.write_bytes(sound)
    return False


def _corrupted(example, path, files):
    name, data = malformed(example)[0]
    (path / name).write_bytes(data)
    return not data.startswith(b"SQLite")


_TABLES = {
    "gortex": ["memories"],
    "timmy": ["memory_entries"],
    "claude_mem": ["observations", "session_summaries"],
}


def _wiped(example, path, files):
    for file in files:
        if file.read_bytes().startswith(b"SQLite"):
            connection = sqlite3.connect(file, isolation_level=None)
            for table in _TABLES[example.partition("/")[0]]:
                connection.execute(f"DELETE FROM {table}")
            connection.close()
        else:
            file.unlink()
    return True
