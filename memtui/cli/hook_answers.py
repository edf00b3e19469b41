"""The answers to hook events that are about memory. No answer grants a permission or reaches a store."""

from __future__ import annotations

import json
import os
from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from pathlib import Path

from memtui.actions.record import record_versions
from memtui.agents.readers import Readers
from memtui.core import Core
from memtui.detectors.mask import masked
from memtui.errors import MemtuiError
from memtui.hooks.event import AGENTS, HookEvent
from memtui.hooks.status import Status, stamp
from memtui.hooks.writes import planned_writes
from memtui.ledger.versions import Version
from memtui.review.queues import Queues
from memtui.scan.write_check import findings_in_write
from memtui.settings import Settings, load_settings
from memtui.stores.base import Store
from memtui.stores.entry_files import path_of
from memtui.stores.places import Places
from memtui.stores.shapes.markdown_file import MarkdownFileStore
from memtui.text.plural import counted
from memtui.text.safe import one_line
from memtui.text.times import iso_time
from memtui.workspace.open_store import OpenStore
from memtui.workspace.scope import Scope

_NAMED = 3


def answer(event: HookEvent, status: Status) -> str:
    if event.moment == "before":
        reason = _objection(event, status)
        if not reason and not status.memory_is_unchanged():
            _look(event, status)  # So that what others wrote meanwhile is not put down to this call.
        return reason and json.dumps(_asking(event, reason))
    queues = _look(event, status)
    if event.moment == "status":
        return _status_line(queues)
    warning = _warning(event, queues) if event.moment == "start" else ""
    return warning and json.dumps({"systemMessage": warning})


def _objection(event: HookEvent, status: Status) -> str:
    settings = Settings()
    with suppress(MemtuiError):  # A broken settings file must not switch the check off.
        settings = load_settings()
    for write in planned_writes(event, status.files):
        if found := findings_in_write(write.path, write.text, settings.patterns):
            where = os.path.basename(write.path) if write.path else "memory"
            reasons = "; ".join(list(dict.fromkeys(f"{each.kind}: {each.why}" for each in found))[:_NAMED])
            return one_line(
                masked(f"memtui: this write to {where} is flagged ({reasons}). Later runs will believe it.")
            )
    return ""


def _asking(event: HookEvent, reason: str) -> Mapping[str, object]:
    """Codex has no `ask`, and a headless Gemini hangs on one, so there the model is told to ask."""
    if event.agent != "claude-code":
        reason += " Do not save it another way. Ask the person first: show them the text, for them to save."
    if event.agent == "gemini":
        return {"decision": "deny", "reason": reason}
    decision = "ask" if event.agent == "claude-code" else "deny"
    return {
        "hookSpecificOutput": {
            "hookEventName": event.name,
            "permissionDecision": decision,
            "permissionDecisionReason": reason,
        }
    }


def _look(event: HookEvent, status: Status) -> Queues:
    """Record and scan what is new, and save the status."""
    with Core(Scope(offline=True, folder=Path(event.cwd), for_agent=True)) as core:
        workspace = core.workspace
        files = [str(path) for each in workspace.open_stores for path in each.store.watched()]
        absent = (str(path) for path in workspace.places.looked if not os.path.lexists(path))
        folders = (folder for each in workspace.open_stores for folder in _folders_of(each))
        # Stamped before the last reading, so that a write in between is noticed next time.
        stamps = {path: stamp(path) for path in (*files, *absent, *folders)}
        workspace.refresh()
        record_versions(workspace, partial(_run_of, event) if event.moment == "after" else None)
        for _ in core.scanner.flags.find_flags(workspace.open_stores):
            pass
        core.scanner.find_came_back()
        queues, ledger = core.queues(), str(workspace.ledger.path)
        status.save(files, stamps, {ledger: stamp(ledger)}, _status_line(queues))
    return queues


def _folders_of(open_store: OpenStore) -> set[str]:
    """Return the folders whose times tell of a new note."""
    path = open_store.store.path
    return {str(path), *map(os.path.dirname, open_store.snapshot.image)} if path.is_dir() else set()


def _status_line(queues: Queues) -> str:
    counts = {
        "to review": len(queues.inbox),
        "flagged": len(queues.flagged),
        "proposed": len(queues.proposals),
        "unreadable": sum(bool(each.error) for each in queues.open_stores.values()),
    }
    said = ", ".join(f"{count:,} {what}" for what, count in counts.items() if count)
    return f"memory: {said or 'all reviewed here'}"


def _warning(event: HookEvent, queues: Queues) -> str:
    stores, readers = queues.open_stores, Readers(Places.around(Path(event.cwd)))
    flagged = [each for each in queues.flagged if _reads(event.agent, readers, stores[each.store].store)]
    paths = (path_of(stores[tracked.store].store, tracked.entry) for tracked in flagged)
    names = list(dict.fromkeys(map(os.path.basename, paths)))
    where = one_line(masked(", ".join(names[:_NAMED]))) + ", …" * (len(names) > _NAMED)
    count = counted(len(flagged), "flagged memory", "flagged memories")
    return f"memtui: {count} can reach this run ({where}). Run `memtui` to review." if flagged else ""


def _reads(agent: str, readers: Readers, store: Store) -> bool:
    """Any agent can be given a store that is no agent's own, through that store's MCP server."""
    read_by = readers.of(store)
    return agent in read_by or not (isinstance(store, MarkdownFileStore) or set(read_by) & set(AGENTS))


def _run_of(event: HookEvent, open_store: OpenStore, version: Version) -> Mapping[str, object] | None:
    """Return the run only where its call names the file, and holds the text if it is a file tool."""
    path, named = path_of(open_store.store, version.entry), event.given("file_path")
    if named:
        written = f"{event.given('content')}\n{event.given('new_string')}".split("\n")
        wrote = os.path.realpath(event.absolute(named)) == os.path.realpath(path) and (
            version.change == "removed"
            or any(line.strip(" -*") in version.entry.text for line in written if line.strip(" -*"))
        )
    else:
        wrote = os.path.basename(path) in event.given("command")
    if not (wrote and event.run):
        return None
    when = iso_time(version.time)
    return {
        "agent": event.agent,
        "id": event.run,
        "time": when,
        "prompt": None,
        "tool": event.tool,
        "subagent": event.subagent or None,
        "read_before": [],
    }
