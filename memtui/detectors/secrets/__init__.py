"""Finds leaked keys, tokens and passwords."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from enum import Enum
from functools import cache

from memtui.detectors.secrets.spans import Finder, SecretSpan, compiled
from memtui.model import Finding

VERSION = "4"
"""Raise it with every change of the rules, so that cached findings are made again."""

_NAME_CLUES = (
    *("pass", "pw", "secret", "token", "key", "cred", "auth", "pin", "psk", "cookie", "_pat"),
    *("contrase", "senha", "kennwort", "wachtwoord"),
)
_OTHER_SCRIPT_CLUES = ("парол", "токен", "密码", "密碼", "密钥", "口令", "パスワード", "비밀번호")
_CARRIER_CLUES = (
    *("@", "bearer", "basic ", " -p", " -u", " -a", "--user", "identified ", "cred", "sig=", "sshpass"),
    *("login", "log in", "logs in", "logon", "log on", "sign in", "sign-in", "signin", "account", "user"),
)
_KEY_CHARACTERS = b"abcdefghijklmnopqrstuvwxyz0123456789_-+/"
_SHAPE = bytes(ord("x" if byte in _KEY_CHARACTERS else " ") for byte in range(256))
_LONG_RUN = b"x" * 18
_CLASSES = bytes.maketrans(b"abcdefghijklmnopqrstuvwxyz123456789!#$%&*@^_", b"a" * 26 + b"0" * 9 + b"a" * 9)


class RuleFamily(Enum):
    """A group of rules, as `module:function`. It is imported when a text first holds one of its clues."""

    SHAPE = "memtui.detectors.secrets.by_shape:find"
    PRIVATE_KEY = "memtui.detectors.secrets.private_keys:find"
    PLACE = "memtui.detectors.secrets.by_place:find"
    NAME = "memtui.detectors.secrets.by_name:find"
    USE = "memtui.detectors.secrets.by_use:find"


def find_secrets(text: str, context: Sequence[str] = ()) -> list[Finding]:
    """Return a finding for each secret, spanning the value alone. They are sorted and never overlap.

    `context` holds the headings and lead-in above the text.
    """
    lowered = text.replace("İ", "i").lower()  # The one letter that grows when lowered.
    spans = [span for family in _families(lowered) for span in load_finder(family)(text, lowered)]
    if _may_have_label(lowered) or (context and _has_name(context[-1].lower())):
        from memtui.detectors.secrets import by_label

        spans += by_label.find(text, context)
    if not spans:
        return []
    return _joined([*spans, *_repeats(text, spans)])


def _families(lowered: str) -> Iterator[RuleFamily]:
    """Yield the rules worth running on this text, the most exact first. Most texts need none."""
    plain = lowered.encode("ascii", "replace")
    if _LONG_RUN in plain.translate(_SHAPE):
        yield RuleFamily.SHAPE
    if "private key" in lowered or "private-lines" in lowered:
        yield RuleFamily.PRIVATE_KEY
    if _has_any(lowered, _CARRIER_CLUES):
        yield RuleFamily.PLACE
    if _has_name(lowered):
        yield RuleFamily.NAME
    if _has_made_up_word(plain):
        yield RuleFamily.USE


def _has_name(lowered: str) -> bool:
    return _has_any(lowered, _NAME_CLUES) or (
        not lowered.isascii() and _has_any(lowered, _OTHER_SCRIPT_CLUES)
    )


def _may_have_label(lowered: str) -> bool:
    """Whether a heading, a lead-in or a table's header has a word for a secret."""
    labels = compiled(r"(?m)^(?: *#.*|.*[:：][* \r]*$|.*\n *\|[ :]*-)")
    return "\n" in lowered and _has_name("\n".join(labels.findall(lowered)))


def _has_made_up_word(plain: bytes) -> bool:
    """Whether letters run into digits, or there are enough digits for a PIN."""
    classes = plain.translate(_CLASSES)
    return b"a0" in classes or b"0aa" in classes or b"0000" in classes or b"aaa-00" in classes


def _has_any(text: str, clues: tuple[str, ...]) -> bool:
    return any(map(text.__contains__, clues))


@cache
def load_finder(family: RuleFamily) -> Finder:
    from pkgutil import resolve_name

    finder: Finder = resolve_name(family.value)
    return finder


def is_distinctive(secret: str) -> bool:
    """Whether a secret can be told from ordinary words and numbers wherever it stands."""
    has_letter = any(char.isalpha() for char in secret)
    has_other = any(not char.isalpha() and char not in "-_. " for char in secret)
    return len(secret) >= 16 or (len(secret) >= 7 and has_letter and has_other)


def _repeats(text: str, spans: list[SecretSpan]) -> Iterator[SecretSpan]:
    """Yield the other places in the text where the same values stand."""
    values = {text[span.start : span.end]: span.what for span in spans}
    for word in compiled(r"""[^\s"'`(),;]{7,}""").finditer(text):
        value = word[0].rstrip(".:")
        if value in values and is_distinctive(value):
            yield SecretSpan(word.start(), word.start() + len(value), values[value])


def _joined(spans: list[SecretSpan]) -> list[Finding]:
    """Merge spans that overlap into one finding, named by the most exact rule."""
    findings: list[Finding] = []
    best = 0
    for rank, span in sorted(enumerate(spans), key=lambda ranked: ranked[1].start):
        found = Finding("secret", "high", span.start, span.end, f"holds {span.what}")
        if findings and span.start < findings[-1].end:
            last = findings.pop()
            why = found.why if rank < best else last.why
            found, rank = last._replace(end=max(last.end, span.end), why=why), min(rank, best)
        findings.append(found)
        best = rank
    return findings
