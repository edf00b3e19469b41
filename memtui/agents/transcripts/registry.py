"""The transcript reader of each agent, by the agent's name."""

from __future__ import annotations

from memtui.agents.transcripts.claude_code import ClaudeTranscript
from memtui.agents.transcripts.codex import CodexTranscript
from memtui.agents.transcripts.gemini import GeminiTranscript
from memtui.agents.transcripts.reader import TranscriptReader

READERS: dict[str, type[TranscriptReader]] = {
    ClaudeTranscript.agent: ClaudeTranscript,
    CodexTranscript.agent: CodexTranscript,
    GeminiTranscript.agent: GeminiTranscript,
}
