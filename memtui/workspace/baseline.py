"""`--base`: opens a repository's own stores, and counts what they held at a revision as reviewed."""

from __future__ import annotations

import os
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path, PurePosixPath

from memtui.errors import MemtuiError, Unreadable
from memtui.ledger.git import run_git
from memtui.ledger.ledger import Ledger
from memtui.ledger.marks import Address, MarkKind, content_mark
from memtui.ledger.order import order_mark
from memtui.ledger.refile import Refiling
from memtui.stores.base import Store
from memtui.stores.places import Places, repository_root
from memtui.workspace.discovery import discover, distinct
from memtui.workspace.open_store import all_tracked
from memtui.workspace.revision import Revision, revision_of

_MARKDOWN = (".md", ".mdc", ".markdown")
_SETTINGS_AND_STORES = ("", ".json", ".jsonl", ".toml", ".yaml", ".yml")


def stores_since(base: str, folder: Path, named: Sequence[Store], ledger: Ledger) -> list[Store]:
    """Return the stores that the repository has or had at `base`, and approve what they held then.

    With `named` stores, return only those. `ledger` must be one that is not kept.
    """
    assert ledger.in_memory
    project = repository_root(Path(named[0].identity) if named else folder)
    if not project:
        raise MemtuiError(
            f"--base needs a git repository, and {named[0].path if named else folder} is in none"
        )
    commit = _commit(project, base)
    if outside := next((store for store in named if not store.path.is_relative_to(project)), None):
        raise MemtuiError(f"--base covers one repository, and {outside.path} is not in {project}")
    stores = list(named) or [store for store in _stores_in(project, project) if _is_under_git(project, store)]
    stores = [store.for_audit() for store in stores]
    paths = [os.path.relpath(store.path, project) for store in stores]

    def wanted(path: str) -> bool:
        return _may_be_memory(PurePosixPath(path)) or any(f"{path}/".startswith(f"{own}/") for own in paths)

    with revision_of(project, commit, wanted) as revision:
        earlier = [] if named else _earlier_stores(revision)
        # The earlier ones go first: a file that has since become a link is compared with its target.
        for store in (*earlier, *stores):
            _approve(store, revision, ledger)
    return distinct(
        [*stores, *(store for store in earlier if ledger.values(store.identity, MarkKind.APPROVED))]
    )


def _commit(project: Path, base: str) -> str:
    def answer(*words: str) -> str:
        return os.fsdecode(run_git(str(project), "rev-parse", *words)).strip()

    if not base.startswith("-") and (commit := answer("--verify", "--quiet", f"{base}^{{commit}}")):
        return commit
    match answer("--is-shallow-repository"):
        case "true":
            cause = "this clone is shallow and lacks it. Fetch it: `git fetch --unshallow`, or fetch-depth: 0"
        case "false":
            cause = f"git knows no such commit in {project}"
        case _:
            cause = f"git cannot read {project}; `git status` there says why"
    raise MemtuiError(f"--base {base}: {cause}")


def _stores_in(project: Path, folder: Path) -> list[Store]:
    """Discover as for a user with an empty home, so that the result is the same on every machine."""
    found = discover(Places(Path(os.devnull), folder, project, {}))
    return [store for store in found if store.path.is_relative_to(project)]


def _is_under_git(project: Path, store: Store) -> bool:
    """Whether git tracks any of it, or would. An ignored file is in no pull request."""
    words = ("ls-files", "--cached", "--others", "--exclude-standard", "--", str(store.path))
    return bool(run_git(str(project), *words, seconds=60)) or store.identity != str(store.path)


def _may_be_memory(path: PurePosixPath) -> bool:
    near_the_top = len(path.parts) == 1 or path.parts[0].startswith(".")
    suffix = path.suffix.lower()
    return suffix in _MARKDOWN or (near_the_top and suffix in _SETTINGS_AND_STORES)


def _earlier_stores(revision: Revision) -> list[Store]:
    """Return the stores of the revision, at their paths in the project. They may have been deleted."""
    copy, project = revision.copy, revision.project
    back = Refiling(str(copy), str(project))
    deleted = (path for path in copy.rglob("*.md") if not os.path.lexists(back(str(path))))
    folders = dict.fromkeys([copy, *(path.parent for path in deleted)])
    return [
        replace(store, path=Path(back(str(store.path))), project=project, boundary=project)
        for store in distinct(store for folder in folders for store in _stores_in(copy, folder))
    ]


def _approve(store: Store, revision: Revision, ledger: Ledger) -> None:
    identity = store.identity
    if not ledger.values(identity, MarkKind.APPROVED):
        with suppress(Unreadable):  # Nothing of a store that was damaged then counts as reviewed.
            entries = all_tracked(store, revision.snapshot_of(store), ledger)
            ledger.put(
                {
                    Address(identity, MarkKind.APPROVED, tracked.key): content_mark(
                        tracked.entry, tracked.position
                    )
                    for tracked in entries
                }
            )
            order = order_mark({tracked.key: tracked.entry for tracked in entries})
            ledger.put({Address(identity, MarkKind.ORDER): order})
