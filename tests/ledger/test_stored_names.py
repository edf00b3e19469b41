"""Names and positions that are part of the ledger's format. A failure here means that old ledgers break."""

from memtui.formats.registry import store_classes
from memtui.ledger.journal import Erasure
from memtui.ledger.marks import Address, Mark, MarkKind, pack, unpack
from memtui.ledger.patch import Patch
from memtui.ledger.unsaved import Unsaved
from memtui.model import Entry, Finding

PACKED = {
    "text": "Glaze on Fridays.", "id": "m1", "type": "fact", "title": "Glazing", "agent": "codex",
    "fields": (("tags", "kiln"),), "pinned": True, "superseded_by": "m2", "born": "2026-01-01",
    "created": 1.0, "updated": 2.0, "half_life": 3.0, "subject": "Studio", "where": "MEMORY.md:4",
    "scaffold": True, "raw": {"line": 4},
}  # fmt: skip


def test_store_classes_keep_their_ledger_ids():
    ids = [store_class.ledger_id for store_class in store_classes()]
    assert len(set(ids)) == len(ids)
    assert set(ids) >= {
        "GortexDatabase", "GortexGob", "OpenChamber", "McpMemory", "AgentMemory", "MimiJson", "MimiMarkdown",
        "Timmy", "Hermes", "OpenClaw", "ClaudeCode", "InstructionFile",
    }  # fmt: skip


def test_an_entry_is_packed_under_fixed_keys():
    assert pack(unpack(PACKED)) == PACKED
    assert pack(Entry("", title="")) == {"text": "", "title": ""}


def test_a_fingerprint_keeps_its_value():
    assert unpack(PACKED).fingerprint == "7aeaec5b1a58f0854992b1e5983120f9"


def test_an_erasure_is_stored_under_fixed_keys():
    stored = {"replacements": {"a": "b"}, "entries": [["store", "key"]], "texts": ["c"]}
    assert Erasure.decode(stored).encode() == stored


def test_marks_keep_their_kinds():
    assert {kind.value for kind in MarkKind} >= {
        "approved", "pinned", "once-approved", "dismissed", "unrelated", "retired", "seen", "store",
        "writes-allowed", "cost", "query",
    }  # fmt: skip


def test_values_stored_as_lists_keep_their_order():
    assert Patch._fields[:5] == ("part", "before", "after", "hunks", "mode")
    assert Mark._fields[:2] == ("value", "detail")
    assert Address._fields[:3] == ("store", "kind", "key")
    assert Unsaved._fields[:6] == ("verb", "store", "entries", "original", "text", "values")
    assert Finding._fields[:6] == ("kind", "severity", "start", "end", "why", "field")
