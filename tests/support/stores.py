"""Driving one format directly, below the ledger."""

import re
import time

from memtui.disk.write import differences, write_parts
from memtui.stores.draft import parse, try_edits
from memtui.stores.served import Request


def load(store):
    return parse(store, store.read())


def save(store, before, *edits, now=None):
    """Write edits whose entries come from `before`, and return the new snapshot."""
    with store.lock():
        after, _ = try_edits(store, before, edits, now or time.time())
        write_parts(differences(before.image, after.image))
    return load(store)


def named(snapshot, words):
    """The one entry whose text holds `words`."""
    (entry,) = [entry for entry in snapshot.entries if words in entry.text]
    return entry


class EstimateTools:
    """An owner that has neither tiktoken nor a model."""

    exact_tokens = False

    def count(self, text):
        return round(len(re.findall(r"\w+|[^\w\s]", text)) * 1.3)

    def embed(self, texts):
        return None


def serve(store, query="", now=None, tools=None, **options):
    return store.serve(load(store), Request(now or time.time(), query, **options), tools or EstimateTools())
