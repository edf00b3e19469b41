"""Decisions that change only the ledger."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memtui.actions.run import Operation, Outcome, carry_out, name_of
from memtui.errors import Refused
from memtui.ledger.git import git_state
from memtui.ledger.marks import Address, Mark, MarkKind
from memtui.ledger.states import TrackedEntry
from memtui.review.queues import Group, Queues
from memtui.text.plural import counted
from memtui.workspace.open_store import OpenStore

if TYPE_CHECKING:
    from memtui.core import Core


class Reviewing:
    def __init__(self, core: Core) -> None:
        self._core = core

    def approve(self, entries: Sequence[TrackedEntry], seen_on: Queues | None = None) -> Outcome:
        """Approve these as the person saw them, and dismiss the findings that were shown with them."""
        queues = seen_on or self._core.queues()

        def build(operation: Operation) -> str:
            for tracked in entries:
                if tracked.state == "removed":
                    operation.forget(tracked)
                else:
                    operation.approve(tracked)
                    operation.dismiss(tracked, (finding.kind for finding in queues.flags(tracked)))
            operation.count = len(entries)
            return f"approved {name_of(entries)}" if entries else "approved nothing"

        outcome = carry_out(self._core, "approve", (), build)
        self._note_costs({tracked.store for tracked in entries})
        return outcome

    def approve_unflagged(self, entries: Sequence[TrackedEntry]) -> Outcome:
        queues = self._core.queues()
        flagged = [tracked for tracked in entries if queues.flags(tracked)]
        waiting = [
            tracked for tracked in entries if tracked.state != "reviewed" and not queues.flags(tracked)
        ]
        alerts = [tracked for tracked in waiting if tracked.pinned and tracked.state != "new"]
        waiting = [tracked for tracked in waiting if not tracked.pinned or tracked.state == "new"]
        clean = [tracked for tracked in waiting if tracked.state == "removed" or queues.is_scanned(tracked)]
        outcome = self.approve(clean, queues)
        for left, what in (
            (len(flagged), "flagged"),
            (len(alerts), "pinned and then changed or removed"),
            (len(waiting) - len(clean), "not yet scanned"),
        ):
            if left:
                outcome.remarks.append(f"{counted(left, 'entry stays', 'entries stay')} in the inbox: {what}")
        return outcome

    def tracked_by_git(self, entries: Sequence[TrackedEntry]) -> list[TrackedEntry]:
        """Those in instruction files that git tracks, which have had a review of their own."""
        open_stores = (
            open_store for open_store in self._core.open_stores if open_store.store.follows_branches
        )
        in_git = {
            open_store.identity for open_store in open_stores if git_state(open_store.identity, b"").tracked
        }
        return [tracked for tracked in entries if tracked.store in in_git]

    def _note_costs(self, stores: set[str]) -> None:
        """When a store's inbox is empty, its standing cost is the one that later changes are told against."""
        core = self._core
        queues = core.queues()
        done = [
            open_store
            for open_store in core.open_stores
            if open_store.identity in stores
            and all(tracked.state == "reviewed" or queues.flags(tracked) for tracked in open_store.entries)
        ]
        if done:
            costs = {
                Address(open_store.identity, MarkKind.COST, core.text_tools.tokens.name): Mark(
                    str(core.preview.standing_cost(open_store))
                )
                for open_store in done
            }
            with core.mutex:
                with core.ledger.atomically():
                    core.ledger.put(costs)
                core.refresh([open_store.identity for open_store in done])

    def dismiss(self, entries: Sequence[TrackedEntry], seen_on: Queues | None = None) -> Outcome:
        """Call their flags and signs of age false alarms, until the text changes."""
        queues = seen_on or self._core.queues()
        kinds = {
            tracked: [flag.kind for flag in queues.flags(tracked)]
            + [note.kind for note in queues.stale_advice(tracked)]
            for tracked in entries
        }
        if not any(kinds.values()):
            raise Refused(f"{name_of(entries)}: there is no finding to dismiss")

        def build(operation: Operation) -> str:
            for tracked in entries:
                operation.dismiss(tracked, kinds[tracked])
            return f"dismissed the findings on {name_of(entries)}"

        return carry_out(self._core, "dismiss", (), build)

    def dismiss_group(self, group: Group) -> Outcome:
        def build(operation: Operation) -> str:
            operation.plan.marks[Address(group.entries[0].store, MarkKind.UNRELATED, group.signature)] = (
                Mark()
            )
            return f"marked {name_of(group.entries)} as {'no conflict' if group.why else 'not duplicates'}"

        return carry_out(self._core, "dismiss", (), build)

    def allow_writes(self, open_store: OpenStore) -> Outcome:
        if not open_store.store.hazard_can_be_accepted:
            raise Refused(f"{open_store.store.path} is read-only: {open_store.read_only}")
        return self._set(
            Address(open_store.identity, MarkKind.WRITES_ALLOWED),
            Mark(),
            "allow",
            f"allowed writes to {open_store.store.label}",
        )

    def save_query(
        self, query: str, rules: str, budget: int | None, answers: Sequence[TrackedEntry]
    ) -> Outcome:
        """Keep a query with the entries that must answer it."""
        if not query.strip() or not answers:
            raise Refused("a saved query needs a query and at least one entry that answers it")
        mark = Mark(
            "",
            {
                "rules": rules,
                "budget": budget,
                "answers": [[tracked.store, tracked.key] for tracked in answers],
            },
        )
        address = Address(answers[0].store, MarkKind.QUERY, query.strip())
        return self._set(address, mark, "watch", f"saved a query that {name_of(answers)} must answer")

    def forget_query(self, query: str) -> Outcome:
        for open_store in self._core.open_stores:
            if query.strip() in open_store.queries:
                return self._set(
                    Address(open_store.identity, MarkKind.QUERY, query.strip()),
                    None,
                    "watch",
                    "forgot a saved query",
                )
        raise Refused("no such query is saved")

    def _set(self, address: Address, mark: Mark | None, verb: str, summary: str) -> Outcome:
        def build(operation: Operation) -> str:
            operation.plan.marks[address] = mark
            return summary

        return carry_out(self._core, verb, (), build)
