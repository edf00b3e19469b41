"""Finds copies of secrets that were found elsewhere, where no word gives them away."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from memtui.detectors.secrets import is_distinctive
from memtui.detectors.secrets.spans import compiled
from memtui.model import Finding

_RUN = r"[^\W_\u3000-\ud7af]+"
_FEW = 32
_REACH = 400
_MARKUP = " \t\r>*+-`"


class KnownSecret(NamedTuple):
    value: str
    line: str
    """For a plain word or number: the line that it was found in, without its list marker."""
    offset: int
    why: str


def known_secrets_in(text: str, finding: Finding) -> Iterator[KnownSecret]:
    """Yield what to look for elsewhere, for each line of the secret that a finding spans."""
    for part in compiled(r"\S(?:.*\S)?").finditer(text, finding.start, finding.end):
        if is_distinctive(part[0]):
            yield KnownSecret(part[0], "", 0, finding.why)
        elif "\n" not in text[finding.start : finding.end]:
            before = text[max(part.start() - _REACH, 0) : part.start()].rpartition("\n")[2].lstrip(_MARKUP)
            after = text[part.end() : part.end() + _REACH].partition("\n")[0].rstrip(_MARKUP)
            yield KnownSecret(part[0], before + part[0] + after, len(before), finding.why)


class KnownSecrets:
    def __init__(self, secrets: Iterable[KnownSecret] = ()) -> None:
        self.secrets = frozenset(secrets)
        self._by_longest_run: dict[str, list[KnownSecret]] = {}
        self._by_line: dict[str, list[KnownSecret]] = {}
        for secret in sorted(self.secrets):
            if secret.line:
                self._by_line.setdefault(secret.line, []).append(secret)
            elif runs := compiled(_RUN).findall(secret.value):
                self._by_longest_run.setdefault(max(runs, key=len), []).append(secret)

    def copies_in(self, text: str) -> Iterator[Finding]:
        """Yield each secret that cannot be an ordinary word, wherever it is not part of a longer word."""
        runs = self._by_longest_run
        present = filter(text.__contains__, runs) if len(runs) < _FEW else compiled(_RUN).findall(text)
        for secret in (secret for run in dict.fromkeys(present) for secret in runs.get(run, ())):
            end = 0
            while (start := text.find(secret.value, end)) >= 0:
                end = start + len(secret.value)
                if not compiled(_RUN).search(text[max(start - 1, 0) : start] + text[end : end + 1]):
                    yield Finding("secret", "high", start, end, f"{secret.why}, known from another entry")

    def lines_in(self, text: str) -> Iterator[Finding]:
        """Yield each secret that is a plain word, such as `admin`, only in the line that it was found in."""
        for line in compiled(r".+").finditer(text) if self._by_line else ():
            for secret in self._by_line.get(line[0].strip(_MARKUP), ()):
                start = line.end() - len(line[0].lstrip(_MARKUP)) + secret.offset
                yield Finding("secret", "high", start, start + len(secret.value), secret.why)
