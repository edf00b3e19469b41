"""Everything that a person or an agent can do, as `desk.act`."""

from __future__ import annotations

from memtui.actions.approve import Reviewing
from memtui.actions.delete import Arranging
from memtui.actions.edit import Writing
from memtui.actions.redact import Secrecy
from memtui.actions.undo import Rewinding


class Actions(Reviewing, Writing, Arranging, Rewinding, Secrecy):
    """Each returns an `Outcome`, or raises a `MemtuiError` having written nothing."""
