"""What agent-memory gives its agent: recall, boot with a task, and the session-start hook."""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise

import numpy as np

from memtui.formats.agent_memory.parsed import ParsedStore
from memtui.formats.agent_memory.rank import NEAR_MISSES, Budget, Scores
from memtui.formats.agent_memory.schema import (
    DUPLICATE_COSINE,
    HASHING,
    HASHING_DIM,
    MODEL,
    NEWEST_FORMAT,
    Record,
    StoreHeader,
    last_touched,
)
from memtui.formats.agent_memory.vectors import HashingEmbedder, Matrix, Space, StoredVectors
from memtui.model import Entry
from memtui.stores.served import Hit, LeftOut, Request, Served, Tools

_RECALL_TOKENS, _RECALL_LINES = 300, 5
_HOOK_TOKENS, _HOOK_NOTES, _HOOK_ITEMS_FORMAT_3 = 400, 5, 7
_HASHING_FLOOR, _MODEL_FLOOR = 0.15, 0.20
# The estimate can be far too low for code, ids and other scripts; few texts have more tokens than this.
_MOST_TOKENS_PER_BYTE, _ESTIMATE_MARGIN = 0.4, 1.2


def serve(parsed: ParsedStore, request: Request, tools: Tools) -> Served:
    query = request.query.strip()
    default = _RECALL_TOKENS if query else _HOOK_TOKENS
    answer = _Answer(parsed, request, tools, default if request.budget is None else request.budget)
    if not query:
        answer.session_start()
    else:
        answer.search()
    return answer.served()


def score(parsed: ParsedStore, entry: Entry, request: Request, tools: Tools) -> float:
    answer = _Answer(parsed, request, tools, 0)
    vectors, asked, _ = answer.embedded()
    return float(answer.scored(vectors.cosines(asked)).scores[parsed.reading.entries.index(entry)])


def near_duplicate(parsed: ParsedStore, text: str, tools: Tools) -> Entry | None:
    """Return the entry that MiniLM finds so close that formats 1 and 2 would drop this write."""
    header = parsed.index.header
    if header.has_revisions or not header.is_minilm or (asked := tools.embed([text])) is None:
        return None
    vectors = parsed.vectors(Space(header.dim, True, MODEL))
    vectors.fill(tools.embed)
    row = vectors.nearest(asked[0], DUPLICATE_COSINE, parsed.index.live)
    return None if row is None else parsed.reading.entries[row]


