"""All that an agent may do through memtui, and every word that it is told in return."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Self

from memtui.actions.by_agent import AgentAdd, AgentChange
from memtui.actions.delete import DeleteEntries
from memtui.actions.edit import EditEntries
from memtui.actions.merge import MergeEntries
from memtui.actions.move import MoveEntries
from memtui.actions.proposals import AlreadyProposed, Proposable, Propose
from memtui.actions.run import NeedsConsent
from memtui.actions.supersede import SupersedeEntries
from memtui.core import Core
from memtui.detectors.mask import masked
from memtui.embeddings.text_tools import TextTools
from memtui.errors import MemtuiError, Refused, Unreadable
from memtui.ledger.proposals import ProposalVerb
from memtui.ledger.states import TrackedEntry
from memtui.recall.answers import OVER_BUDGET, Question
from memtui.recall.candidates import PASSING_TYPES, Handles
from memtui.recall.memtui_rules import withholding
from memtui.review.audit import audit_brief
from memtui.review.queues import Queues
from memtui.settings import load_settings, settings_path
from memtui.shell_variables import RestoredVariables
from memtui.stores.base import Duplicate
from memtui.text.safe import one_line
from memtui.workspace.open_store import OpenStore
from memtui.workspace.scope import Scope

MODEL_PATIENCE = 20.0
"""Seconds from the start for which a call waits for a download. Clients give up after about a minute."""
_HANDSHAKE_SECONDS = 0.5
"""The warm-up waits this long, or for the first call, so that it does not slow the handshake."""
_QUOTED_WORDS, _QUOTED_CHARACTERS = 4, 12
_NOTHING = "No memory matches."
_CORRECT_IT = "That one's words differ from yours, which are lost unless you give them to memory_update."
_HOW_TO_PROPOSE = "Call the tool memory_propose, once for each change, with the ids as they stand below."
_UNREADABLE = "{} cannot be read; a person can see why with `memtui stores`"


class AgentAccess:
    """Calls may come from any thread, and take turns. Each sees the stores as they are, fully scanned."""

    def __init__(self, scope: Scope, reviewed_only: bool, tell_person: Callable[[str], None]) -> None:
        self._variables = RestoredVariables()
        self._scope = scope
        self._core = Core(scope, unread=True)
        self._reviewed_only = reviewed_only
        self._tell_person = tell_person
        self._turn = threading.Lock()
        self._wanted = threading.Event()
        self._loaded = threading.Event()
        self._patient_until = time.monotonic() + MODEL_PATIENCE
        self._closing = threading.Event()
        self._scanned: object = None
        self._is_outdated = False

    def __enter__(self) -> Self:
        self._start_warm_up()
        return self

    def __exit__(self, *error: object) -> None:
        self._closing.set()
        self._core.text_tools.vectors.close()
        self._loaded.set()
        with self._turn:  # A call or a scan that is under way ends before the core closes.
            self._core.close()

    def _start_warm_up(self) -> None:
        self._loaded = threading.Event()
        threading.Thread(
            target=self._warm_up, args=(self._core.text_tools, self._loaded), daemon=True
        ).start()

    def _warm_up(self, text_tools: TextTools, loaded: threading.Event) -> None:
        self._wanted.wait(_HANDSHAKE_SECONDS)
        try:
            if self._closing.is_set():
                return
            text_tools.tokens.load()
            if text_tools.vectors.load():
                text_tools.vectors.warm()
            elif text_tools.vectors.problem:
                self._tell_person(
                    f"working on keywords, so the scan is partial: {text_tools.vectors.problem}"
                )
            text_tools.patient = True
        finally:
            loaded.set()
        with suppress(MemtuiError), self._visit():  # So that the first call finds the scan done.
            pass

    def read(self, question: Question) -> str:
        with self._visit() as queues:
            question = replace(question, rules="memtui", reviewed_only=self._reviewed_only)
            answer = self._core.preview.answer(question, queues)
            if answer.text:
                return answer.text
            if any(open_store.error for open_store in queues.open_stores.values()):
                raise MemtuiError(_UNREADABLE.format("a store"))
            crowded = any(row.why == OVER_BUDGET for row in answer.left_out) or answer.withheld
            said = "Nothing fits the budget." if crowded else _NOTHING
            return said if self._core.text_tools.count(said) <= (answer.budget or 0) else ""

    def write(self, text: str, type: str | None, agent: str) -> str:
        with self._visit() as queues:
            core = self._core
            open_store = core.workspace.open_store(core.workspace.store_for_new_entries())
            try:
                _refuse_repeat(open_store, text, type)
                outcome = core.run(AgentAdd(open_store, text, type, None, agent))
            except Duplicate as duplicate:
                queues, twin = (
                    self._current(),
                    core.workspace.open_store(open_store.identity).tracked_of(duplicate.existing),
                )
                if twin and not withholding(queues, twin, self._reviewed_only):
                    advice = "" if _words(twin.entry.text) == _words(text) else f" {_CORRECT_IT}"
                    return f"Not saved: it duplicates {Handles(queues).of(twin)}.{advice}"
                return "Not saved: it duplicates a memory that is withheld for review."
            # Whether it was flagged is not told: that would help to word it past the scan.
            names = [Handles(core.queues()).of(tracked) for tracked in outcome.entries]
            return f"{' '.join(['Saved', *names])}. {self._awaiting()}"

    def update(self, name: str, text: str | None, type: str | None) -> str:
        with self._visit() as queues:
            if text is None and type is None:
                raise Refused("nothing to change: give text or type")
            tracked = _named(queues, name)
            self._core.run(AgentChange(tracked, text, type))
            after = self._core.queues()
            # Where ids come from the text, an entry that was never approved gets a new one.
            arrived = (
                other for other in after.open_stores[tracked.store].entries if not queues.current(other)
            )
            now = after.current(tracked)
            now = now if now and now.state != "removed" else next(arrived, tracked)
            return f"Updated {Handles(after).of(now)}. {self._awaiting()}"

    def forget(self, name: str) -> str:
        with self._visit() as queues:
            self._core.run(AgentChange(_named(queues, name), None, None, forget=True))
            return f"Forgot {one_line(name)}."

    def audit(self) -> str:
        with self._visit() as queues:
            return audit_brief(
                queues,
                Handles(queues).of,
                _HOW_TO_PROPOSE,
                lambda tracked: not withholding(queues, tracked, self._reviewed_only),
            )

    def propose(
        self,
        verb: ProposalVerb,
        names: Sequence[str],
        why: str,
        text: str | None,
        other: str | None,
        agent: str,
    ) -> str:
        """`other` is the id of the entry that supersedes, or the path of the store to move to."""
        with self._visit() as queues:
            entries = [_named(queues, name) for name in names]
            action = _proposable(queues, verb, entries, text, other)
            try:
                said = self._core.run(Propose(action, why, agent)).summary
            except AlreadyProposed as known:
                said = str(known)
            return f"{said[:1].upper()}{said[1:]}."

    def _awaiting(self) -> str:
        state = "not served" if self._reviewed_only else "marked unreviewed"
        return f"The text is {state} until a person approves it."

    @contextmanager
    def _visit(self) -> Iterator[Queues]:
        self._wanted.set()
        with self._turn:
            try:
                self._follow_settings()
                self._loaded.wait(max(self._patient_until - time.monotonic(), 0.0))
                yield self._current()
            except Unreadable as error:
                what = "the settings" if error.path == settings_path() else "a store"
                raise MemtuiError(_UNREADABLE.format(what)) from None
            except NeedsConsent as error:
                raise Refused(
                    f"{error.open_store.store.label} is read-only: {error.open_store.hazard}"
                ) from None
            except MemtuiError as error:
                raise MemtuiError(self._fit_to_tell(str(error))) from None
            except OSError as error:
                raise MemtuiError(error.strerror or "a file could not be read or written") from None

    def _follow_settings(self) -> None:
        """Start afresh if the person has changed the settings, or has begun to use another ledger."""
        self._stop_if_closing()
        self._is_outdated |= self._variables.refresh() or load_settings() != self._core.settings
        if self._is_outdated:
            fresh = Core(self._scope, unread=True)
            self._core.close()
            self._core, self._scanned, self._is_outdated = fresh, None, False
            self._patient_until = time.monotonic() + MODEL_PATIENCE
            self._start_warm_up()

    def _current(self) -> Queues:
        core = self._core
        self._stop_if_closing()
        core.workspace.rediscover()
        core.workspace.open_all()
        if (state := (core.workspace.open_stores, core.text_tools.vectors.ready)) != self._scanned:
            for _ in core.scanner.steps(cancelled=self._closing.is_set):
                self._stop_if_closing()
            self._stop_if_closing()
            self._scanned = state
        for notice in core.workspace.take_notices():
            self._tell_person(notice)
        return core.queues()

    def _stop_if_closing(self) -> None:
        if self._closing.is_set():
            raise MemtuiError("the server is closing")

    def _fit_to_tell(self, message: str) -> str:
        """A format words its refusals for a person, and may quote an entry in them."""
        queues, words = self._core.queues(), message.split()
        runs = [" ".join(words[at : at + _QUOTED_WORDS]) for at in range(len(words) - _QUOTED_WORDS + 1)]
        for tracked in queues.living:
            if withholding(queues, tracked, self._reviewed_only) or not queues.is_scanned(tracked):
                pieces = [tracked.id, tracked.entry.subject, *(text for _, text in tracked.entry.readable())]
                for piece in pieces:
                    whole = len(piece) >= _QUOTED_CHARACTERS and piece in message
                    if whole or any(run in piece for run in runs):
                        return "not done, for a reason that involves a memory that is withheld for review"
        return one_line(masked(message))


def _named(queues: Queues, name: str) -> TrackedEntry:
    """Return the entry with this id. Not by `Workspace.find`, whose names may hold a path."""
    name = name.strip()
    bare = name.partition("@")[0]
    entries = [
        tracked
        for tracked in queues.living
        if tracked.id == name or (Handles.bare(tracked) == bare and name in (bare, Handles.full(tracked)))
    ]
    if len(entries) > 1:
        choices = (
            f"{Handles.full(tracked)} in {queues.open_stores[tracked.store].store.label}"
            for tracked in entries
        )
        raise Refused(f"several memories have that id; give one of {', '.join(choices)}")
    if not entries:
        raise Refused("no memory has that id; memory_recall gives the ids")
    return entries[0]


def _proposable(
    queues: Queues, verb: ProposalVerb, entries: Sequence[TrackedEntry], text: str | None, other: str | None
) -> Proposable:
    match verb:
        case "edit" if text and len(entries) == 1:
            return EditEntries(entries, text)
        case "merge":
            return MergeEntries(entries, text)
        case "supersede" if bool(text) != bool(other):
            return SupersedeEntries(entries, _named(queues, other) if other else None, text)
        case "move" if other:
            # Only a store that is already open: an agent must not get memtui to read a path of its choice.
            if to := queues.open_stores.get(os.path.realpath(os.path.expanduser(other))):
                return MoveEntries(entries, to)
            raise Refused("`to` must be the path of a store that is open, such as the project's CLAUDE.md")
        case "delete":
            return DeleteEntries(entries)
    raise Refused("an edit takes one id and `text`; a supersede, `by` or `text`; a move, `to`")


def _refuse_repeat(open_store: OpenStore, text: str, type: str | None) -> None:
    """Most owners would save the same words twice. A repeated handoff is news, as it is the latest."""
    words = _words(text)
    for entry in open_store.snapshot.entries if words and type not in PASSING_TYPES else ():
        if not entry.superseded_by and _words(entry.text) == words:
            raise Duplicate(entry)


def _words(text: str) -> list[str]:
    return text.casefold().split()
