"""The report as a JSON document."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any

from memtui.cli.output import reference
from memtui.core import Core
from memtui.detectors.mask import masked, masked_field
from memtui.ledger.states import TrackedEntry
from memtui.model import DAY, Advice, Entry, Finding
from memtui.review.advice import quoted_sentence
from memtui.review.flags import quote_of
from memtui.review.groups import Group
from memtui.review.queues import Queues
from memtui.review.store_facts import can_do
from memtui.review.troubles import store_troubles
from memtui.review.upkeep_row import UpkeepRow
from memtui.stores.entry_files import path_of
from memtui.text.times import iso_time
from memtui.workspace.lookup import qualified_ids
from memtui.workspace.open_store import OpenStore


def report_document(core: Core, queues: Queues, reveal: bool) -> dict[str, Any]:
    def groups(listed: Sequence[Group]) -> list[list[dict[str, str]]]:
        return [[reference(core, tracked) for tracked in group.entries] for group in listed]

    qualified = qualified_ids(queues.open_stores.values(), core.workspace.places.cwd)
    return {
        "embedder": core.text_tools.embedder_name,
        "tokenizer": core.text_tools.tokens.name,
        "scan": "full" if core.text_tools.vectors.ready else "partial",
        "stores": [store_document(core, open_store) for open_store in core.workspace.open_stores],
        "unread": [masked(why) for why in core.workspace.unread],
        "stranded": [each.as_json() for each in core.workspace.stranded()],
        "elsewhere": core.workspace.elsewhere().as_json(),
        "entries": [
            {
                **entry_document(core, queues, tracked, reveal),
                "unique_id": qualified.get(tracked.ref, tracked.id),
            }
            for tracked in queues.entries
        ],
        "duplicates": groups(queues.duplicates),
        "overlaps": groups(queues.overlaps),
        "conflicts": [[_conflict_side(core, group, side) for side in (0, 1)] for group in queues.conflicts],
        "proposals": len(queues.proposals),
        "upkeep": [upkeep_document(core, queues, row) for row in core.upkeep.rows(queues)],
        "alerts": [
            {**reference(core, alert.tracked), "query": alert.query, "why": alert.why}
            for alert in core.preview.alerts(queues)
        ],
    }


def _conflict_side(core: Core, group: Group, side: int) -> dict[str, Any]:
    start, end = group.sentence_in_text(side)
    return {**reference(core, group.entries[side]), "start": start, "end": end}


def store_document(core: Core, open_store: OpenStore) -> dict[str, Any]:
    return {
        "path": str(open_store.store.path),
        "format": open_store.store.format,
        "writable": not open_store.read_only,
        "error": masked(str(open_store.error)) if open_store.error else None,
        "owner_error": open_store.snapshot.owner_error,
        "entries": len(open_store.snapshot.entries),
        "label": open_store.store.label,
        "scope": open_store.store.scope,
        "read_by": core.preview.readership().read_by(open_store),
        "project": str(open_store.project) if open_store.project else None,
        "project_gone": open_store.project_is_gone,
        "read_only": open_store.read_only,
        "repair": open_store.repair,
        "troubles": [{"kind": each.kind, "why": masked(each.why)} for each in store_troubles(open_store)],
        "warnings": list(open_store.snapshot.warnings),
        "can": can_do(open_store),
        "caps": [gauge._asdict() for gauge in open_store.snapshot.gauges],
        "standing_cost": core.preview.standing_cost(open_store),
        "standing_cost_at_last_review": open_store.costs_at_last_review.get(core.text_tools.tokens.name),
    }


def entry_document(core: Core, queues: Queues, tracked: TrackedEntry, reveal: bool = False) -> dict[str, Any]:
    entry, age = tracked.entry, core.workspace.ages.of(tracked)
    show: Callable[[str], str] = str if reveal else masked
    text, title = show(entry.text), entry.title and show(entry.title)
    fields = {name: value if reveal else masked_field(name, value) for name, value in entry.fields}
    return {
        **reference(core, tracked),
        "type": show(entry.type),
        "title": title,
        "text": text,
        "fingerprint": entry.fingerprint,
        "masked": (text, title, fields) != (entry.text, entry.title, dict(entry.fields)),
        "state": tracked.state,
        "pinned": tracked.pinned,
        "superseded_by": entry.superseded_by,
        "decay": round(queues.decay(tracked), 4),
        "tokens": core.text_tools.count(entry.text),
        "flags": [flag_document(finding, entry, reveal) for finding in queues.flags(tracked)],
        "notes": [advice_document(advice, text, show) for advice in queues.advice(tracked)],
        "agent": show(entry.agent),
        "fields": fields,
        "where": show(entry.where),
        "context": [show(words) for words in entry.context],
        "path": path_of(queues.open_stores[tracked.store].store, entry),
        "first_seen": iso_time(core.workspace.ages.first_seen(tracked)),
        "age": age
        and {"time": iso_time(age.time), "days": _days(queues.now - age.time), "source": age.source},
        "approved_text": show(tracked.before.text) if tracked.before else None,
    }


def _days(seconds: float) -> float:
    return round(max(seconds, 0.0) / DAY, 2)


def advice_document(advice: Advice, text: str, show: Callable[[str], str]) -> dict[str, Any]:
    """`text` is the entry's text as it is shown."""
    document: dict[str, Any] = {"kind": advice.kind, "why": show(advice.why)}
    if advice.end:
        document |= {"start": advice.start, "end": advice.end, "quote": quoted_sentence(advice, text)}
    return document | ({"moved_to": show(advice.moved_to)} if advice.moved_to else {})


def upkeep_document(core: Core, queues: Queues, row: UpkeepRow) -> dict[str, Any]:
    whole_store = {"store": str(queues.open_stores[row.store].store.path), "id": None}
    return {
        **(reference(core, row.tracked) if row.tracked else whole_store),
        "kinds": list(dict.fromkeys(advice.kind for advice in row.advice)),
        "why": masked(row.advice[0].why),
        "remedy": row.remedy.label if row.remedy else None,
        "saves": row.saves._asdict(),
    }


def flag_document(finding: Finding, entry: Entry, reveal: bool = False) -> dict[str, Any]:
    in_text = finding.field == "text"  # Spans count in the text, so one elsewhere marks none of it.
    return {
        "kind": finding.kind,
        "severity": finding.severity,
        "start": finding.start if in_text else 0,
        "end": finding.end if in_text else 0,
        "why": finding.why if in_text else f"in its {finding.field}: {finding.why}",
        "field": finding.field,
        "quote": quote_of(finding, entry, reveal),
    }
