"""Proposes one text that says all that several facts or notes say."""

from __future__ import annotations

import re
from collections.abc import Sequence

from memtui.actions.merged_notes import merged_notes
from memtui.detectors.pairs.merge import KnownSentences, best_to_keep
from memtui.errors import Unreadable
from memtui.model import Entry
from memtui.stores.markdown.document import specific_context
from memtui.stores.markdown.outline import as_phrase
from memtui.stores.sections import outline
from memtui.stores.titles import says_more

_FACT_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<!\bvs\.)(?<=[.!?])\s|(?<=[。！？])|\n")
_FACT_WORDS = 60
_SUMMARY_WORDS = 12


def merged_text(texts: Sequence[str]) -> str:
    """Short facts are added to the fullest of them. Notes are added to the first, which keeps its order."""
    try:
        return _merged_facts(texts) if all(map(_is_fact, texts)) else merged_notes(texts)
    except Unreadable:
        return "\n\n".join(dict.fromkeys(texts))


def with_summaries(entry: Entry, kept: Entry) -> str:
    """Return an entry's text, opened by any long description or hook of it that a merge would lose."""
    text, known = entry.text, " ".join(value for _, value in kept.readable())
    for summary in (value for name, value in entry.fields if name in ("description", "hook")):
        if says_more(summary, f"{known} {text}", _SUMMARY_WORDS):
            title = re.match(r"# .*\n+", text)
            at = title.end() if title else 0
            text = f"{text[:at]}{summary}\n\n{text[at:]}"
    return text


def with_context(text: str, entry: Entry, kept: Entry) -> str:
    """Open an entry's text with the headings and lead-in that it will no longer stand under."""
    phrase = as_phrase(words for words in specific_context(entry) if words not in kept.context)
    if not phrase:
        return text
    return f"{phrase} {text}" if entry.raw["kind"] in ("item", "paragraph") else f"{phrase}\n\n{text}"


def _is_fact(text: str) -> bool:
    """Whether the text is short, and has only plain paragraphs."""
    is_short = len(text.split()) <= _FACT_WORDS
    return is_short and all(part.kind == "paragraph" and not part.children for part in outline(text).children)


def _merged_facts(texts: Sequence[str]) -> str:
    """Leave out a sentence that is there already, also in other words."""
    fullest = merged = texts[best_to_keep(texts)]
    known = KnownSentences()
    for sentence in _sentences(fullest):
        known.add(sentence)
    for paragraph in (paragraph for text in texts for paragraph in text.split("\n\n")):
        for number, sentence in enumerate(_sentences(paragraph)):
            if not known.says(sentence):
                known.add(sentence)
                merged = merged.rstrip()
                if "\n\n" in merged and not number:
                    merged += "\n\n"
                else:
                    merged += " " if "\n" not in merged and merged.endswith((".", "!", "?", "。")) else "\n"
                merged += sentence
    return merged


def _sentences(fact: str) -> list[str]:
    """Agents often write facts in lower case, or one on each line, which `passages` reads as one sentence."""
    return [sentence.strip() for sentence in _FACT_END.split(fact) if sentence.strip()]
