"""Works out which entries an agent loses when it loads only part of a file."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from memtui.model import Advice, Entry
from memtui.stores.markdown import entry_text
from memtui.stores.markdown.document import MarkdownFile
from memtui.stores.served import Hit, LeftOut, Tools


class Loss(NamedTuple):
    """Why an entry is not loaded whole."""

    why: str
    kept: str = ""
    """The part of the entry's text that is still loaded."""


def lost_between(document: MarkdownFile, start: int, end: int, why: str) -> dict[Entry, Loss]:
    """Return the entries that lose text when `start:end` of the file is cut out, and give each advice."""
    losses: dict[Entry, Loss] = {}
    for entry in document.entries:
        block = entry.place
        if start < block.tail and block.body < end:
            marker = entry.raw["marker"]
            before = entry_text.text_of(document.text[block.body : max(start, block.body)], marker)
            after = entry_text.trimmed(document.text[end : block.tail])
            losses[entry] = loss = Loss(why, "\n".join(filter(None, (before, after))))
            entry.advice += (Advice("cut", f"partly {why}" if loss.kept else why),)
    return losses


def sort_out(
    entries: Iterable[Entry], losses: Mapping[Entry, Loss], tools: Tools
) -> tuple[Sequence[Hit], Sequence[LeftOut]]:
    """Divide entries into those that the agent gets, whole or in part, and those that it does not."""
    hits, left_out = [], []
    for entry in entries:
        if entry.scaffold:
            continue
        loss = losses.get(entry)
        if loss and not loss.kept:
            left_out.append(LeftOut(entry, loss.why))
        else:
            text = loss.kept if loss else entry.text
            hits.append(Hit(entry, text, tools.count(text)))
    return hits, left_out


def units(text: str, encoding: str) -> int:
    """Return a text's length in the code units of "utf-8" or "utf-16-le"."""
    return len(text.encode(encoding)) // len(" ".encode(encoding))


def fitting(text: str, limit: int, encoding: str, from_end: bool = False) -> int:
    """Return how many characters from the start, or the end, of `text` fit in `limit` code units."""
    data, size = text.encode(encoding), max(limit, 0) * len(" ".encode(encoding))
    return len((data[max(len(data) - size, 0) :] if from_end else data[:size]).decode(encoding, "ignore"))
