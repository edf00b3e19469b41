"""What redact and purge share: finding every copy of a secret, and taking it out."""

from __future__ import annotations

import glob
import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from memtui.actions.edit import update_of
from memtui.actions.plan import ActionPlan, by_store
from memtui.actions.secret_forms import replacements_for
from memtui.disk.database import is_row
from memtui.errors import Refused
from memtui.ledger.earlier_texts import EarlierTexts
from memtui.ledger.erase import Replacer
from memtui.ledger.marks import Address, MarkKind
from memtui.ledger.states import TrackedEntry
from memtui.model import Entry
from memtui.review.dismissals import passage_keys
from memtui.stores.base import Image, Store
from memtui.stores.places import repository_root
from memtui.workspace.open_store import OpenStore
from memtui.workspace.workspace import Workspace

ROTATE = "Rotate the key: agents have read it, and their transcripts and any backups are out of reach."


@dataclass(frozen=True)
class Reach:
    """The secrets of some entries, and where they stand."""

    replacements: dict[str, str] = field(default_factory=dict)
    stores: Sequence[str] = ()
    unreached: Sequence[str] = ()
    """A line for each store that may hold a secret but cannot be written."""
    texts: Sequence[str] = ()
    """Every wording that the entries have had."""


def find_reach(workspace: Workspace, entries: Sequence[TrackedEntry], earlier: EarlierTexts) -> Reach:
    ids = [tracked.entry.id for open_store in workspace.open_stores for tracked in open_store.entries]
    replacements = replacements_for([*earlier.wordings, *earlier.predecessors], ids)
    stores, unreached = list(by_store(entries)), []
    for open_store in workspace.open_stores:
        if open_store.identity in stores or not replacements:
            continue
        if open_store.error:
            unreached.append(f"Not reached: {open_store.store.path}, which cannot be read")
        elif _holds(open_store, replacements):
            if open_store.read_only:
                unreached.append(f"Not reached: {open_store.store.path}, which is read-only")
            else:
                stores.append(open_store.identity)
    return Reach(replacements, stores, unreached, [entry.text for entry in earlier.wordings])


def scrub(plan: ActionPlan, store: str, replacements: Mapping[str, str]) -> None:
    if not replacements:
        return
    draft, replaced = plan.drafts[store], Replacer(replacements)
    # First as ordinary edits, so that revisions, indexes and vectors follow; then whatever remains.
    served = [entry for entry in draft.snapshot.entries if not entry.superseded_by]
    updates = [
        update
        for entry in served
        if any(secret in entry.text for secret in replacements)
        if (update := update_of(entry, replaced(entry.text), None, None, {}))
    ]
    count = len(draft.snapshot.entries)
    with suppress(Refused):  # A cap, or an entry that cannot be edited. The secret goes all the same.
        draft.edit(updates)
    draft.replace(_renamed(draft.store, draft.store.scrub(draft.snapshot, replacements), replacements))
    if len(draft.snapshot.entries) < count - len(updates):
        raise Refused(f"{draft.store.path}: taking that out would damage other entries; edit it instead")
    for entry in draft.snapshot.entries:
        if _mentions(entry, replacements):
            plan.remarks.append(f"Not reached: {entry.where or entry.id} in {draft.store.path}")
    plan.follow(store, (change for change in draft.changes if change.before and change.after))


def drop_unused_dismissals(plan: ActionPlan) -> None:
    """Drop each dismissal whose text is no longer in its store, since its hash may be of the erased text."""
    for open_store in plan.context.workspace.open_stores:
        if open_store.dismissed and not open_store.error:
            entries = plan.drafts.get(open_store.identity, open_store).snapshot.with_structure
            in_use = {key for entry in entries for key in (entry.fingerprint, *passage_keys(entry))}
            for key in open_store.dismissed.keys() - in_use:
                plan.marks[Address(open_store.identity, MarkKind.DISMISSED, key)] = None


def copies_out_of_reach(workspace: Workspace, stores: Iterable[str]) -> list[str]:
    copies = [str(path) for path in workspace.ledger.path.parent.glob("ledger.damaged-*")]
    for store in stores:
        for pattern in (".damaged-*", "/*.damaged-*", "/*/*.damaged-*"):
            copies += glob.glob(glob.escape(store) + pattern, include_hidden=True)
        if root := repository_root(Path(store if os.path.isdir(store) else os.path.dirname(store))):
            copies.append(f"the git history of {root}, if this was ever committed")
    return [f"Not reached: {copy}" for copy in dict.fromkeys(copies)]


def _renamed(store: Store, image: Image, replacements: Mapping[str, str]) -> Image:
    """Return the image with no secret in the name of a file."""
    folder, replaced = f"{store.path}/", Replacer(replacements)
    names = {
        part: folder + replaced(part.removeprefix(folder))
        for part in image
        if part.startswith(folder) and not is_row(part)
    }
    renamed = {names.get(part, part): data for part, data in image.items()}
    return renamed if len(renamed) == len(image) else image


def _mentions(entry: Entry, replacements: Mapping[str, str]) -> bool:
    return any(secret in value for _, value in entry.readable() for secret in replacements)


def _holds(open_store: OpenStore, replacements: Mapping[str, str]) -> bool:
    snapshot = open_store.snapshot
    return bool(snapshot.image) and (
        any(_mentions(entry, replacements) for entry in snapshot.with_structure)
        or open_store.store.scrub(snapshot, replacements) != snapshot.image
    )
