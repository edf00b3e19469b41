"""Every form in which the secrets of some entries stand in a store, each with what is to replace it."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace
from typing import Any

from memtui.detectors.mask import REDACTED, redactions, secrets_in
from memtui.ledger.plan import Draft
from memtui.ledger.states import unused
from memtui.model import Add, Entry
from memtui.stores.draft import try_edits

_TELLING = 8
"""So many characters of a secret are worth erasing."""
_UNMISTAKABLE = 16
"""A text of this length is in no other memory by chance."""


def replacements_for(entries: Sequence[Entry], ids_in_use: Collection[str]) -> dict[str, str]:
    texts = {text for entry in entries for text in (entry.text, entry.title or "", *_strings(entry.raw))}
    found = redactions(sorted(texts))
    for name, value in {field for entry in entries for field in entry.fields}:
        for secret, clean in redactions([f"{name}: {value}"]).items():
            # The name is memtui's rendering; the store has the value between quotes.
            found |= {secret: clean} if secret in value else {f'"{value}"': f'"{REDACTED}"'}
    prose = {text for entry in entries for text in (entry.text, entry.title or "")}
    secrets = {text[hit.start : hit.end] for text in prose for hit in secrets_in(text)}
    taken = {re.split(r"[^\w/-]", name)[0] for name in ids_in_use}
    for entry in entries:
        for secret in secrets:
            for label in (entry.title or "", *(value for _, value in entry.fields)):
                if stub := _stub(label, secret):
                    found[stub] = REDACTED
            for name in (entry.id, entry.title or ""):
                for old, lead in _slugs(name, secret):
                    if len(old) >= _UNMISTAKABLE:
                        found.setdefault(old, unused(f"{lead}redacted", taken, "-"))
    return found


def keep_secret_out_of_id(add: Add, draft: Draft) -> Add:
    """Give the new entry a title if its id would be made from a secret. Ids are never masked."""
    found = secrets_in(add.text)
    if add.title or not found:
        return add
    _, changes = try_edits(draft.store, draft.snapshot, [add], time.time())
    ids = [after.id for _, after in changes if after]
    if not any(any(_slugs(name, add.text[hit.start : hit.end])) for name in ids for hit in found):
        return add
    words = re.findall(r"\w+", add.text[: found[0].start]) or ["Credentials"]
    titled = replace(add, title=" ".join(words[:5]))
    _, changes = try_edits(draft.store, draft.snapshot, [titled], time.time())
    if any(before and not before.scaffold for before, _ in changes):  # The owner replaces by title.
        return replace(add, title=" ".join([*words[:2], os.urandom(3).hex()]))
    return titled


def _strings(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, dict | list | tuple):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _strings(part)


def _stub(label: str, secret: str) -> str | None:
    """The start of a secret, where a title or summary was cut off in the middle of it."""
    start = label.rfind(secret[:_TELLING])
    stub = label[start:] if start >= 0 else ""
    kept = stub.rstrip("….")
    is_cut = kept != secret and secret.startswith(kept)
    return stub if stub and is_cut and (stub != kept or len(stub) >= _UNMISTAKABLE) else None


def _slugs(name: str, secret: str) -> Iterator[tuple[str, str]]:
    """A file name or id made from the secret's words, up to where they end, and what leads up to them."""
    wanted = "-".join(re.findall(r"[^\W_]+", secret.lower()))
    for slug in re.findall(r"[\w-]+", name[:300]) if wanted else ():
        plain = slug.lower().replace("_", "-")
        if (start := plain.find(wanted[:_TELLING])) >= 0 and len(plain) == len(slug):
            shared = (at for at, (a, b) in enumerate(zip(plain[start:], wanted, strict=False)) if a != b)
            end = start + next(shared, min(len(wanted), len(plain) - start))
            yield slug[:end], slug[:start]
