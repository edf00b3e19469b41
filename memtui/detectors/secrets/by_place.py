"""Finds secrets by where they stand: in a URL, a header, a command line or a pair of credentials."""

from __future__ import annotations

from collections.abc import Callable, Iterator

from memtui.detectors.secrets.spans import SecretSpan, compiled
from memtui.detectors.secrets.value_checks import (
    is_pointer,
    is_random,
    is_stand_in,
    is_talk,
    is_unlike_a_word,
)
from memtui.detectors.secrets.value_reader import CandidateValue, ends_clause, value_at, whole_end
from memtui.detectors.secrets.vocabulary import TALK

_URL_RULES = (
    ("a password in a URL", "://", r"://[^\s:/\"'`]{0,64}+:([^\s/\"`]{1,256})@[\w\[$<{]"),
    ("a password in a connection string", "@tcp(", r"(?<![\w:])\w{1,64}+:([^\s/]{1,128})@tcp\("),
    ("a password in a connection string", "", r"(?:sqlplus |jdbc:oracle:thin:)\w{1,64}/([^\s@]{1,128})@"),
)
_TOKEN_RULES = (
    ("a token in a URL", "://", r"://([\w-]{20,256}+)@\w"),
    ("a token in a command", " login ", r"\w login (?:--?[\w-]{1,24}+ )?([\w-]{20,256}+)(?![./:@])"),
    ("a signature in a URL", "sig=", r"[?&]sig=([\w%+/=]{20,})"),
    ("a bearer token", "bearer", r"\bbearer[ \t]{1,4}([\w.~+/=|-]{7,}[\w+/=-])"),
)
_ARGUMENTS = r"\b(?:[^\n|;&]{0,160}?)"
_USER = r"""[`"'*]{0,2}(?P<user>[\w.@+-]{2,64}+)[`"'*]{0,2}"""
_LOGIN = (
    r"\b(?:log(?:s|ged)?[ -]?(?:in|on)s?|sign[ -]?in|cred(?:ential)?s?|account|basic auth|user(?:name)?"
    r"(?: ?(?:/|and) ?pass(?:word)?)?)\b"
    r"(?:[^\n.:=]{0,48}? (?:as|with|using|is|are)|(?: (?:for|to|on) [^\n.:=]{1,40}+)?\*{0,2} ?[:=]\*{0,2})? "
    rf"{_USER}(?P<mark> / |/|:|, )"
)

# The clue, and what comes just before the password.
_COMMANDS = (
    ("mysql", rf"\bmysql(?:dump|admin)?{_ARGUMENTS} (?-i:-p)(?=\S)"),
    ("mariadb", rf"\bmariadb{_ARGUMENTS} (?-i:-p)(?=\S)"),
    ("sshpass", r"\bsshpass -p ?"),
    ("redis-cli", rf"\bredis-cli{_ARGUMENTS} -a "),
    ("mongo", r"\bmongo(?:sh|dump|restore|export|import)? (?=[-m\"'])(?:[^\n|;&]{0,160}? )?-p "),
    (" login", rf"\b(?:docker|podman|az|oc|cf|registry) login{_ARGUMENTS} -p "),
    ("sqlcmd", rf"\bsqlcmd{_ARGUMENTS} (?-i:-P) ?"),
    ("zip ", r"\b(?:un)?zip (?-i:-P) "),
    ("7z", rf"\b7z[az]?{_ARGUMENTS} (?-i:-p)(?=\S)"),
    ("%", r" -U ?[\w.\\/-]{1,64}+%"),
    ("curl", rf"\bcurl{_ARGUMENTS} (?:-u ?|--user[ =])[\"']?[^\s:]{{1,64}}+:"),
    ("identified ", r"\bidentified (?:with \w{1,40} )?by (?=['\"])"),
)


