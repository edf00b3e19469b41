"""`memtui hook AGENT`. It skips the parser, answers most events at once, and never blocks the agent."""

from __future__ import annotations

import json
import sys

from memtui.hooks.event import AGENTS, HookEvent
from memtui.hooks.status import Status
from memtui.shell_variables import RestoredVariables

_LONGEST_EVENT = 32 << 20


def hook(words: list[str]) -> int:
    """The status is 0, or 1 for a misspelt agent. Never 2, on which an agent refuses the tool call."""
    agent = next((word.lower() for word in words if word.lower() in AGENTS), None)
    if agent is None:
        print(f"memtui: hook takes one of {', '.join(AGENTS)}", file=sys.stderr)
        return 1
    try:
        RestoredVariables()
        if answer := _answer(HookEvent(agent, json.loads(sys.stdin.buffer.read(_LONGEST_EVENT)))):
            print(answer, flush=True)
    except (Exception, KeyboardInterrupt):  # Silent, since an agent may show or act on standard error.
        pass
    return 0


def _answer(event: HookEvent) -> str:
    status = Status(event.cwd)
    if event.moment == "status" and status.line_is_current():
        return status.line
    if not event.moment:
        return ""
    is_only_a_check = event.moment == "before" or (event.moment == "after" and status.memory_is_unchanged())
    if is_only_a_check and not event.may_name_memory(status.files):
        return ""
    from memtui.cli.hook_answers import answer

    return answer(event, status)
