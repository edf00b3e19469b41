"""Asks each store's owner for its answer, and cuts that to the limits that the person has set."""

from __future__ import annotations

from collections.abc import Sequence

from memtui.embeddings.text_tools import TextTools
from memtui.ledger.states import TrackedEntry
from memtui.recall.answers import OVER_BUDGET, Answer, AnswerRow, Question, StoreAnswer, fitted
from memtui.stores.served import Request, Served
from memtui.workspace.open_store import OpenStore


class OwnerRules:
    def __init__(self, text_tools: TextTools) -> None:
        self._text_tools = text_tools

    def answer(
        self,
        open_stores: Sequence[OpenStore],
        question: Question,
        now: float,
        focus: TrackedEntry | None = None,
    ) -> Answer:
        parts = [self._of_one(open_store, question, now) for open_store in open_stores]
        budgets = [part.budget for part in parts]
        answer = Answer(
            "owner",
            [row for part in parts for row in part.hits],
            [row for part in parts for row in part.left_out],
            [
                StoreAnswer(open_store.identity, part.budget, part.tokens, next(iter(part.inexact), None))
                for open_store, part in zip(open_stores, parts, strict=True)
            ],
            sum(filter(None, budgets)) if budgets and None not in budgets else None,
            sum(part.tokens for part in parts),
            "\n\n".join(part.text for part in parts if part.text),
            list(dict.fromkeys(reason for part in parts for reason in part.inexact)),
            list(dict.fromkeys(remark for part in parts for remark in part.remarks)),
        )
        if focus and not answer.explain(focus):
            open_store = next(
                (open_store for open_store in open_stores if open_store.identity == focus.store), None
            )
            why, score = self._why_not_given(open_store, focus, question, now, answer)
            answer.focus = AnswerRow(
                focus, focus.entry.text, self._text_tools.count(focus.entry.text), score, why=why
            )
        return answer

    def _of_one(self, open_store: OpenStore, question: Question, now: float) -> Answer:
        label = open_store.store.label
        if open_store.error:
            return Answer("owner", budget=question.budget, inexact=[f"{label} cannot be read"])
        if fault := open_store.snapshot.owner_error:
            return Answer(
                "owner", budget=question.budget, remarks=[f"the agent gets nothing from {label}: {fault}"]
            )
        served = open_store.store.serve(
            open_store.snapshot, _request(open_store, question, now), self._text_tools
        )
        answer = self._as_served(open_store, served)
        if question.query.strip() and not question.boot and not open_store.abilities.ranks:
            answer.remarks.append(
                f"{open_store.store.owner} does no ranking, and gives this whatever the query"
            )
        if served.budget is not None and (real := self._text_tools.count(served.text)) > served.budget:
            answer.remarks.append(
                f"{real:,} tokens with its labels, which {open_store.store.owner} does not count"
            )
        if question.budget is not None:
            answer.budget = question.budget
        if self._narrow(answer, open_store, question, has_budget=served.budget == answer.budget):
            answer.inexact = [f"cut to your limits; {open_store.store.owner} gives {served.tokens:,} tokens"]
        return answer

    def _as_served(self, open_store: OpenStore, served: Served) -> Answer:
        hits = [
            AnswerRow(tracked, hit.text, hit.tokens, hit.score, hit.decay, "", tracked.state != "reviewed")
            for hit in served.hits
            if (tracked := open_store.tracked_of(hit.entry))
        ]
        left_out = [
            AnswerRow(
                tracked,
                left.entry.caption,
                self._text_tools.count(left.entry.caption),
                left.score,
                why=left.why,
            )
            for left in served.left_out
            if (tracked := open_store.tracked_of(left.entry))
        ]
        answer = Answer("owner", hits, left_out, [], served.budget, served.tokens, served.text)
        answer.inexact += filter(None, [served.inexact])
        answer.remarks += filter(None, [served.remark])
        return answer

    def _narrow(self, answer: Answer, open_store: OpenStore, question: Question, has_budget: bool) -> bool:
        """Apply the limits that this owner does not know. True if that took anything away."""
        kept, cut = answer.hits, list[AnswerRow]()
        if not open_store.abilities.ranks:
            if question.type:
                why = f"not of the type {question.type}"
                cut = [row._replace(why=why) for row in kept if row.tracked.entry.type != question.type]
                kept = [row for row in kept if row.tracked.entry.type == question.type]
            if question.k is not None:
                cut += [row._replace(why=f"not in the top {question.k}") for row in kept[question.k :]]
                kept = kept[: question.k]
        budget = None if has_budget else question.budget
        if not cut and (budget is None or self._cost(kept, answer.text) <= budget >= answer.tokens):
            return False
        if budget is not None:
            kept, over = _greedily(kept, budget)
            kept, tail = fitted(kept, budget, lambda rows: self._cost(rows, _bare_text(rows)))
            cut = tail + over + cut
        answer.hits, answer.left_out, answer.text = kept, cut + answer.left_out, _bare_text(kept)
        answer.tokens = self._cost(kept, answer.text)
        return True

    def _cost(self, rows: Sequence[AnswerRow], text: str) -> int:
        return max(sum(row.tokens for row in rows), self._text_tools.count(text))

    def _why_not_given(
        self,
        open_store: OpenStore | None,
        tracked: TrackedEntry,
        question: Question,
        now: float,
        answer: Answer,
    ) -> tuple[str, float | None]:
        """Return why an entry is not even a near miss, and its score if the owner has one."""
        if open_store is None:
            return "it is in another store", None
        if open_store.error or open_store.snapshot.owner_error:
            return "the store does not load", None
        if tracked.state == "removed" or tracked.entry.superseded_by:
            return "removed" if tracked.state == "removed" else "superseded", None
        if question.type and tracked.entry.type != question.type:
            return f"not of the type {question.type}", None
        request = _request(open_store, question, now)
        if not request.query:
            return "it has to be asked for", None
        entry = open_store.snapshot.by_key.get(tracked.entry.key)
        score = (
            open_store.store.score(open_store.snapshot, entry, request, self._text_tools) if entry else None
        )
        if score is None or score <= 0:
            return "does not match the query", score
        given = [
            row.score for row in answer.hits if row.tracked.store == tracked.store and row.score is not None
        ]
        if given and score < min(given):
            return f"further from the query than the last one given, at {min(given):.2f}", score
        crowded = any(row.tracked.store == tracked.store and row.why != "faded" for row in answer.left_out)
        return "others come first" if given or crowded else "too far from the query", score


def _request(open_store: OpenStore, question: Question, now: float) -> Request:
    query = question.query.strip() if open_store.abilities.ranks else ""
    return Request(
        now,
        query,
        question.boot or not query,
        question.k,
        question.budget,
        question.min_score,
        question.type,
        question.decay,
    )


def _bare_text(rows: Sequence[AnswerRow]) -> str:
    return "\n".join(row.text for row in rows)


def _greedily(rows: Sequence[AnswerRow], budget: int) -> tuple[list[AnswerRow], list[AnswerRow]]:
    kept, cut = [], []
    for row in rows:
        if row.tokens <= budget:
            kept.append(row)
            budget -= row.tokens
        else:
            cut.append(row._replace(why=OVER_BUDGET))
    return kept, cut