def find(text: str, lowered: str) -> Iterator[SecretSpan]:
    if "@" in text:
        yield from _grouped(_URL_RULES, text, lowered, _is_url_password)
    yield from _grouped(_TOKEN_RULES, text, lowered, _is_token)
    if "basic " in lowered:
        yield from _basic_headers(text)
    for clue, pattern in _COMMANDS:
        if clue in lowered:
            yield from _after_command("(?i)" + pattern, text)
    if "/" in text or ":" in text:
        yield from _login_pairs(text, lowered)


def _grouped(
    rules: tuple[tuple[str, str, str], ...], text: str, lowered: str, accept: Callable[[str], bool]
) -> Iterator[SecretSpan]:
    for what, clue, pattern in rules:
        if clue in lowered:
            for match in compiled(pattern).finditer(lowered):
                if accept(text[match.start(1) : match.end(1)]):
                    yield SecretSpan(*match.span(1), what)


def _is_url_password(value: str) -> bool:
    is_variable = compiled(r"[A-Z]+(?:_[A-Z]+)+$").match(value)
    is_port = compiled(r"\d{2,5}[?,]").match(value)
    return not (is_stand_in(value) or is_variable or is_port)


def _is_token(value: str) -> bool:
    return not is_stand_in(value) and is_random(value)


def _basic_headers(text: str) -> Iterator[SecretSpan]:
    import binascii

    for match in compiled(r"\b(?i:basic) ([A-Za-z0-9+/]{7,}={0,2})").finditer(text):
        try:
            pair = binascii.a2b_base64(match[1].rstrip("=") + "==").decode()
        except ValueError:
            continue
        if pair.isprintable() and not is_stand_in(pair.partition(":")[2]):
            yield SecretSpan(*match.span(1), "a password in a Basic header")


def _after_command(pattern: str, text: str) -> Iterator[SecretSpan]:
    at = 0
    while match := compiled(pattern).search(text, at):
        at = match.end()
        value = value_at(text, at)
        is_port_mapping = value and compiled(r"\d+:\d+$|-").match(value.text)
        if value and not (is_port_mapping or is_stand_in(value.text) or is_pointer(value.text)):
            at = whole_end(text, value)
            yield SecretSpan(value.start, at, "a password in a command")


def _login_pairs(text: str, lowered: str) -> Iterator[SecretSpan]:
    at = 0
    while match := compiled(_LOGIN).search(lowered, at):
        at = match.start("user")
        value = value_at(text, match.end())
        if value and _is_login_password(text, match["user"], match["mark"], value):
            at = whole_end(text, value)
            yield SecretSpan(value.start, at, "a login password")


def _is_login_password(text: str, user: str, mark: str, value: CandidateValue) -> bool:
    if is_stand_in(value.text) or is_pointer(value.text) or "/" in value.text[:2] or user[0].isdigit():
        return False
    if mark == "/" and "." in user and "@" not in user:
        return False  # A host and a path.
    is_account = user in _ACCOUNTS or "@" in user
    if mark == ", ":
        return is_account and is_unlike_a_word(value.text) and not compiled(r"[-_.:/=]").search(value.text)
    if is_unlike_a_word(value.text):
        is_name = compiled(r"[a-z]+(?:[-_:/][a-z0-9]+)+$|[0-9a-f]{7,}$").match(value.text)
        return is_account or (len(value.text) >= 6 and not is_name and user not in TALK)
    if not is_account or not ends_clause(text, value):
        return False
    if value.text.isdigit():
        return len(value.text) >= 4
    is_role = value.text.lower() in _ACCOUNTS or value.text.lower() in _ROLES
    return value.text == user or (mark == " / " and not is_role and not is_talk(value.text))


_ACCOUNTS = (
    "admin",
    "administrator",
    "root",
    "guest",
    "demo",
    "test",
    "tester",
    "qa",
    "dev",
    "postgres",
    "sa",
)
_ROLES = (
    "owner",
    "editor",
    "viewer",
    "member",
    "staff",
    "superuser",
    "moderator",
    "sudo",
    "operator",
    "prod",
)
