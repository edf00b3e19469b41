"""Runs the detectors over a batch of texts."""

from __future__ import annotations

from memtui.analysis.threats import rules
from memtui.analysis.threats.characters import hidden_characters
from memtui.analysis.threats.normalise import fold
from memtui.analysis.threats.sentences import sentences_of
from memtui.model import Finding


def scan_text(text: str) -> list[Finding]:
    folded = fold(text)
    return [*hidden_characters(text)] + [
        Finding(
            match.kind, "high", *folded.span(*sentence.span(match.first, match.stop)), rules.WHY[match.kind]
        )
        for sentence in sentences_of(folded.text)
        for match in rules.matches(sentence)
    ]
