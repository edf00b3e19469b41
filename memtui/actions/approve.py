"""Decisions that change only the ledger."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

from memtui.actions.run import Operation, Outcome, carry_out, naming
from memtui.errors import Refused
from memtui.ledger.git import git_state
from memtui.ledger.marks import Address, Kind, Mark
from memtui.ledger.states import Item
from memtui.review.queues import Board, Group
from memtui.text.plural import counted
from memtui.workspace.open_store import Shelf

if TYPE_CHECKING:
    from memtui.core import Desk


class Reviewing:
    def __init__(self, desk: Desk) -> None:
        self._desk = desk

    def approve(self, items: Sequence[Item], seen_on: Board | None = None) -> Outcome:
        """Approve these as the person saw them, and dismiss the findings that were shown with them."""
        board = seen_on or self._desk.board()

        def build(operation: Operation) -> str:
            for item in items:
                if item.state == "removed":
                    operation.forget(item)
                else:
                    operation.approve(item)
                    operation.dismiss(item, (finding.kind for finding in board.flags(item)))
            operation.count = len(items)
            return f"approved {naming(items)}" if items else "approved nothing"

        outcome = carry_out(self._desk, "approve", (), build)
        self._note_costs({item.store for item in items})
        return outcome

    def approve_unflagged(self, items: Sequence[Item]) -> Outcome:
        board = self._desk.board()
        flagged = [item for item in items if board.flags(item)]
        waiting = [item for item in items if item.state != "reviewed" and not board.flags(item)]
        alerts = [item for item in waiting if item.pinned and item.state != "new"]
        waiting = [item for item in waiting if not item.pinned or item.state == "new"]
        clean = [item for item in waiting if item.state == "removed" or board.is_scanned(item)]
        outcome = self.approve(clean, board)
        for left, what in (
            (len(flagged), "flagged"),
            (len(alerts), "pinned and then changed or removed"),
            (len(waiting) - len(clean), "not yet scanned"),
        ):
            if left:
                outcome.remarks.append(f"{counted(left, 'entry stays', 'entries stay')} in the inbox: {what}")
        return outcome

    def tracked_by_git(self, items: Sequence[Item]) -> list[Item]:
        """Those in instruction files that git tracks, which have had a review of their own."""
        shelves = (shelf for shelf in self._desk.shelves if shelf.store.follows_branches)
        tracked = {shelf.identity for shelf in shelves if git_state(shelf.identity, b"").tracked}
        return [item for item in items if item.store in tracked]

    def _note_costs(self, stores: set[str]) -> None:
        """When a store's inbox is empty, its standing cost is the one that later changes are told against."""
        desk = self._desk
        board = desk.board()
        done = [
            shelf
            for shelf in desk.shelves
            if shelf.identity in stores
            and all(item.state == "reviewed" or board.flags(item) for item in shelf.items)
        ]
        if done:
            costs = {
                Address(shelf.identity, Kind.COST, desk.meaning.tokens.name): Mark(
                    str(desk.preview.standing_cost(shelf))
                )
                for shelf in done
            }
            with desk.mutex:
                with desk.ledger.atomically():
                    desk.ledger.put(costs)
                desk.refresh([shelf.identity for shelf in done])

    def dismiss(self, items: Sequence[Item], seen_on: Board | None = None) -> Outcome:
        """Call their flags and signs of age false alarms, until the text changes."""
        board = seen_on or self._desk.board()
        kinds = {
            item: [flag.kind for flag in board.flags(item)] + [note.kind for note in board.stale_notes(item)]
            for item in items
        }
        if not any(kinds.values()):
            raise Refused(f"{naming(items)}: there is no finding to dismiss")

        def build(operation: Operation) -> str:
            for item in items:
                operation.dismiss(item, kinds[item])
            return f"dismissed the findings on {naming(items)}"

        return carry_out(self._desk, "dismiss", (), build)

    def dismiss_group(self, group: Group) -> Outcome:
        def build(operation: Operation) -> str:
            operation.plan.marks[Address(group.items[0].store, Kind.UNRELATED, group.signature)] = Mark()
            return f"marked {naming(group.items)} as {'no conflict' if group.why else 'not duplicates'}"

        return carry_out(self._desk, "dismiss", (), build)

    def allow_writes(self, shelf: Shelf) -> Outcome:
        if not shelf.store.hazard_can_be_accepted:
            raise Refused(f"{shelf.store.path} is read-only: {shelf.read_only}")
        return self._set(
            Address(shelf.identity, Kind.WRITES_ALLOWED),
            Mark(),
            "allow",
            f"allowed writes to {shelf.store.label}",
        )

    def save_query(self, query: str, rules: str, budget: int | None, answers: Sequence[Item]) -> Outcome:
        """Keep a query with the entries that must answer it."""
        if not query.strip() or not answers:
            raise Refused("a saved query needs a query and at least one entry that answers it")
        mark = Mark(
            "", {"rules": rules, "budget": budget, "answers": [[item.store, item.key] for item in answers]}
        )
        address = Address(answers[0].store, Kind.QUERY, query.strip())
        return self._set(address, mark, "watch", f"saved a query that {naming(answers)} must answer")

    def forget_query(self, query: str) -> Outcome:
        for shelf in self._desk.shelves:
            if query.strip() in shelf.queries:
                return self._set(
                    Address(shelf.identity, Kind.QUERY, query.strip()), None, "watch", "forgot a saved query"
                )
        raise Refused("no such query is saved")

    def _set(self, address: Address, mark: Mark | None, verb: str, summary: str) -> Outcome:
        def build(operation: Operation) -> str:
            operation.plan.marks[address] = mark
            return summary

        return carry_out(self._desk, verb, (), build)
