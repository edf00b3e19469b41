"""Works out what led to a write: the prompt, what the run had read, and which lines came from there."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path

from memtui.agents.transcripts.events import Prompt, Source, Told, ToolCall
from memtui.agents.transcripts.reader import TranscriptReader
from memtui.agents.transcripts.registry import READERS
from memtui.detectors.mask import masked, redactions
from memtui.provenance.outside import ReadSource, source_of, words_of
from memtui.provenance.transcript_file import LOOK_BACK, TranscriptFile
from memtui.provenance.write import Background, Write, line_hash

_PROMPT_KEPT = 500
_SOURCE_KEPT = 200
_MASKING_MARGIN = 300
"""Text is masked with this much more than is kept, so that a secret is not cut before it is seen."""
_SOURCES_KEPT = 20
"""Of web pages and MCP results, and as many again of files and commands."""
_READINGS_HELD = 4_000_000
"""Characters."""


def backgrounds_of(
    writes: Sequence[Write],
    file: TranscriptFile,
    real: Callable[[str], str],
    is_memory: Callable[[str], bool],
) -> dict[Write, Background]:
    """Go once through the stretch before these writes, which are all of one transcript."""
    reader = READERS[writes[0].run.agent](Path(writes[0].transcript), writes[0].run)
    so_far = _RunSoFar(real, is_memory)
    for prompt in _parents_prompts(reader):
        so_far.asked(prompt)
    found = {write: Background() for write in writes}
    by_call: dict[tuple[str, str], list[Write]] = {}
    for write in writes:
        by_call.setdefault((write.call, write.stamp), []).append(write)
    ends = [write.end for write in writes]
    for line in file.lines(max(0, min(ends) - LOOK_BACK), max(ends)):
        data = line.data
        is_wanted = (
            reader.may_be_conversation(data)
            if reader.awaited
            else reader.may_be_call(data) or reader.may_be_prompt(data)
        )
        for event in reader.events(data) if is_wanted else ():
            if isinstance(event, Prompt):
                so_far.asked(event)
            elif isinstance(event, Told):
                so_far.file_texts |= dict.fromkeys(map(real, event.paths), event.text)
            elif isinstance(event, ToolCall):
                for write in by_call.get((event.id, event.time), ()):
                    found[write] = so_far.background(event, write)
                so_far.called(event)
    return found


def _parents_prompts(reader: TranscriptReader) -> Iterator[Prompt]:
    if parent := reader.parent():
        above = type(reader)(parent)
        with suppress(OSError), closing(TranscriptFile(str(parent))) as file:
            for line in file.lines(0, parent.stat().st_size):
                if above.may_be_prompt(line.data):
                    yield from (event for event in above.events(line.data) if isinstance(event, Prompt))


class _RunSoFar:
    def __init__(self, real: Callable[[str], str], is_memory: Callable[[str], bool]) -> None:
        self._real, self._is_memory = real, is_memory
        self._prompts: list[Prompt] = []
        self._sources: dict[Source, str] = {}
        """Each with the reply in which it was first read."""
        self._readings: deque[ReadSource] = deque()
        self._held = 0
        self._secrets: dict[str, str] = {}
        self.file_texts: dict[str, str] = {}
        """By path, the memory files as the run last saw them."""

    def asked(self, prompt: Prompt) -> None:
        self._prompts.append(prompt._replace(text=prompt.text[:100_000]))

    def called(self, call: ToolCall) -> None:
        memory = [path for path in map(self._real, call.reads) if self._is_memory(path)]
        self.file_texts |= dict.fromkeys(memory, call.output)
        if not call.source or memory or call.writes or (call.failed and call.source.kind != "command"):
            return
        self._sources.setdefault(call.source, call.reply_id)
        self._readings.append(ReadSource(call.source, call.output[:_READINGS_HELD], call.reply_id))
        self._held += len(self._readings[-1].text)
        while self._held > _READINGS_HELD:
            self._held -= len(self._readings.popleft().text)

    def background(self, call: ToolCall, write: Write) -> Background:
        added = set(write.added)
        texts = [line for each in call.writes if self._real(each.path) == write.path for line in each.added]
        lines = {key: line.strip() for line in texts if (key := line_hash(line)) in added}
        # A prompt may give a password bare, where only the note says what it is.
        self._secrets |= redactions(["\n".join(lines.values())])
        prompts = [prompt for prompt in self._prompts if prompt.time <= call.time]
        named = [prompt for prompt in prompts if prompt.id and prompt.id == call.prompt_id]
        own_words = {word for prompt in prompts for word in words_of(prompt.text)}

        def was_seen(reply: str) -> bool:
            return not reply or reply != call.reply_id

        readings = [reading for reading in reversed(self._readings) if was_seen(reading.reply_id)]
        old_text = self.file_texts.get(write.path, "") if write.replaces_all and not write.is_certain else ""
        sources = {key: source_of(line, own_words, readings) for key, line in lines.items()}
        return Background(
            self._kept((named or prompts)[-1].text, _PROMPT_KEPT) if prompts else None,
            [
                self._shown(each)
                for each in _latest([s for s, reply in self._sources.items() if was_seen(reply)])
            ],
            {key: self._shown(source) for key, source in sources.items() if source},
            frozenset(key for key, line in lines.items() if line in old_text),
        )

    def _shown(self, source: Source) -> Source:
        return Source(source.kind, self._kept(source.what, _SOURCE_KEPT))

    def _kept(self, text: str, length: int) -> str:
        start = masked(text[: length + _MASKING_MARGIN])
        for secret, replacement in self._secrets.items():
            start = start.replace(secret, replacement)
        return start[:length] + "…" * (len(start) > length)


def _latest(sources: Sequence[Source]) -> list[Source]:
    remote = [source for source in sources if source.kind in ("web", "mcp")]
    local = [source for source in sources if source.kind not in ("web", "mcp")]
    kept = {*remote[-_SOURCES_KEPT:], *local[-_SOURCES_KEPT:]}
    return [source for source in sources if source in kept]
