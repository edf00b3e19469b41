"""Each owner's own answer, held to the limits that the person has set."""

from __future__ import annotations

from collections.abc import Sequence

from memtui.embeddings.text_tools import Meaning
from memtui.ledger.states import Item
from memtui.recall.answers import OVER_BUDGET, Answer, Ask, Row, StoreAnswer, fitted
from memtui.stores.served import Request, Served
from memtui.workspace.open_store import Shelf


class OwnerRules:
    def __init__(self, meaning: Meaning) -> None:
        self._meaning = meaning

    def answer(self, shelves: Sequence[Shelf], ask: Ask, now: float, focus: Item | None = None) -> Answer:
        parts = [self._of_one(shelf, ask, now) for shelf in shelves]
        budgets = [part.budget for part in parts]
        answer = Answer(
            "owner",
            [row for part in parts for row in part.hits],
            [row for part in parts for row in part.left_out],
            [
                StoreAnswer(shelf.identity, part.budget, part.tokens, next(iter(part.inexact), None))
                for shelf, part in zip(shelves, parts, strict=True)
            ],
            sum(filter(None, budgets)) if budgets and None not in budgets else None,
            sum(part.tokens for part in parts),
            "\n\n".join(part.text for part in parts if part.text),
            list(dict.fromkeys(reason for part in parts for reason in part.inexact)),
            list(dict.fromkeys(remark for part in parts for remark in part.remarks)),
        )
        if focus and not answer.explain(focus):
            shelf = next((shelf for shelf in shelves if shelf.identity == focus.store), None)
            why, score = self._fate(shelf, focus, ask, now, answer)
            answer.focus = Row(focus, focus.entry.text, self._meaning.count(focus.entry.text), score, why=why)
        return answer

    def _of_one(self, shelf: Shelf, ask: Ask, now: float) -> Answer:
        label = shelf.store.label
        if shelf.error:
            return Answer("owner", budget=ask.budget, inexact=[f"{label} cannot be read"])
        if fault := shelf.snapshot.owner_error:
            return Answer(
                "owner", budget=ask.budget, remarks=[f"the agent gets nothing from {label}: {fault}"]
            )
        served = shelf.store.serve(shelf.snapshot, _request(shelf, ask, now), self._meaning)
        answer = self._as_served(shelf, served)
        if ask.query.strip() and not ask.boot and not shelf.abilities.ranks:
            answer.remarks.append(f"{shelf.store.owner} does no ranking, and gives this whatever the query")
        if served.budget is not None and (real := self._meaning.count(served.text)) > served.budget:
            answer.remarks.append(
                f"{real:,} tokens with its labels, which {shelf.store.owner} does not count"
            )
        if ask.budget is not None:
            answer.budget = ask.budget
        if self._narrow(answer, shelf, ask, has_budget=served.budget == answer.budget):
            answer.inexact = [f"cut to your limits; {shelf.store.owner} gives {served.tokens:,} tokens"]
        return answer

    def _as_served(self, shelf: Shelf, served: Served) -> Answer:
        hits = [
            Row(item, hit.text, hit.tokens, hit.score, hit.decay, "", item.state != "reviewed")
            for hit in served.hits
            if (item := shelf.item_of(hit.entry))
        ]
        left_out = [
            Row(item, left.entry.caption, self._meaning.count(left.entry.caption), left.score, why=left.why)
            for left in served.left_out
            if (item := shelf.item_of(left.entry))
        ]
        answer = Answer("owner", hits, left_out, [], served.budget, served.tokens, served.text)
        answer.inexact += filter(None, [served.inexact])
        answer.remarks += filter(None, [served.remark])
        return answer

    def _narrow(self, answer: Answer, shelf: Shelf, ask: Ask, has_budget: bool) -> bool:
        """Apply the limits that this owner does not know. True if that took anything away."""
        kept, cut = answer.hits, list[Row]()
        if not shelf.abilities.ranks:
            if ask.type:
                why = f"not of the type {ask.type}"
                cut = [row._replace(why=why) for row in kept if row.item.entry.type != ask.type]
                kept = [row for row in kept if row.item.entry.type == ask.type]
            if ask.k is not None:
                cut += [row._replace(why=f"not in the top {ask.k}") for row in kept[ask.k :]]
                kept = kept[: ask.k]
        budget = None if has_budget else ask.budget
        if not cut and (budget is None or self._cost(kept, answer.text) <= budget >= answer.tokens):
            return False
        if budget is not None:
            kept, over = _greedily(kept, budget)
            kept, tail = fitted(kept, budget, lambda rows: self._cost(rows, _bare_text(rows)))
            cut = tail + over + cut
        answer.hits, answer.left_out, answer.text = kept, cut + answer.left_out, _bare_text(kept)
        answer.tokens = self._cost(kept, answer.text)
        return True

    def _cost(self, rows: Sequence[Row], text: str) -> int:
        return max(sum(row.tokens for row in rows), self._meaning.count(text))

    def _fate(
        self, shelf: Shelf | None, item: Item, ask: Ask, now: float, answer: Answer
    ) -> tuple[str, float | None]:
        """Why an entry is not even a near miss, and its score if the owner has one."""
        if shelf is None:
            return "it is in another store", None
        if shelf.error or shelf.snapshot.owner_error:
            return "the store does not load", None
        if item.state == "removed" or item.entry.superseded_by:
            return "removed" if item.state == "removed" else "superseded", None
        if ask.type and item.entry.type != ask.type:
            return f"not of the type {ask.type}", None
        request = _request(shelf, ask, now)
        if not request.query:
            return "it has to be asked for", None
        entry = shelf.snapshot.by_key.get(item.entry.key)
        score = shelf.store.score(shelf.snapshot, entry, request, self._meaning) if entry else None
        if score is None or score <= 0:
            return "does not match the query", score
        given = [row.score for row in answer.hits if row.item.store == item.store and row.score is not None]
        if given and score < min(given):
            return f"further from the query than the last one given, at {min(given):.2f}", score
        crowded = any(row.item.store == item.store and row.why != "faded" for row in answer.left_out)
        return "others come first" if given or crowded else "too far from the query", score


def _request(shelf: Shelf, ask: Ask, now: float) -> Request:
    query = ask.query.strip() if shelf.abilities.ranks else ""
    return Request(now, query, ask.boot or not query, ask.k, ask.budget, ask.min_score, ask.type, ask.decay)


def _bare_text(rows: Sequence[Row]) -> str:
    return "\n".join(row.text for row in rows)


def _greedily(rows: Sequence[Row], budget: int) -> tuple[list[Row], list[Row]]:
    kept, cut = [], []
    for row in rows:
        if row.tokens <= budget:
            kept.append(row)
            budget -= row.tokens
        else:
            cut.append(row._replace(why=OVER_BUDGET))
    return kept, cut
