"""`memtui add`."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.action import Outcome
from memtui.actions.by_agent import AgentAdd
from memtui.cli.outcome import announce
from memtui.core import Core
from memtui.stores.base import Duplicate


def add(core: Core, arguments: Namespace) -> int:
    workspace = core.workspace
    to = workspace.open_store(workspace.store_for_new_entries())
    action = AgentAdd(to, arguments.text, arguments.type, arguments.title, arguments.agent)
    core.text_tools.patient = True
    try:
        outcome = core.run(action)
    except Duplicate as duplicate:
        twin = workspace.open_store(to.identity).tracked_of(duplicate.existing)
        said = f"not saved: it duplicates {twin.id if twin else duplicate.existing.id}"
        return announce(core, arguments, Outcome(action, said, [twin] if twin else []), saved=False)
    return announce(core, arguments, outcome, saved=True)
