"""What the agent will be told, by its owner's rules or by memtui's."""

from __future__ import annotations

import time
from collections.abc import Callable
from dataclasses import replace
from weakref import WeakKeyDictionary

from memtui.agents.start.agents import AGENTS
from memtui.detectors.flags import flags_of
from memtui.embeddings.text_tools import TextTools
from memtui.ledger.marks import MarkKind
from memtui.ledger.plan import Draft, Plan
from memtui.ledger.states import TrackedEntry
from memtui.model import Entry
from memtui.recall.agent_start import AgentStart
from memtui.recall.agreement import Agreement
from memtui.recall.answers import Answer, AnswerRow, Difference, Question
from memtui.recall.memtui_rules import MemtuiRules
from memtui.recall.owner_rules import OwnerRules
from memtui.review.overview import Alert
from memtui.review.queues import Queues
from memtui.review.readership import Agent, Readership
from memtui.stores.base import Snapshot
from memtui.stores.places import Places
from memtui.workspace.open_store import OpenStore, load_open_store
from memtui.workspace.workspace import Workspace

_COST_SECONDS = 600
"""A standing cost can change with no write, as when a handoff expires."""
_READERSHIP_SECONDS = 10


class Previewer:
    def __init__(self, workspace: Workspace, text_tools: TextTools, queues: Callable[[], Queues]) -> None:
        self._workspace, self._text_tools, self._queues = workspace, text_tools, queues
        self._memtui_rules = MemtuiRules(text_tools)
        self._owner_rules = OwnerRules(text_tools)
        self._agreement = Agreement(workspace.places, text_tools)
        self._costs: WeakKeyDictionary[Snapshot, tuple[object, int]] = WeakKeyDictionary()
        self._readership: Readership | None = None
        self._readership_until = 0.0

    def readership(self) -> Readership:
        """Return who reads the open stores. The agents' settings are read again every few seconds."""
        open_stores, known = self._workspace.open_stores, self._readership
        if not known or known.open_stores is not open_stores or time.monotonic() > self._readership_until:
            known = self._readership = Readership(self._workspace.places, open_stores)
            self._readership_until = time.monotonic() + _READERSHIP_SECONDS
        return known

    def agents(self) -> list[Agent]:
        """Return the agents on this machine that `Question.agent` can select."""
        return self.readership().agents()

    def _asked(self, question: Question, queues: Queues) -> list[OpenStore]:
        return [
            open_store
            for open_store in queues.open_stores.values()
            if question.store in (None, open_store.identity)
            and (not question.agent or question.agent in self.readership().read_by(open_store))
        ]

    def rules_for(self, question: Question, queues: Queues) -> Question:
        """Return the question, switched to memtui's rules if it has a query and no owner ranks."""
        open_stores = self._asked(question, queues)
        unranked = open_stores and not any(
            open_store.abilities.ranks or open_store.error for open_store in open_stores
        )
        return (
            replace(question, rules="memtui")
            if question.query.strip() and not question.boot and unranked
            else question
        )

    def answer(
        self, question: Question, queues: Queues | None = None, focus: TrackedEntry | None = None
    ) -> Answer:
        """Answer the question. The answer can also explain why `focus` is or is not in it."""
        queues = queues or self._queues()
        answer = self._answer(question, queues, focus)
        if answer.rules == "owner" and question.agent in AGENTS:
            folder = question.folder or self._workspace.places.cwd
            answer.remarks += filter(None, [self.readership().missed_by(question.agent, folder)])
        is_narrowed = answer.inexact and (question.k, question.budget, question.type) != (None, None, None)
        if answer.rules == "owner" and not (question.agent or is_narrowed):
            claims_all = question.boot and not (question.store or self._workspace.scope.paths)
            self._agreement.check(answer, list(queues.open_stores.values()), claims_all)
        return answer

    def _answer(self, question: Question, queues: Queues, focus: TrackedEntry | None = None) -> Answer:
        now = time.time() if question.as_of is None else question.as_of
        if self.rules_for(question, queues).rules == "owner":
            if question.agent in AGENTS:
                open_stores = list(queues.open_stores.values())
                places = Places.around(question.folder) if question.folder else self._workspace.places
                start = AgentStart(question.agent, places, open_stores, self._text_tools)
                return start.answer(question, focus)
            return self._owner_rules.answer(self._asked(question, queues), question, now, focus)
        answer = self._memtui_rules.answer(queues, question, now, focus)
        if question.rules == "owner":
            owners = " and ".join(
                dict.fromkeys(open_store.store.owner for open_store in self._asked(question, queues))
            )
            answer.remarks.append(f"no ranking by {owners}, so these are memtui's rules")
        return answer

    def if_saved(self, question: Question, plan: Plan, queues: Queues) -> Difference:
        """Return how the answer would differ if the plan were written."""
        open_stores, written = dict(queues.open_stores), list[Entry]()
        pins = {mark.value for at, mark in plan.marks.items() if mark and at.kind == MarkKind.PINNED}
        for store, draft in plan.drafts.items():
            open_stores[store], entries = self._drafted(open_stores[store], draft, pins)
            written += [entry for entry in entries if entry.fingerprint not in queues.findings.flags]
        found = zip(written, flags_of(written, self._workspace.settings.patterns), strict=True)
        flags = {**queues.findings.flags, **{entry.fingerprint: listed for entry, listed in found}}
        drafted = Queues(list(open_stores.values()), replace(queues.findings, flags=flags), queues.now)
        now, then = self.answer(question, queues), self._answer(question, drafted)
        then.inexact = then.inexact or now.inexact
        return Difference(then, _only_in(then, now), _only_in(now, then), now.tokens - then.tokens)

    def _drafted(self, open_store: OpenStore, draft: Draft, pins: set[str]) -> tuple[OpenStore, list[Entry]]:
        """Return the store as drafted, and the entries written. Saving would approve them."""
        drafted = load_open_store(draft.reader, self._workspace.ledger, True, draft.snapshot)
        written = {
            after: before and open_store.tracked_of(before) for before, after in draft.changes if after
        }

        def as_saved(tracked: TrackedEntry) -> TrackedEntry:
            old = written[tracked.entry] or tracked
            return tracked._replace(
                key=old.key,
                id=old.id,
                state="reviewed",
                pinned=old.pinned or tracked.entry.fingerprint in pins,
                before=None,
            )

        entries = [as_saved(tracked) if tracked.entry in written else tracked for tracked in drafted.entries]
        return replace(drafted, entries=[tracked for tracked in entries if tracked.state != "removed"]), list(
            written
        )

    def standing_cost(self, open_store: OpenStore) -> int:
        """Return the tokens that this store puts into every run."""
        now = time.time()
        terms = self._text_tools.exact_tokens, bool(open_store.error), now // _COST_SECONDS
        known, tokens = self._costs.get(open_store.snapshot, (None, 0))
        if known != terms:
            tokens = self._owner_rules.answer([open_store], Question(boot=True), now).tokens
            self._costs[open_store.snapshot] = terms, tokens
        return tokens

    def saved_queries(self, queues: Queues) -> list[tuple[Question, list[TrackedEntry]]]:
        """Return each saved query with the entries that must answer it, less the superseded ones."""
        saved = []
        for open_store in queues.open_stores.values():
            for query, mark in open_store.queries.items():
                places = ((queues.open_stores.get(store), key) for store, key in mark.detail["answers"])
                found = (home.by_key.get(key) or _vanished(home, key) for home, key in places if home)
                entries = [
                    tracked
                    for tracked in found
                    if not (tracked.entry.superseded_by and tracked.state == "reviewed")
                ]
                stores = {tracked.store for tracked in entries} or {open_store.identity}
                store = stores.pop() if len(stores) == 1 else None
                saved.append(
                    (
                        Question(query, mark.detail["rules"], budget=mark.detail["budget"], store=store),
                        entries,
                    )
                )
        return saved

    def alerts(self, queues: Queues) -> list[Alert]:
        alerts = []
        for question, entries in self.saved_queries(queues):
            for tracked in entries:
                if why := self._why_left_out(question, queues, tracked):
                    alerts.append(Alert(question.query, tracked, why))
        return alerts

    def _why_left_out(self, question: Question, queues: Queues, tracked: TrackedEntry) -> str | None:
        open_store = queues.open_stores[tracked.store]
        if tracked.key not in open_store.by_key:
            gone = "removed" if open_store.abilities.own_ids else "removed or rewritten"
            return "its store cannot be read" if open_store.error else gone
        row = self._answer(replace(question, as_of=queues.now), queues, tracked).row_of(tracked)
        return row.why if row else None


def _vanished(open_store: OpenStore, key: str) -> TrackedEntry:
    """Return a stand-in for an entry that was removed before it was approved. Only its id is known."""
    name = key.rpartition("@")[0] or key
    return TrackedEntry(
        open_store.identity, key, name, Entry("", name), "removed", False, len(open_store.entries)
    )


def _only_in(answer: Answer, other: Answer) -> list[AnswerRow]:
    elsewhere = {row.tracked.ref for row in other.hits}
    return [row for row in answer.hits if row.tracked.ref not in elsewhere]
