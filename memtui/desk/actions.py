"""Everything that a person or an agent can do, as `desk.act`."""

from __future__ import annotations

from memtui.desk.arranging import Arranging
from memtui.desk.reviewing import Reviewing
from memtui.desk.rewinding import Rewinding
from memtui.desk.secrecy import Secrecy
from memtui.desk.writing import Writing


class Actions(Reviewing, Writing, Arranging, Rewinding, Secrecy):
    """Each returns an `Outcome`, or raises a `MemtuiError` having written nothing."""
