"""Adding memtui's hooks to an agent's user settings, and taking them out again."""

from __future__ import annotations

import os
import shlex
import sys
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path

from memtui.actions.action import Action
from memtui.actions.context import ActionContext
from memtui.actions.plan import ActionPlan
from memtui.agents.hooks import HOOKS
from memtui.errors import Refused
from memtui.formats.hook_settings import STATUS_LINE, HookSettings
from memtui.hooks.event import AGENTS
from memtui.ledger.journal import EVERYWHERE
from memtui.ledger.marks import Address, Mark, MarkKind
from memtui.model import Delete, Entry, Restore
from memtui.stores.base import Store
from memtui.workspace.open_store import OpenStore
from memtui.workspace.workspace import Workspace


def settings_of(workspace: Workspace, agent: str) -> OpenStore:
    return workspace.open_store(HookSettings(HOOKS[agent].settings_file(workspace.places), "user"))


def hook_command(agent: str) -> str:
    """Return a command that needs no PATH, imports nothing from a project, and cannot fail."""
    script = Path(sys.executable).with_name("memtui")
    program = [str(script)] if script.is_file() else [sys.executable, "-P", "-m", "memtui"]
    folders = [
        f"{name}={shlex.quote(os.path.abspath(os.path.expanduser(value)))}"
        for name in ("MEMTUI_HOME", "MEMTUI_CACHE")
        if (value := os.environ.get(name))
    ]
    return " ".join([*folders, shlex.join([*program, "hook", agent]), "|| true"])


def wanted_settings(store: Store, agent: str, only_status_line: bool) -> str:
    """Return a settings file that holds nothing but what `Setup` adds."""
    entries = _meant(HOOKS[agent].entries(hook_command(agent)), only_status_line)
    image = store.apply(store.parse({}), [Restore(entry, None) for entry in entries], 0.0)
    return image[str(store.path)].decode()


def _meant(entries: Iterable[Entry], only_status_line: bool) -> list[Entry]:
    return [entry for entry in entries if entry.id == STATUS_LINE or not only_status_line]


@dataclass(frozen=True)
class Setup(Action):
    agent: str
    remove: bool = False
    only_status_line: bool = False
    """For the plugin, which brings the hooks but cannot set a status line."""

    verb = "setup"

    def stores(self, context: ActionContext) -> Iterable[str]:
        return [settings_of(context.workspace, self.agent).identity]

    def plan(self, plan: ActionPlan) -> str:
        (draft,), hooks, name = plan.drafts.values(), HOOKS[self.agent], AGENTS[self.agent]
        if self.only_status_line and not hooks.has_status_line:
            raise Refused(f"{name} has no status line that memtui can set")
        what = "status line" if self.only_status_line else "hooks"
        present = {entry.id: entry for entry in _meant(draft.snapshot.entries, self.only_status_line)}
        wanted = [] if self.remove else _meant(hooks.entries(hook_command(self.agent)), self.only_status_line)
        if wanted and STATUS_LINE in draft.snapshot.parsed.keys() - present.keys():
            wanted = [entry for entry in wanted if entry.id != STATUS_LINE]
            plan.remarks.append("your own status line stays; add `memtui summary` to it to see what waits")
        stale = [Delete(entry) for entry in present.values() if entry.id not in {each.id for each in wanted}]
        missing = [
            Restore(entry, present.get(entry.id))
            for entry in wanted
            if entry.id not in present or present[entry.id].text != entry.text
        ]
        if not draft.edit([*stale, *missing]):
            have = "do not have" if self.remove else "already have"
            return f"left {name}'s settings alone: they {have} memtui's {what}"
        # A settings file is never open, so this mark is what lets undo find the action.
        plan.marks[Address(EVERYWHERE, MarkKind.SETUP, self.agent)] = Mark(os.urandom(4).hex())
        if self.remove:
            return f"took memtui's {what} out of {name}'s settings"
        plan.remarks += [hooks.remark, f"`memtui setup {self.agent} --remove` takes it back"]
        return f"added memtui's {what} to {name}'s settings"