class _Answer:
    def __init__(self, parsed: ParsedStore, request: Request, tools: Tools, limit: int):
        self.parsed, self.request, self.tools = parsed, request, tools
        self.index, self.entries = parsed.index, parsed.reading.entries
        self.records, self.header = self.index.records, self.index.header
        self.limit = limit
        self.budget = Budget(limit, tools.count, joined=self.header.has_revisions)
        self.hits: list[Hit] = []
        self.left_out: list[LeftOut] = []
        self.parts: list[str] = []
        self.separator = "\n"
        self.scores: Scores | None = None
        self.inexact: str | None = None
        self.remark: str | None = None
        self.expired = np.zeros(len(self.records), np.bool_)
        if self.header.has_revisions and (request.boot or not request.query.strip()):
            self.expired = self.index.expired(request.now)

    def session_start(self) -> None:
        self._latest("handoff", lambda r: f"Last handoff [{r.get('agent') or 'unknown'}]: {r['text']}")
        self._latest("worklog", lambda r: f"Last session: {r['text']}")
        wanted = self.index.live & (self.index.of_type("project") | self.index.of_type("decision"))
        most = _HOOK_ITEMS_FORMAT_3 - len(self.hits) if self.header.has_revisions else _HOOK_NOTES
        lines = self._fill(
            np.flatnonzero(wanted)[::-1].tolist(), most, lambda r: f"- [{r['type']}] {r['text']}"
        )
        if self.header.has_revisions:
            self.parts += lines
        else:
            self.separator = "\n\n"
            self.parts += ["\n".join(("Project memories:", *lines))] if lines else []
        self.remark = "if its session-start hook is installed"

    def search(self) -> None:
        vectors, asked, floor = self.embedded()
        if vectors.damaged.any():
            name = self.entries[int(vectors.damaged.argmax())].id
            self.remark = f"the stored vector of {name} is damaged; an edit of its text replaces it"
            if self.header.has_revisions:
                return
            self.inexact = "a stored vector is damaged, and agent-memory may fail on it"
        cosines = vectors.cosines(asked)
        floor = floor if self.request.min_score is None else self.request.min_score
        self.scores = scores = self.scored(cosines)
        wanted = self.index.live | self.index.superseded
        if self.request.type:
            wanted &= self.index.of_type(self.request.type)
        if self.request.boot:
            wanted[self._latest("handoff", lambda r: f"Last handoff {_line(r, self.header, ': ')}")] = False
        reached = wanted & (scores.scores >= floor)
        rows = scores.best_first(reached & self.index.live & ~self.expired)
        self.parts += self._fill(rows, _RECALL_LINES, lambda r: f"- {_line(r, self.header, ' ')}")
        faded = wanted & self.index.live & ~reached & (cosines >= floor)
        expired = reached & self.index.live & self.expired
        for why, chosen in (
            ("superseded", reached & self.index.superseded),
            ("expired", expired),
            ("faded", faded),
        ):
            self._leave_out(scores.best_first(chosen)[:NEAR_MISSES], why)

    def scored(self, cosines: Matrix) -> Scores:
        return self.index.score(cosines, self.request.now, self.request.decay and self.header.version > 1)

    def embedded(self) -> tuple[StoredVectors, Matrix, float]:
        """The entries' vectors, the query's, and the floor that goes with the embedder used."""
        header, query = self.header, self.request.query
        if header.is_minilm and (asked := self.tools.embed([query])) is not None:
            vectors = self.parsed.vectors(Space(header.dim, True, MODEL))
            if vectors.fill(self.tools.embed):
                if not header.has_revisions and self.records:
                    self.inexact = "agent-memory 0.3 ranks like this only if it was installed with its model"
                return vectors, asked[0], _MODEL_FLOOR
        if not header.is_hashing and self.records:
            lacking = "the model is not loaded" if header.is_minilm else "memtui lacks this store's embedder"
            self.inexact = f"{lacking}, so this is ranked by wording"
        embedder = HashingEmbedder(header.dim if header.is_hashing else HASHING_DIM)
        vectors = self.parsed.vectors(Space(embedder.dim, header.is_hashing, HASHING))
        vectors.fill(embedder.embed)
        return vectors, embedder.embed([query])[0], _HASHING_FLOOR

    def _latest(self, kind: str, render: Callable[[Record], str]) -> list[int]:
        """Offer the last entry of this type that has not expired. Returns the rows that are dealt with."""
        last, row = self.index.latest(kind), self.index.latest(kind, ~self.expired)
        if last is not None and last != row:
            self.left_out.append(LeftOut(self.entries[last], "expired"))
        if row is not None and self.budget.offer(row, self._charged(row, render)):
            self.hits.append(Hit(self.entries[row], self.entries[row].text, self._cost(0)))
            self.parts.append(render(self.records[row]))
        return [each for each in (last, row) if each is not None]

    def _fill(self, rows: list[int], most: int, render: Callable[[Record], str]) -> list[str]:
        most = most if self.request.k is None else self.request.k
        chosen = self.budget.fill(rows, most, lambda row: self._charged(row, render))
        for place, row in enumerate(chosen, 1 - len(chosen)):
            decay = float(self.scores.decays[row]) if self.scores else 1.0
            self.hits.append(
                Hit(self.entries[row], self.entries[row].text, self._cost(place), self._score(row), decay)
            )
        reached = rows.index(chosen[-1]) + 1 if chosen else 0
        if len(chosen) >= most:
            self._leave_out(rows[reached : reached + NEAR_MISSES], f"past the limit of {most}")
        if self.scores and _tie_matters(rows[: reached + 1], set(chosen), self.scores):
            self.inexact = (
                self.inexact or "some scores are equal, and agent-memory may order those either way"
            )
        return [render(self.records[row]) for row in chosen]

    def _cost(self, place: int) -> int:
        """What an item added to the budget: 0 is the last one taken, -1 the one before."""
        totals = [0, *self.budget.totals]
        return totals[place - 1] - totals[place - 2]

    def _charged(self, row: int, render: Callable[[Record], str]) -> str:
        return render(self.records[row]) if self.header.has_revisions else str(self.records[row]["text"])

    def _score(self, row: int) -> float | None:
        return float(self.scores.scores[row]) if self.scores else None

    def _leave_out(self, rows: list[int], why: str) -> None:
        self.left_out += [LeftOut(self.entries[row], why, self._score(row)) for row in rows]

    def served(self) -> Served:
        over = [LeftOut(self.entries[row], "over budget", self._score(row)) for row in self.budget.skipped]
        text = self.separator.join(self.parts)
        return Served(
            self.hits,
            over + self.left_out,
            text,
            self.budget.used,
            self.budget.limit,
            self._doubt(),
            self.remark,
        )

    def _doubt(self) -> str | None:
        if self.header.version > NEWEST_FORMAT:
            return f"format {self.header.version} is newer than memtui knows, so these are format 3's rules"
        if not (self.index.live | self.index.superseded).all():
            return "an odd entry is left out here, and agent-memory may fail on it"
        size = sum(len(text.encode(errors="replace")) for text in self.budget.taken)
        at_most = max(size * _MOST_TOKENS_PER_BYTE, self.budget.used * _ESTIMATE_MARGIN)
        tight = self.budget.skipped or at_most > self.limit
        if not self.inexact and tight and not self.tools.exact_tokens:
            return "token counts are estimates, and the budget is tight"
        return self.inexact


def _tie_matters(rows: list[int], chosen: set[int], scores: Scores) -> bool:
    return any(
        (first in chosen or second in chosen) and abs(scores.scores[first] - scores.scores[second]) < 1e-7
        for first, second in pairwise(rows)
    )


def _line(record: Record, header: StoreHeader, gap: str) -> str:
    label = f"{record['type']} · {record['agent']}" if record.get("agent") else record["type"]
    line = f"[{label}]{gap}{record['text']}"
    if not header.has_revisions:
        return line
    source = record.get("source")
    source = source if isinstance(source, dict) else {}
    details = [record["id"], f"r{record.get('revision', 1)}", str(last_touched(record, header) or "")[:10]]
    details += filter(None, (source.get("path"), str(source.get("commit") or "")[:12]))
    return f"{line} ({' · '.join(map(str, details))})"
