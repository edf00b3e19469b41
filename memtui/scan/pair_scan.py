"""Finds duplicates, overlaps and conflicts within each project and the user's own stores."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Generator, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING

from memtui.detectors.pairs import PairLink, PairText, clusters
from memtui.embeddings.text_tools import TextTools
from memtui.scan.entry_vectors import EntryVectors
from memtui.scan.findings import Conflict, ConflictSide, ScanResults, TextKey
from memtui.scan.findings_cache import FindingsCache
from memtui.scan.lessons import lessons_of, shared_lesson_advice
from memtui.scan.link_cache import LinkCache
from memtui.scan.mirrors import agent_of, drift_advice, split_by_agent
from memtui.scan.pair_texts import Texts, texts_by_project
from memtui.workspace.open_store import OpenStore

if TYPE_CHECKING:
    from memtui.detectors.pairs.search import PairSearch


class PairScan:
    def __init__(
        self, results: ScanResults, cache: FindingsCache, text_tools: TextTools, vectors: EntryVectors
    ) -> None:
        self._results, self._cache, self._text_tools, self._vectors = results, cache, text_tools, vectors
        self._sets: dict[str, LinkCache] = {}

    @cached_property
    def _search(self) -> PairSearch:
        from memtui.detectors.pairs.search import PairSearch

        return PairSearch()

    def compare(
        self, open_stores: Sequence[OpenStore], cancelled: Callable[[], bool] = lambda: False
    ) -> Iterator[str]:
        projects = texts_by_project(open_stores)
        users = projects.pop(None)
        user_stores = ascii(sorted({key.store for keys in users.values() for key in keys}))
        user_links = yield from self._links(user_stores, list(users), 0, open_stores, cancelled)
        found = _PairFindings({open_store.identity: agent_of(open_store.store) for open_store in open_stores})
        for project, own in projects.items():
            # The user's texts come first, so that their links among themselves hold here as they are.
            texts = {**users, **{text: users.get(text, []) + keys for text, keys in own.items()}}
            links = yield from self._links(
                f"project {project}", list(texts), len(users), open_stores, cancelled
            )
            found.add(texts, [*user_links, *links])
        found.add(users, user_links)
        advice = defaultdict(list)
        lessons = lessons_of(open_stores)
        links = yield from self._links("lessons", list(lessons), 0, (), cancelled)
        for store, entry, each in (*drift_advice(open_stores), *shared_lesson_advice(lessons, links)):
            advice[store, entry.fingerprint].append(each)
        self._results.findings = replace(
            self._results.findings,
            duplicates=found.duplicates,
            overlaps=list(found.pairs["overlap"]),
            repeats=list(found.pairs["repeat"]),
            conflicts=list(found.conflicts.values()),
            pair_advice={key: tuple(listed) for key, listed in advice.items()},
            compared=True,
        )

    def _links(
        self,
        name: str,
        texts: Sequence[PairText],
        settled: int,
        embedded: Sequence[OpenStore],
        cancelled: Callable[[], bool],
    ) -> Generator[str, None, list[PairLink]]:
        """Return the links of a set of texts, but for those among the first `settled`, which are known.

        Only facts need the model, and only those of the `embedded` stores get it.
        """
        if len(texts) < 2 or len(texts) == settled:
            return []
        cache = self._sets.setdefault(name, LinkCache(self._cache, name))
        facts = [text.text for text in texts if text.is_fact] if embedded else []
        with_model = len(facts) > 1 and self._text_tools.vectors.ready
        if fresh := cache.fresh(texts, with_model):
            vectors = None
            if with_model:
                yield from self._vectors.embed_texts(facts, embedded)
                vectors = self._text_tools.matrix(facts)
                fresh = cache.fresh(texts, vectors is not None)
            yield "comparing"
            fresh = fresh[settled:] if len(fresh) == len(texts) else fresh
            links = self._search.links(texts, vectors, fresh, cancelled)
            if not cancelled():
                cache.save([link for link in links if max(link.a, link.b) >= settled])
        return cache.links()


class _PairFindings:
    """Gathers the links of every project as findings about the places that hold the texts."""

    def __init__(self, agents: Mapping[str, str]) -> None:
        self._agents = agents
        self._grouped: dict[TextKey, frozenset[TextKey]] = {}
        self.duplicates: list[list[TextKey]] = []
        self.pairs: dict[str, dict[tuple[TextKey, TextKey], None]] = {"overlap": {}, "repeat": {}}
        self.conflicts: dict[tuple[object, ...], Conflict] = {}

    def add(self, texts: Texts, links: Sequence[PairLink]) -> None:
        places, groups = list(texts.values()), clusters(links)
        linked = {row for group in groups for row in group}
        groups += [[row] for row, keys in enumerate(places) if len(keys) > 1 and row not in linked]
        for group in groups:
            for copies in split_by_agent([key for row in group for key in places[row]], self._agents):
                # A group of the user's own texts comes up in every project.
                if len(copies) > 1 and not self._grouped.get(copies[0], frozenset()).issuperset(copies):
                    self._grouped |= dict.fromkeys(copies, frozenset(copies))
                    self.duplicates.append(copies)
        for link in links:
            if link.kind == "conflict":
                first = ConflictSide(tuple(places[link.a]), link.a_sentence, link.a_spans)
                second = ConflictSide(tuple(places[link.b]), link.b_sentence, link.b_spans)
                self.conflicts.setdefault(
                    (first.places[0], first.sentence, second.places[0], second.sentence),
                    Conflict(link.why, (first, second)),
                )
            elif link.kind != "duplicate":
                self.pairs[link.kind][places[link.a][0], places[link.b][0]] = None
