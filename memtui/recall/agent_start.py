"""The answer for one agent: all that it is given at its start, joined with the entries of the open stores."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence
from pathlib import Path

from memtui.agents.start.agents import AGENTS, start_of
from memtui.agents.start.claude_index import cleaned
from memtui.agents.start.start import Part, Span, Start
from memtui.embeddings.text_tools import TextTools
from memtui.formats.claude_code import ClaudeCode
from memtui.ledger.states import TrackedEntry
from memtui.model import Entry
from memtui.recall.answers import Answer, AnswerRow, GivenFile, Question, StoreAnswer, fitted
from memtui.stores.markdown import MarkdownBlock, entry_text
from memtui.stores.places import Places
from memtui.stores.served import Request
from memtui.workspace.open_store import OpenStore


class AgentStart:
    """Works out one answer. The open stores' bytes stand in for the disk's, so it agrees with the screen."""

    def __init__(
        self,
        agent: str,
        places: Places,
        open_stores: Sequence[OpenStore],
        text_tools: TextTools,
        is_asked: bool = True,
    ):
        self._name, self._text_tools, self._open_stores = AGENTS[agent].name, text_tools, open_stores
        self._holders: dict[str, OpenStore] = {}
        self._bytes: dict[str, bytes] = {}
        for open_store in open_stores:
            path = str(open_store.store.path)
            for file, data in () if open_store.error else open_store.snapshot.image.items():
                real = open_store.identity + file[len(path) :] if file.startswith(path) else file
                real = os.path.realpath(real) if real.endswith("MEMORY.md") else real
                self._holders[real], self._bytes[real] = open_store, data
        self._start: Start = start_of(agent, places, self._bytes, is_asked)
        for store in (each.store for each in open_stores if each.entries):
            if agent in store.readers and not store.entries_are_folders:
                self._start.doubt(
                    f"a hook of {store.owner} adds its own text; `--for {store.format}` shows it"
                )

    def answer(self, question: Question, focus: TrackedEntry | None) -> Answer:
        count, start = self._text_tools.count, self._start
        text = "".join(part.text for part in start.parts).rstrip()
        answer = Answer("owner", tokens=count(text), text=text, inexact=start.doubts, remarks=start.remarks)
        by_file: dict[Path, list[Part]] = {}
        for part in start.parts:
            by_file.setdefault(part.path, []).append(part)
        costs: dict[str, int] = {}
        for path, parts in by_file.items():
            holder = self._holders.get(os.path.realpath(path))
            rows = list(self._rows(holder, parts)) if holder else []
            sent = "".join(part.text for part in parts).rstrip()
            answer.files.append(
                GivenFile(path, parts[0].kind, sent, count(sent), rows, start.cuts.get(path, ""))
            )
            answer.hits += rows
            if holder:
                costs[holder.identity] = costs.get(holder.identity, 0) + answer.files[-1].tokens
        loaded = set(map(os.path.realpath, by_file))
        answer.passed_over = {Path(real): why for real, why in start.left_out.items() if real not in loaded}
        answer.stores = [StoreAnswer(store, None, cost) for store, cost in costs.items()]
        given = {row.tracked.ref for row in answer.hits}
        for open_store in self._open_stores:
            if open_store.identity in costs or open_store.identity in start.left_out:
                answer.left_out += (row for row in self._left_out(open_store) if row.tracked.ref not in given)
        self._narrow(answer, question)
        if focus and not answer.row_of(focus):
            why = "removed" if focus.state == "removed" else f"{self._name} does not load it here"
            answer.focus = AnswerRow(focus, focus.entry.text, count(focus.entry.text), why=why)
        return answer

    def _rows(self, holder: OpenStore, parts: Sequence[Part]) -> Iterator[AnswerRow]:
        for entry, text in self._given(holder, parts):
            if tracked := holder.tracked_of(entry):
                tokens = self._text_tools.count(text)
                yield AnswerRow(tracked, text, tokens, unreviewed=tracked.state != "reviewed")

    def _given(self, holder: OpenStore, parts: Sequence[Part]) -> Iterator[tuple[Entry, str]]:
        real = os.path.realpath(parts[0].path)
        spans = _joined([span for part in parts for span in part.spans])
        source = self._bytes[real].decode("utf-8-sig", "replace")
        if spans and isinstance(holder.store, ClaudeCode) and parts[0].kind == "index":
            served = holder.store.serve(holder.snapshot, Request(0, boot=True), self._text_tools)
            for hit in served.hits:
                is_own_line = isinstance(hit.entry.place, MarkdownBlock)
                if text := cleaned(_within(hit.entry, source, spans) if is_own_line else hit.text):
                    yield hit.entry, text
            return
        for entry in holder.snapshot.entries:
            if entry.file and os.path.realpath(entry.file) != real:
                continue
            if not isinstance(entry.place, MarkdownBlock):
                if entry.file or len(holder.snapshot.image) == 1:
                    sent = parts[0].text.strip()
                    sent = sent.rpartition("\n")[2] if parts[0].kind == "index" else sent
                    yield entry, entry.text if spans else sent
            elif text := _within(entry, source, spans):
                yield entry, text

    def _left_out(self, open_store: OpenStore) -> Iterator[AnswerRow]:
        store, why = open_store.store, self._start.left_out.get(open_store.identity)
        reasons = dict.fromkeys(open_store.snapshot.entries, why or "it is not loaded at the start")
        if not why and isinstance(store, ClaudeCode) and not open_store.error:
            served = store.serve(open_store.snapshot, Request(0, boot=True), self._text_tools)
            reasons |= {left.entry: left.why for left in served.left_out}
        for entry, reason in reasons.items():
            if store.entries_are_folders and entry.file:
                reason = self._start.left_out.get(os.path.realpath(entry.file), reason)
            if tracked := open_store.tracked_of(entry):
                yield AnswerRow(tracked, entry.caption, self._text_tools.count(entry.caption), why=reason)

    def _narrow(self, answer: Answer, question: Question) -> None:
        """Apply the person's own limits, which the agent does not know."""
        budget = answer.budget = question.budget
        kept = answer.hits[: question.k]
        cut = [row._replace(why=f"not in the top {question.k}") for row in answer.hits[len(kept) :]]
        if not cut and (budget is None or answer.tokens <= budget):
            return

        def cost(rows: Sequence[AnswerRow]) -> int:
            return max(
                sum(row.tokens for row in rows), self._text_tools.count("\n".join(row.text for row in rows))
            )

        kept, over = (kept, []) if budget is None else fitted(kept, budget, cost)
        answer.inexact.append(f"cut to your limits; {self._name} is given {answer.tokens:,} tokens")
        answer.hits, answer.left_out = kept, over + cut + answer.left_out
        answer.files, answer.passed_over = [], {}
        answer.text, answer.tokens = "\n".join(row.text for row in kept), cost(kept)


def _joined(spans: Sequence[Span]) -> list[Span]:
    joined: list[Span] = []
    for span in sorted(spans):
        if joined and span.start <= joined[-1].end:
            joined[-1] = Span(joined[-1].start, max(joined[-1].end, span.end))
        else:
            joined.append(span)
    return joined


def _within(entry: Entry, source: str, spans: Sequence[Span]) -> str:
    """Return as much of a Markdown entry's text as the spans hold."""
    block: MarkdownBlock = entry.place
    touching = [span for span in spans if span.start < block.tail and block.body < span.end]
    pieces = [source[max(span.start, block.body) : min(span.end, block.tail)] for span in touching]
    if len(pieces) == 1 and pieces[0].strip() == source[block.body : block.tail].strip():
        return entry.text
    if touching and touching[0].start <= block.body:
        pieces[0] = entry_text.text_of(pieces[0], entry.raw.get("marker", ""))
    return "\n".join(filter(None, map(str.strip, pieces)))
