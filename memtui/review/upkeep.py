"""The upkeep list, shown as Fading: what is worth mending, with the most tokens saved first."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from memtui.detectors.structure import HOOK
from memtui.ledger.states import TrackedEntry
from memtui.model import Advice, Entry
from memtui.review.advice import has_faded
from memtui.review.queues import Queues
from memtui.review.remedies import Deletion, Remedy, Rewrite, StoreFit, StoreRepair, remedy_for
from memtui.review.troubles import store_troubles
from memtui.review.upkeep_row import Saving, UpkeepRow
from memtui.stores.notes import KeepsNotes
from memtui.stores.served import Hit, Request, Tools
from memtui.workspace.open_store import OpenStore

KINDS = (
    "finished",
    "faded",
    "deadline",
    "missing-file",
    "dangling",
    "orphan",
    "front-matter",
    "index-mismatch",
    "long-index-line",
)
"""The kinds of advice that can have a remedy."""


class UpkeepList:
    """Gives the rows for some queues, and the same list for as long as they and the tokenizer stay."""

    def __init__(self, tools: Tools) -> None:
        self._tools = tools
        self._last: tuple[object, list[UpkeepRow]] = None, []

    def rows(self, queues: Queues, kinds: Collection[str] | None = None) -> list[UpkeepRow]:
        """Return the stores in trouble, then the entries. With `kinds`, remedies mend only those."""
        asked = queues, self._tools.exact_tokens, kinds
        last_asked, rows = self._last
        if last_asked == asked:
            return rows
        given = {
            store: self._given_at_start(queues.open_stores[store], queues.now)
            for store in {tracked.store for tracked in queues.fading}
        }
        entries = [
            row
            for tracked in queues.fading
            if (row := self._entry_row(queues, tracked, given[tracked.store], kinds))
        ]
        entries.sort(key=lambda row: (-row.saves.at_start, -row.saves.on_demand, not _misleads(row)))
        rows = [
            row for open_store in queues.open_stores.values() for row in _store_rows(open_store)
        ] + entries
        self._last = asked, rows
        return rows

    def _given_at_start(self, open_store: OpenStore, now: float) -> dict[Entry, Hit]:
        if open_store.error or open_store.snapshot.owner_error:
            return {}
        served = open_store.store.serve(open_store.snapshot, Request(now, boot=True), self._tools)
        return {hit.entry: hit for hit in served.hits}

    def _entry_row(
        self, queues: Queues, tracked: TrackedEntry, given: dict[Entry, Hit], kinds: Collection[str] | None
    ) -> UpkeepRow | None:
        open_store, advice = queues.open_stores[tracked.store], queues.stale_advice(tracked)
        decay = queues.decay(tracked)
        if has_faded(open_store, tracked, queues.now):
            advice.append(Advice("faded", f"has faded with age, to {decay:.2f}"))
        # Conflict markers stay in view, since they forbid every remedy.
        advice = [each for each in advice if kinds is None or each.kind in (*kinds, "conflict-markers")]
        if not advice:
            return None
        remedy = remedy_for(tracked.entry, advice, open_store.abilities, decay)
        if open_store.read_only or not _may_be_applied(queues, tracked, remedy):
            remedy = None
        saving = self._saving(tracked.entry, remedy, given.get(tracked.entry))
        return UpkeepRow(tracked.store, tracked, advice, remedy, saving)

    def _saving(self, entry: Entry, remedy: Remedy | None, hit: Hit | None) -> Saving:
        count, exact = self._tools.count, self._tools.exact_tokens
        if isinstance(remedy, Deletion):
            given_whole = hit is not None and entry.text in hit.text
            return Saving(hit.tokens if hit else 0, 0 if given_whole else count(entry.text), exact)
        if isinstance(remedy, Rewrite) and hit and HOOK in remedy.fields:
            saved = count(dict(entry.fields).get(HOOK, "")) - count(remedy.fields[HOOK])
            return Saving(max(saved, 0), 0, exact)
        return Saving()


def _may_be_applied(queues: Queues, tracked: TrackedEntry, remedy: Remedy | None) -> bool:
    """A pin is never deleted, and words that may be an attack or a secret are never copied to the index."""
    if isinstance(remedy, Rewrite) and remedy.fields:
        return queues.is_scanned(tracked) and not queues.flags(tracked)
    return not (tracked.pinned and isinstance(remedy, Deletion))


def _misleads(row: UpkeepRow) -> bool:
    """Whether the entry tells the agent something false, which is worse than being old or unlisted."""
    return any(
        advice.kind not in ("faded", "orphan", "front-matter", "shared-lesson", "never-read")
        for advice in row.advice
    )


def _store_rows(open_store: OpenStore) -> Iterator[UpkeepRow]:
    for trouble in store_troubles(open_store):
        yield UpkeepRow(open_store.identity, None, [trouble], _store_remedy(open_store, trouble))


def _store_remedy(open_store: OpenStore, trouble: Advice) -> Remedy | None:
    if open_store.read_only:
        return None
    if trouble.kind == "damaged" and open_store.repair:
        return StoreRepair()
    is_over = any(gauge.used > gauge.limit for gauge in open_store.snapshot.gauges)
    return (
        StoreFit()
        if trouble.kind == "full" and is_over and isinstance(open_store.store, KeepsNotes)
        else None
    )
