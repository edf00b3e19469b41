"""Carries a change to claude-mem's rows into the blocks that it has generated in instruction files.

It rewrites a block only when the agent next works in that folder, and until then the old title is given.
"""

from __future__ import annotations

from collections.abc import Sequence

from memtui.actions.plan import ActionPlan
from memtui.stores.markdown.generated import generated_span, is_generated
from memtui.stores.shapes.markdown_file import MarkdownFileStore
from memtui.workspace.open_store import OpenStore

_FORMAT = "claude-mem"


def files_with_blocks(written: Sequence[OpenStore], open_stores: Sequence[OpenStore]) -> list[OpenStore]:
    """Return the other files that an action on the `written` stores may have to change."""
    projects = {each.project for each in written if each.store.format == _FORMAT and each.project}
    return [
        each
        for each in (open_stores if projects else ())
        if each.project in projects and each not in written and not each.read_only
        if isinstance(each.store, MarkdownFileStore) and any(map(is_generated, each.snapshot.with_structure))
    ]


def update_blocks(plan: ActionPlan, files: Sequence[OpenStore]) -> None:
    if not files:
        return
    from memtui.formats.claude_mem.listings import relisted

    drafts = (draft for draft in plan.drafts.values() if draft.store.format == _FORMAT)
    changes = [(before, after) for draft in drafts for before, after in draft.changes if before]
    for file in files:
        draft = plan.drafts[file.identity]
        source = draft.snapshot.parsed.document.decoded
        span = generated_span(source.text)
        old = block = source.text[span.start : span.stop]
        for before, after in changes:
            block = relisted(block, before, after)
        if block != old:
            text = source.text[: span.start] + block + source.text[span.stop :]
            draft.replace({str(draft.store.path): source.encode(text)})
            plan.follow(file.identity, draft.changes)
            plan.remarks.append(f"also changed claude-mem's list in {draft.store.label}")
