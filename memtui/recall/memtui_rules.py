"""memtui's rules for recall: what `memtui mcp` serves."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain
from typing import TYPE_CHECKING

from memtui.detectors.decay import SWEEP_BELOW
from memtui.embeddings.text_tools import TextTools
from memtui.ledger.states import TrackedEntry
from memtui.model import decay
from memtui.recall.answers import OVER_BUDGET, Answer, AnswerRow, Question, StoreAnswer, fitted
from memtui.recall.candidates import Candidates
from memtui.recall.lines import line_for, with_context
from memtui.recall.sections import excerpt
from memtui.review.queues import Queues
from memtui.stores.entry_files import is_note
from memtui.text.verdicts import is_verdict

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from memtui.recall.section_index import SectionScores

HITS = 5
BUDGET = 300
_NEAR_MISSES = 8
_NEARLY_AS_GOOD = 0.8
_WITHOUT_A_SECTION = 0.8
"""The share of its score that a long entry keeps when none of its sections stands out."""
_MOST_TOO_LARGE = 200
"""After so many entries that do not fit, the budget counts as full."""
_CANDIDATES_KEPT = 2
"""One for the stores as they are, and one as an open edit would leave them."""


def withholding(queues: Queues, tracked: TrackedEntry, reviewed_only: bool) -> str:
    """Return why an agent may not see this entry, or "" if it may."""
    # The words of its headings and lead-in are served with it.
    above = map(queues.open_stores[tracked.store].tracked_of, tracked.entry.governors)
    if any(map(queues.flags, (tracked, *filter(None, above)))):
        return "withheld: flagged"
    return "withheld: not reviewed" if reviewed_only and tracked.state != "reviewed" else ""


class MemtuiRules:
    def __init__(self, text_tools: TextTools) -> None:
        self._text_tools = text_tools
        self._mutex = threading.Lock()
        self._recent: dict[tuple[object, ...], Candidates] = {}

    def answer(self, queues: Queues, question: Question, now: float, focus: TrackedEntry | None) -> Answer:
        with self._mutex:
            selection = _Selection(
                queues, self._candidates(queues, question.reviewed_only), question, now, self._text_tools
            )
            answer = selection.answer()
            if focus and not answer.explain(focus):
                answer.focus = selection.row_for(focus)
            return answer

    def _candidates(self, queues: Queues, reviewed_only: bool) -> Candidates:
        key, latest = (*queues.open_stores.values(), reviewed_only), list(self._recent.values())[-1:]
        candidates = self._recent.pop(key, None) or Candidates(
            queues, reviewed_only, latest[0] if latest else None
        )
        self._recent = dict([*self._recent.items(), (key, candidates)][-_CANDIDATES_KEPT:])
        return candidates


class _Selection:
    """Chooses the hits of one answer. A row is a position in the candidates' entries."""

    def __init__(
        self, queues: Queues, candidates: Candidates, question: Question, now: float, text_tools: TextTools
    ) -> None:
        self.queues, self.candidates, self.question, self.now, self.text_tools = (
            queues,
            candidates,
            question,
            now,
            text_tools,
        )
        self.budget = BUDGET if question.budget is None else question.budget
        self.scores: NDArray[np.float32] | None = None
        self.by_keywords = False
        self.sections: SectionScores | None = None
        self.order = self._rank() if question.query.strip() and candidates.entries else candidates.lasting
        self.first = self._put_first()
        usual = HITS + len(self.first) if question.query.strip() else len(candidates.entries)
        self.most = usual if question.k is None else question.k
        self.hits: list[AnswerRow] = []
        self.used = 0
        self.hit_rows: list[int] = []
        self.told: set[str | int] = set()

    def _rank(self) -> Sequence[int]:
        """Return the rows that reach the floor before decay, best first."""
        import numpy as np

        from memtui.recall.rank import MIN_SCORE

        question, index = self.question, self.candidates.index(self.text_tools)
        vector = self.text_tools.query(question.query) if self.candidates.has_vectors else None
        self.by_keywords = vector is None
        self.floor = MIN_SCORE if question.min_score is None else question.min_score
        self.unfaded = index.scores(question.query, vector)
        if long := list(self.candidates.long):
            embed = self.text_tools.vectors.query
            self.sections = self.candidates.sections().search(question.query, self.unfaded, vector, embed)
            self.unfaded[long] *= _WITHOUT_A_SECTION
            for row, found in self.sections.shortlisted.items():
                self.unfaded[row] = max(self.unfaded[row], found[0].score)
        self.scores = scores = self.unfaded * (self.candidates.decays(self.now) if question.decay else 1)
        # The index has put the holder of an exact name first, but knows nothing of age or withholding.
        named = sorted(index.holders_of_names(question.query), key=lambda row: -scores[row])
        best = next((row for row in named if not self._barred(row)), None)
        if best is not None and scores[best] < self.unfaded.max():
            scores[best] = self.unfaded[best] = (1 + self.unfaded.max()) / 2
        relevant = np.flatnonzero((self.unfaded >= self.floor) & (self.unfaded > 0))
        order: list[int] = relevant[np.argsort(-scores[relevant], kind="stable")].tolist()
        return order

    def _put_first(self) -> dict[int, None]:
        """Return the pins, and at the start of a run the handoffs down to the newest that may be served."""
        first = dict.fromkeys(sorted(self.candidates.pins, key=lambda row: -(self._score(row) or 0.0)))
        if self.question.boot or not self.question.query.strip():
            for row in self.candidates.handoffs:
                first[row] = None
                if not self._barred(row):
                    break
        return first

    def answer(self) -> Answer:
        answer = Answer("memtui", budget=self.budget)
        listed: Counter[str] = Counter()
        for row, why in self._passed_over():
            answer.withheld += why.startswith("withheld") and len(self.hits) < self.most
            listed[why] += 1
            if listed[why] <= _NEAR_MISSES:
                answer.left_out.append(self._row(row, why))
        note = f"({answer.withheld:,} withheld for review)" if answer.withheld else ""
        note = note if self.text_tools.count(note) <= self.budget else ""

        def render(rows: Sequence[AnswerRow]) -> str:
            return "\n".join(filter(None, [*(self._line(row.tracked, row.excerpt) for row in rows), note]))

        def cost(rows: Sequence[AnswerRow]) -> int:
            apart = sum(row.tokens for row in rows) + self.text_tools.count(note)
            return max(apart, self.text_tools.count(render(rows)))

        self._spend_the_rest(self.budget - self.text_tools.count(note))
        answer.hits, cut = fitted(self.hits, self.budget, cost)
        answer.left_out[:0] = cut
        answer.text, answer.tokens = render(answer.hits), cost(answer.hits)
        answer.inexact = list(self._reasons_for_doubt(answer.hits))
        for store in self.queues.open_stores:
            share = sum(row.tokens for row in answer.hits if row.tracked.store == store)
            answer.stores.append(StoreAnswer(store, self.budget, share, "; ".join(answer.inexact) or None))
        return answer

    def _passed_over(self) -> Iterator[tuple[int, str]]:
        """Choose the hits, and yield each row that is passed over, with the reason."""
        too_large = beyond = 0
        for row in chain(self.first, (row for row in self.order if row not in self.first)):
            if self._of_another_type(row):
                continue
            beyond += len(self.hits) >= self.most
            if why := self._obstacle(row):
                yield row, why
            else:
                self.hits.append(hit := self._row(row))
                self.hit_rows.append(row)
                self.used += hit.tokens
                self.told.update(self._identities(hit.tracked))
            too_large += why == OVER_BUDGET
            beyond += why == "faded" and self.scores is not None  # All that follow have faded too.
            if beyond >= _NEAR_MISSES or too_large >= _MOST_TOO_LARGE:
                return

    def _spend_the_rest(self, budget: int) -> None:
        """Give the hits that are excerpts their whole text, in order, while the budget allows."""
        for at, row in enumerate(self.hit_rows):
            if self.hits[at].excerpt:
                whole = self._told_as(row, "")
                if (used := self.used + whole.tokens - self.hits[at].tokens) <= budget:
                    self.hits[at], self.used = whole, used

    def _obstacle(self, row: int) -> str:
        if why := self._barred(row) or ("" if row in self.first else self._too_weak(row)):
            return why
        if not self.told.isdisjoint(self._identities(self.candidates.entries[row])):
            return "duplicate"
        if len(self.hits) >= self.most:
            return f"not in the top {self.most}"
        return OVER_BUDGET if self.used + self._row(row).tokens > self.budget else ""

    def _of_another_type(self, row: int) -> bool:
        return bool(self.question.type) and self.candidates.entries[row].entry.type != self.question.type

    def _barred(self, row: int) -> str:
        tracked = self.candidates.entries[row]
        if self._of_another_type(row):
            return f"not of the type {self.question.type}"
        if row in self.candidates.superseded or tracked.entry.superseded_by:
            return "superseded"
        return withholding(self.queues, tracked, self.question.reviewed_only)

    def _too_weak(self, row: int) -> str:
        if self.scores is None:
            return "faded" if self._decay(self.candidates.entries[row]) < SWEEP_BELOW else ""
        if self.unfaded[row] < self.floor or not self.unfaded[row]:
            return f"below the floor of {self.floor:g}" if self.unfaded[row] else "does not match the query"
        return "faded" if self.scores[row] < self.floor else ""

    def _identities(self, tracked: TrackedEntry) -> list[str | int]:
        """Return its text and its set of duplicates. An approved older text is in no such set."""
        groups = () if tracked.entry is tracked.before else self.queues.groups_of(tracked)
        return [tracked.entry.full_text, *(id(group) for group in groups if not group.why)]

    def _score(self, row: int) -> float | None:
        return None if self.scores is None else float(self.scores[row])

    def _decay(self, tracked: TrackedEntry) -> float:
        since = tracked.entry.time
        return (
            decay(self.now - since, tracked.entry.half_life)
            if self.question.decay and since is not None
            else 1.0
        )

    def _line(self, tracked: TrackedEntry, part: str) -> str:
        return line_for(tracked, self.candidates.handles.of(tracked), part)

    def _row(self, row: int, why: str = "") -> AnswerRow:
        """Return a long entry as its best section, with any others that beat the next entry and fit."""
        best = self.sections.best_of(row) if self.sections and row in self.candidates.long else []
        if not best:
            return self._told_as(row, "")._replace(why=why)
        text = self.candidates.entries[row].entry.text
        to_beat = max(self._next_score(row), _NEARLY_AS_GOOD * best[0].score)
        chosen = [each.section for each in best if each is best[0] or each.score >= to_beat]
        while True:
            told = self._told_as(row, excerpt(text, chosen))
            if len(chosen) == 1 or self.used + told.tokens <= self.budget:
                return told._replace(why=why)
            chosen.pop()

    def _next_score(self, row: int) -> float:
        lower = self.unfaded[self.unfaded < self.unfaded[row]]
        return max(float(lower.max(initial=0)), self.floor)

    def _told_as(self, row: int, part: str) -> AnswerRow:
        tracked = self.candidates.entries[row]
        text = with_context(tracked.entry, part) if part else tracked.entry.caption
        above = () if is_note(tracked.entry.file, tracked.entry) else tracked.entry.context
        text = "".join(f"{words}: " for words in above if is_verdict(words) and words not in text) + text
        tokens = self.text_tools.count(self._line(tracked, part) + "\n")
        unreviewed = tracked.is_unreviewed
        return AnswerRow(tracked, text, tokens, self._score(row), self._decay(tracked), "", unreviewed, part)

    def _reasons_for_doubt(self, hits: Sequence[AnswerRow]) -> Iterator[str]:
        queues = self.queues
        yield from (
            f"{open_store.store.label} cannot be read"
            for open_store in queues.open_stores.values()
            if open_store.error
        )
        if self.by_keywords:
            yield "ranked by keywords alone, without the model"
        if not self.text_tools.exact_tokens:
            yield "tokens are estimated"
        if hits and not (queues.findings.compared and all(queues.is_scanned(row.tracked) for row in hits)):
            yield "the scan has not finished"

    def row_for(self, tracked: TrackedEntry) -> AnswerRow:
        """Return the row that says why an entry is not even a near miss."""
        row = self.candidates.row_of(tracked)
        if row is None:
            return AnswerRow(
                tracked, tracked.entry.text, 0, why="it is empty" if tracked.entry.scaffold else "removed"
            )
        if self.scores is None and row not in self.candidates.lasting and row not in self.first:
            return self._row(row, self._barred(row) or "it has to be asked for")
        return self._row(row, self._obstacle(row) or "others come first")
