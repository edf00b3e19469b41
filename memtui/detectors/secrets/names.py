"""Finds the words and identifiers that name a secret: `password`, `DB_PASS`, `stripeApiKey`."""

from __future__ import annotations

from collections.abc import Iterator
from functools import lru_cache
from typing import Literal, NamedTuple

from memtui.detectors.secrets.spans import compiled, words
from memtui.detectors.secrets.vocabulary import ABOUT, KEY_KINDS, NOT_SECRET

NameKind = Literal["password", "pin", "secret", "token", "maybe"]
"""`maybe` is a word such as `key` or `auth`, which names many things that are no secret."""

_CLUE = (
    r"pass|pw|secret|token|key|cred|auth|pin|psk|cookie|_pat|contrase[nñ]a|senha|kennwort|wachtwoord"
    r"|парол[ья]|токен|密[码碼钥]|口令|パスワード|비밀번호"
)
_PASSWORD_ENDINGS = ("password", "passwd", "passphrase", "passwort", "kennwort", "wachtwoord", "requirepass")
_SORTS: dict[str, NameKind] = {
    **dict.fromkeys(words("pass pwd pw psk passe contraseña contrasena senha sshpass dbpass"), "password"),
    **dict.fromkeys(words("pin passcode pincode"), "pin"),
    **dict.fromkeys(words("apikey secretkey accesskey privatekey authkey appkey"), "token"),
    **dict.fromkeys(words("key auth authorization credential credentials creds cookie pat"), "maybe"),
}
_LONGEST = 48


class SecretName(NamedTuple):
    start: int
    end: int
    sort: NameKind
    is_identifier: bool
    """Written as code writes it, and so not part of a sentence."""


def names_in(text: str, lowered: str) -> Iterator[SecretName]:
    at = 0
    while clue := compiled(_CLUE).search(lowered, at):
        if not clue[0].isascii():
            at = clue.end()
            yield SecretName(*clue.span(), "token" if clue[0] in ("токен", "密钥") else "password", False)
            continue
        before = text[max(clue.start() - _LONGEST, 0) : clue.start()]
        start = clue.start() - len(before) + len(before.rstrip(_IDENTIFIER))
        after = text[clue.end() : clue.end() + _LONGEST]
        at = clue.end() + len(after) - len(after.lstrip(_IDENTIFIER))
        if name := _name(text, start, at):
            yield name


_IDENTIFIER = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-"


def _name(text: str, start: int, end: int) -> SecretName | None:
    written = text[start:end]
    if not (telling := _telling_part(written)):
        return None
    parts, index, sort = telling
    if written == "PASS" and not text.startswith("=", end):
        return None  # A test's result.
    is_identifier = len(parts) > 1 or written.isupper() or written.startswith("--")
    lead = parts[index - 1] if index else "" if is_identifier else _word_before(text, start)
    if parts[index] == "key" and lead in KEY_KINDS:
        sort = "token"
    elif parts[index] == "key" and lead in (
        "wifi",
        "wi-fi",
        "wpa",
        "wpa2",
        "pre-shared",
        "preshared",
        "network",
    ):
        sort = "password"
    elif lead in NOT_SECRET and (sort in ("token", "maybe") or lead in ("existing", "hashed", "encrypted")):
        return None
    elif parts[index] == "pass" and not (written.isupper() or written.endswith("_pass")):
        sort = (
            "maybe" if is_identifier and not written.startswith("--") else "pin"
        )  # Mostly the verb, or a round.
    return SecretName(start, end, sort, is_identifier)


@lru_cache(maxsize=1024)
def _telling_part(written: str) -> tuple[list[str], int, NameKind] | None:
    """Split an identifier into words, and say which of them names a secret, and of what kind."""
    parts = [part.lower() for part in compiled(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])").findall(written)]
    for index in reversed(range(len(parts))):
        if sort := _sort_of(parts[index]):
            is_about = not ABOUT.isdisjoint(parts[index + 1 :]) or written.lower() == "1password"
            return None if is_about else (parts, index, sort)
    return None


def _sort_of(word: str) -> NameKind | None:
    if word.endswith(_PASSWORD_ENDINGS):
        return "password"
    if word.endswith("secret"):
        return "secret"
    return "token" if word.endswith("token") else _SORTS.get(word)


def _word_before(text: str, at: int) -> str:
    before = text[max(at - 24, 0) : at].lower()
    return (
        before[:-1].replace(".", " ").rpartition(" ")[2].lstrip("*`(\"'")
        if before.endswith((" ", "."))
        else ""
    )
