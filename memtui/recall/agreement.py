"""Checks the stores' own previews against the agents' starts, so that none claims to be exact and is not."""

from __future__ import annotations

import re
import time
from collections.abc import Sequence
from typing import NamedTuple

from memtui.agents.start.agents import AGENTS, in_use, likely_agents
from memtui.embeddings.text_tools import TextTools
from memtui.formats.claude_code import ClaudeCode
from memtui.recall.agent_start import AgentStart
from memtui.recall.answers import Answer, AnswerRow, Question
from memtui.stores.places import Places
from memtui.stores.shapes.markdown_file import MarkdownFileStore
from memtui.workspace.open_store import OpenStore

_SECONDS = 10
"""How long a start is kept. Settings can change it with no write to a store."""


class _WorkedOut(NamedTuple):
    until: float
    snapshots: list[object]
    starts: dict[str, Answer]


class Agreement:
    def __init__(self, places: Places, text_tools: TextTools) -> None:
        self._places, self._text_tools = places, text_tools
        self._known = _WorkedOut(0, [], {})

    def check(self, answer: Answer, open_stores: Sequence[OpenStore], claims_all: bool) -> None:
        """Add to `answer` why it is approximate. With `claims_all` it stands for a whole start."""
        theirs = {each.identity for each in open_stores if _may_be_in_a_start(each)}
        for at, part in enumerate(answer.stores):
            if part.store in theirs and not part.inexact:
                why = self._why_store_differs(_said(answer.hits, part.store), part.store, open_stores)
                answer.stores[at] = part._replace(inexact=why)
                answer.inexact += [why] if why and why not in answer.inexact else []
        if claims_all and not answer.inexact and all(row.tracked.store in theirs for row in answer.hits):
            answer.inexact += self._why_whole_differs(answer, open_stores)

    def _starts(self, open_stores: Sequence[OpenStore]) -> dict[str, Answer]:
        known, snapshots = self._known, list[object](each.snapshot for each in open_stores)
        if time.monotonic() > known.until or [*map(id, snapshots)] != [*map(id, known.snapshots)]:
            starts = {
                name: AgentStart(name, self._places, open_stores, self._text_tools, is_asked=False).answer(
                    Question(), None
                )
                for name in in_use(self._places) or likely_agents(self._places)
            }
            known = self._known = _WorkedOut(time.monotonic() + _SECONDS, snapshots, starts)
        return known.starts

    def _why_store_differs(self, said: list[object], store: str, stores: Sequence[OpenStore]) -> str | None:
        starts = self._starts(stores)
        given = {name: words for name, start in starts.items() if (words := _said(start.hits, store))}
        if other := next((name for name, words in given.items() if words != said), None):
            return f"{AGENTS[other].name} gets other text of it; `--for {other}` shows what"
        for name, start in starts.items() if said and not given else ():
            if why := next((row.why for row in start.left_out if row.tracked.store == store), None):
                return f"{AGENTS[name].name} does not get it here: {why}"
        return None

    def _why_whole_differs(self, answer: Answer, open_stores: Sequence[OpenStore]) -> list[str]:
        starts = self._starts(open_stores)
        given = {name: start for name, start in starts.items() if start.text}
        for name, start in given.items():
            has_more = start.remarks or not all(file.rows for file in start.files)
            if has_more or _said(start.hits) != _said(answer.hits):
                return [f"{AGENTS[name].name} gets other text, or in another order; `--for {name}` shows it"]
        if answer.hits and not given:
            return ["none of your agents gets this at its start here"]
        return list(dict.fromkeys(why for start in starts.values() for why in start.inexact))


def _may_be_in_a_start(open_store: OpenStore) -> bool:
    return isinstance(open_store.store, MarkdownFileStore | ClaudeCode)


def _said(rows: Sequence[AnswerRow], store: str | None = None) -> list[object]:
    """Return each entry with its words. List markers are left out, as only some previews keep them."""
    return [
        (row.tracked.ref, re.findall(r"[^\W\d]+", row.text))
        for row in rows
        if store in (None, row.tracked.store) and not row.tracked.entry.scaffold
    ]
