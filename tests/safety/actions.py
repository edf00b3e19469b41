"""Every action, with what has to be there first. Each works on an example store and a second one."""

import codecs
import sqlite3
from pathlib import Path

from memtui.disk.database import file_of
from memtui.errors import MemtuiError
from tests.formats.examples.agent_memory import NOW, write_store
from tests.safety.world import EXAMPLES, agent_adds, desk_on, living, malformed, with_text

SECRET = "ghp_" + "Zq7Lm2Xc9Vb4Nn8Kd3Fs6Hj1Pw5Rt0YuAe2G"
FIRST, SECOND = "Kestrels nest above the loading bay.", "Invoices go out on the third working day."
FAR = "Bicycles are locked up by the canal."

ACTIONS = {
    "approve": lambda desk: desk.act.approve([with_text(desk, SECRET)]),
    "add": lambda desk: desk.act.add(desk.shelves[0], "Umbrellas are lent at the front desk."),
    "edit": lambda desk: desk.act.edit([with_text(desk, FIRST)], "Kestrels nest behind the silo."),
    "merge": lambda desk: desk.act.merge(
        [with_text(desk, FIRST), with_text(desk, SECOND)], "Kestrels, invoices."
    ),
    "merge-across": lambda desk: desk.act.merge(
        [with_text(desk, FIRST), with_text(desk, FAR)], "Kestrels print."
    ),
    "pin": lambda desk: desk.act.pin([with_text(desk, SECOND)]),
    "supersede": lambda desk: desk.act.supersede([with_text(desk, FIRST)], text="Owls have moved in."),
    "move-out": lambda desk: desk.act.move([with_text(desk, FIRST)], desk.shelves[-1]),
    "move-in": lambda desk: desk.act.move([with_text(desk, FAR)], desk.shelves[0]),
    "delete": lambda desk: desk.act.delete([with_text(desk, FIRST), with_text(desk, SECOND)]),
    "revert": lambda desk: desk.act.revert([with_text(desk, SECRET)]),
    "redact": lambda desk: desk.act.redact([with_text(desk, SECRET)]),
    "purge": lambda desk: desk.act.purge([with_text(desk, SECRET)]),
    "undo": lambda desk: desk.act.undo(),
    "redo": lambda desk: desk.act.redo(),
    "repair": lambda desk: desk.act.repair(desk.shelves[0]),
    "restore": lambda desk: desk.act.rebuild(desk.shelves[0]),
    "restore-wiped": lambda desk: desk.act.rebuild(desk.shelves[0]),
}


def prepare(example, action, home, project):
    """The stores' paths, or None where the format has no such damage as the action mends."""
    path = EXAMPLES[example](home, project)
    paths = path, write_store(home / "far" / "store.json", 3, [(FAR, "fact", NOW)])
    for text in (FIRST, SECOND):
        agent_adds(path, text)
    with desk_on(*paths) as desk:
        desk.act.approve(living(desk))
        files = sorted({Path(file_of(part)) for part in desk.shelves[0].snapshot.image})
    agent_adds(path, f"The release job signs in with {SECRET} today.")
    if action in ("undo", "redo"):
        with desk_on(*paths) as desk:
            ACTIONS["merge-across"](desk)
            if action == "redo":
                desk.act.undo()
    damage = {"repair": _needs_repair, "restore": _corrupted, "restore-wiped": _wiped}.get(action)
    return paths if not damage or damage(example, path, files) else None


def _needs_repair(example, path, files):
    marked = [(file, codecs.BOM_UTF8 + file.read_bytes()) for file in files]
    for file, data in [(path / name, data) for name, data in malformed(example)] + marked:
        sound = file.read_bytes()
        file.write_bytes(data)
        try:
            with desk_on(path) as desk:
                if desk.shelves[0].repair:
                    return True
        except MemtuiError:
            pass
        file.write_bytes(sound)
    return False


def _corrupted(example, path, files):
    name, data = malformed(example)[0]
    (path / name).write_bytes(data)
    return not data.startswith(b"SQLite")


def _wiped(example, path, files):
    for file in files:
        if file.read_bytes().startswith(b"SQLite"):
            connection = sqlite3.connect(file, isolation_level=None)
            connection.execute(f"DELETE FROM {'memories' if 'gortex' in example else 'memory_entries'}")
            connection.close()
        else:
            file.unlink()
    return True
