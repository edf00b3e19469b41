"""Works out the one step that mends what is wrong with an entry. `actions.sweep.Tidy` carries it out."""

from __future__ import annotations

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field

from memtui.detectors.decay import SWEEP_BELOW
from memtui.detectors.structure import HOOK, SHORT_HOOK, disagreement
from memtui.model import Advice, Entry
from memtui.stores.base import Abilities
from memtui.text.passages import passages

_DESCRIPTION = "description"
_LINK = re.compile(r"\[([^\[\]\n]*)\]\([^()\n]*\)")
_CLAUSE_END = re.compile(r"(?<=\w\w[.;])\s|(?<=[。；])|\s(?=[—–]\s)")
_OPENING = 2000


@dataclass(frozen=True)
class Deletion:
    label: str = "delete it"


@dataclass(frozen=True)
class Rewrite:
    """A new text or new fields for the entry. None leaves the text as it is."""

    label: str
    text: str | None = None
    fields: Mapping[str, str] = field(default_factory=dict)
    adds_index_line: bool = False


@dataclass(frozen=True)
class StoreRepair:
    label: str = "repair it"


@dataclass(frozen=True)
class StoreFit:
    label: str = "move text to notes that are read on demand"


Remedy = Deletion | Rewrite | StoreRepair | StoreFit


def remedy_for(entry: Entry, advice: Sequence[Advice], abilities: Abilities, decay: float) -> Remedy | None:
    """Return None where only the person can tell what the entry should say."""
    kinds = {each.kind for each in advice}
    if "conflict-markers" in kinds:
        return None
    if "finished" in kinds or ("faded" in kinds and entry.half_life and decay < SWEEP_BELOW):
        return Deletion()
    if "deadline" in kinds and len(passages(entry.text[:_OPENING])) == 1:
        return Deletion()
    labels, text = [], entry.text
    if dead_links := [
        each for each in advice if each.kind == "dangling" and _LINK.fullmatch(text, each.start, each.end)
    ]:
        labels.append("drop the dead link")
        for link in sorted(dead_links, key=lambda each: -each.start):
            text = _without_link(text, link)
        if not text.strip():
            return Deletion(labels[0])
    if moved := [each for each in advice if each.moved_to]:
        labels.append("put in the new path")
        text = _with_new_paths(text, {entry.text[each.start : each.end]: each.moved_to for each in moved})

    fields: dict[str, str] = {}
    summary = _summary_of(entry) if HOOK in abilities.fields else ""
    if summary and "front-matter" in kinds and not entry.text.startswith("---"):
        labels.append("give it a description")
        fields[_DESCRIPTION] = summary
    if summary and "orphan" in kinds:
        labels.append("add its index line")
        fields[HOOK] = summary
    elif summary and kinds & {"index-mismatch", "long-index-line"}:
        hook = dict(entry.fields)[HOOK]
        labels.append("renew its index line" if "index-mismatch" in kinds else "shorten its index line")
        fields[HOOK] = summary if "index-mismatch" in kinds else _shortened(hook)
        description = dict(entry.fields).get(_DESCRIPTION, "")
        if "index-mismatch" in kinds and description == hook:
            fields[_DESCRIPTION] = summary
        elif "index-mismatch" not in kinds and hook not in description and hook not in text:
            text = f"{text}\n\n{hook}"  # The line may say things that the note does not.
    if not labels:
        return None
    return Rewrite(
        ", ".join(labels), None if text == entry.text else text, fields, "orphan" in kinds and bool(summary)
    )


def _without_link(text: str, link: Advice) -> str:
    """Drop a line that is only there for the link. In any other line, the link's words stay."""
    start = text.rfind("\n", 0, link.start) + 1
    rest_of_line, newline, below = text[link.end :].partition("\n")
    opens_line = not re.search(r"[^\W\d]", text[start : link.start])
    goes_on = below[:1] in (" ", "\t") or below[:1].isalnum()
    if opens_line and not goes_on and "](" not in rest_of_line:
        return text[:start] + below if newline else text[:start].rstrip("\n")
    return text[: link.start] + _LINK.sub(r"\1", text[link.start : link.end]) + text[link.end :]


def _with_new_paths(text: str, new_paths: Mapping[str, str]) -> str:
    """Replace every whole mention of each old path. One that was written `./a` keeps its `./`."""
    olds = "|".join(map(re.escape, new_paths))
    return re.sub(
        rf"(?<![\w./-])(?:{olds})(?![\w/-]|\.\w)",
        lambda old: "./" * old[0].startswith("./") + new_paths[old[0]],
        text,
    )


def _summary_of(entry: Entry) -> str:
    """Return a line that is true to the note: its description, or else its first sentence."""
    description = dict(entry.fields).get(_DESCRIPTION, "")
    if len(description.split()) > 1 and not disagreement(description, entry):
        return _shortened(description)
    opening = passages(entry.text[:_OPENING])
    prose = [passage for passage in opening if passage.kind in ("prose", "item")] or opening
    return _shortened(prose[0].text) if prose else ""


def _shortened(line: str) -> str:
    """Cut the line to an index line's length, at the end of a clause if one is in reach."""
    line = " ".join(_LINK.sub(r"\1", line).split())
    if len(line) <= SHORT_HOOK:
        return line
    ends = [end.start() for end in _CLAUSE_END.finditer(line, SHORT_HOOK // 3, SHORT_HOOK)]
    kept = line[: ends[-1]].rstrip(";；") if ends else line[: SHORT_HOOK - 1].rsplit(" ", 1)[0]
    return kept if kept.endswith((".", "。")) else f"{kept}…"
