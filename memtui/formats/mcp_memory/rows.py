"""The graph's lines during an edit, and how they are written back."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from memtui.disk.files import Decoded
from memtui.formats.mcp_memory import forks
from memtui.formats.mcp_memory.graph import Graph, Line, is_entity
from memtui.stores import jsondoc


@dataclass(eq=False, slots=True)
class Observation:
    value: Any
    origin: int | None = None
    """Its position on the line, if it was there."""
    gone: bool = False


@dataclass(eq=False, slots=True)
class Row:
    record: dict[str, Any]
    """An entity's own `observations` are ignored in favour of the list below."""
    line: Line | None = None
    observations: list[Observation] = field(default_factory=list)
    gone: bool = False

    @classmethod
    def of(cls, line: Line, record: dict[str, Any]) -> Row:
        values = record["observations"] if is_entity(line) else ()
        return cls(record, line, [Observation(value, at) for at, value in enumerate(values)])

    @property
    def is_entity(self) -> bool:
        return bool(self.record["type"] == "entity")

    @property
    def values(self) -> list[Any]:
        return [observation.value for observation in self.observations if not observation.gone]

    def change(self, **values: str) -> None:
        self.record = {**self.record, **values}

    def text(self) -> str:
        whole = {**self.record, "observations": self.values} if self.is_entity else self.record
        if self.line and self.line.record:
            if whole == self.line.record:
                return self.line.text
            if self.record == self.line.record and self.record["observations"] and not self.line.fault:
                return self._spliced(self.line.text)
        return jsondoc.dump(forks.as_written(whole), None)

    def _spliced(self, text: str) -> str:
        """Return the edited line, with the unchanged observations spelled as they were."""
        old = self.record["observations"]
        replace, insert, stay, following = {}, [], set(), 0
        for observation in self.observations:
            if observation.gone:
                continue
            if observation.origin is None:
                insert.append((following, observation.value))
                continue
            stay.add(observation.origin)
            following = observation.origin + 1
            if observation.value != old[observation.origin]:
                replace[observation.origin] = observation.value
        remove = [at for at in range(len(old)) if at not in stay]
        return jsondoc.edit_array(Decoded(text), "observations", replace, remove, insert)


def render(
    graph: Graph, rows: dict[int, Row], returned: Sequence[tuple[int, Row]], added: Sequence[Row]
) -> str:
    """Build the file. `rows` are by line, `returned` go back to their lines, `added` follow their kind."""
    items: list[Row | str] = [rows.get(index, line.text) for index, line in enumerate(graph.lines)]
    items = [item for item in items if isinstance(item, str) or not item.gone]
    ending = [items.pop()] if items and items[-1] == "" else []
    marker = [items.pop(0)] if items and isinstance(items[0], str) and forks.is_marker(items[0]) else []
    for index, row in sorted(returned, key=lambda pair: pair[0]):
        if not row.gone:
            items.insert(max(index - len(marker), 0), row)
    last_entity = max(
        (at for at, item in enumerate(items) if isinstance(item, Row) and item.is_entity), default=-1
    )
    items[last_entity + 1 : last_entity + 1] = [row for row in added if row.is_entity and not row.gone]
    items += [row for row in added if not row.is_entity and not row.gone]
    if not (items := [*marker, *items]):
        return ""
    texts = [item if isinstance(item, str) else item.text() for item in items + ending]
    if graph.source.newline == "\r\n":
        for at, item in enumerate(items + ending):
            if isinstance(item, Row) or at < len(marker):
                texts[at] = texts[at].removesuffix("\r") + ("\r" if at < len(texts) - 1 else "")
    return "\n".join(texts)
