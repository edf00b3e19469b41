"""The note that tells Codex's next consolidation what a person changed.

The old claim is still in the summaries of past runs, which Codex rebuilds from its database.
"""

from __future__ import annotations

import re
from collections.abc import Callable, Sequence

from memtui.model import Entry
from memtui.stores.draft import Change

_MOST_QUOTED = 50
_OPENING = (
    "The user reviewed {file} and made the changes below. Keep them, and do not bring an earlier wording "
    "back from rollout summaries or older notes. A later note overrides this one. "
    "This note is no memory in itself."
)


def correction_text(file: str, changes: Sequence[Change], may_quote: Callable[[Entry], bool]) -> str:
    """Texts are quoted whole and unindented, so that a later purge or redaction finds them."""

    def quoted(label: str, entry: Entry) -> str:
        if not may_quote(entry):
            return f"{label} a text that is not repeated here; see the diff of {file}."
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", entry.full_text))])
        return f"{label}\n{fence}\n{entry.full_text}\n{fence}"

    paragraphs = [_OPENING.format(file=file)]
    for before, after in changes[:_MOST_QUOTED]:
        if before and after:
            paragraphs.append(f"{quoted('Replaced:', before)}\n{quoted('With:', after)}")
        elif entry := before or after:
            paragraphs.append(quoted("Removed:" if before else "Added:", entry))
    if len(changes) > _MOST_QUOTED:
        paragraphs.append(f"The diff of {file} shows {len(changes) - _MOST_QUOTED} more.")
    return "\n\n".join(paragraphs)
