"""Tells from a value alone whether it is a placeholder, a pointer to a secret, a word or a secret."""

from __future__ import annotations

from memtui.detectors.secrets.spans import compiled
from memtui.detectors.secrets.vocabulary import STAND_IN_LEADS, STAND_IN_PARTS, STAND_INS, TALK, TALK_ENDINGS

_FILLER = r"•|\*{3}|\.{3}|…|[xX]{5}|0{12}|EXAMPLE|[Ee]xample|(?i:redacted|placeholder|your[_-]|change[_-]me)"
_TEMPLATE = (
    r"\$[{(]|\$(?:env:)?(?:[A-Z_][A-Z0-9_]*|[a-z_]+|[a-z]+(?:[A-Z][a-z]+)+|\d)$"
    r"|\{\{|#\{|<%|%\(|%\w+%$|%[sv]$"
    r"|<[\w .:/|-]+>?$|\{[\w .:\[\]'\"]*\}?$|\[[\w .-]*\]?$|\([a-z ]*\)?$|:[a-z_]+$|__\w+__$"
    r"|![A-Za-z]+$|\?+$|\$2[aby]\$|\$argon2|\$[156y]\$|pbkdf2[_:]|ENC[\[(]|sha\d+[:-]|SHA256:"
)
_POINTER = (
    r"[a-z][a-z0-9+]*://|(?:arn|vault|env|ssm|file|secretsmanager|keychain):|(?:~|\.\.?)[/\\]|[A-Z]:\\|--[a-z]"
    r"|/?(?:[a-z0-9_.-]+/)+[A-Za-z0-9_.-]*$|/[a-z]+(?:/|$)|/(?:Users|Library)/"
    r"|[\w-]+\.(?:env|json|ya?ml|txt|md|pem|key|toml|ini|cfg|conf|py|[jt]sx?|go|rb|rs|sh|kdbx|p12)(?::\d+)?$"
    r"|\.[a-z.]+$|[A-Z][A-Z0-9]*(?:_[A-Z0-9]+)+$|[\w.+-]+@[a-z0-9-]+(?:\.[a-z]{2,})+$"
    r"|[a-z]+\d?\.[a-z_]{5,}$|(?:\w+[._])?[A-Z]?[a-z_]{3,}(?:[A-Z_.][a-z]+)*\([A-Za-z_({\[*]"
    r"|[A-Za-z_]+(?:(?:\??\.|::|->)[A-Za-z_]{2,}\d{0,2})+!?$"
    r"|(?:[a-z_]+\d{0,2}|[A-Za-z_]?[a-z_]+(?:[A-Z][a-z]+)*)(?:(?:\.|::)\w+)*[(\[<](?:$|[\w$., ]*[)\]>]"
    r"|[a-z_.]+$)"
    r"|\$?[A-Za-z_]{2,}(?:(?:\??\.|::|->)\$?[A-Za-z_]{2,})+(?:\(|$)|:\$?[a-z_]{3,}!?(?:\(|$)|\[\[|.*\[\^"
    r"|pass@\d+$|[A-Z]+(?:_[A-Z]+)*_\*$"
)
_TERM = (
    r"(?i:(?:1password|argon2(?:id|i|d)?|pbkdf2|sha-?\d+|md5|aes-?\d+|base\d\d|utf-?\d+|oauth[-\d.]*|[hre]s\d{3}"
    r"|ed25519|rsa-?\d+|x\.?509|pkcs#?\d+|[2m]fa|fido2|wpa\d|auth0|k8s|s3|ec2|ipv\d|tls[\d.]*|uuid-?v?\d)"
    r"(?:[-/'’].*)?|[a-z@]*\d+(?:\.\d+)+|v\d+|\d{4}-\d\d-\d\d.*|#\d+|\d+[-–]\d+|\d+\+"
    r"|\d+\+?-?(?:[smhd]|ms|min|[kmg]b?|st|nd|rd|th|(?:bit|byte|char|character|digit|day|hour|minute)s?))"
    r"|[A-Z]{2,8}-\d{1,5}"
)
_PIECE = r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|\d+"
_JUDGED = 128


def is_filler(value: str) -> bool:
    """Whether it is masked, cut short or made up for an example."""
    return len(set(value[:_JUDGED])) < 2 or bool(compiled(_FILLER).search(value, 0, _JUDGED))


def is_stand_in(value: str) -> bool:
    """Whether it is a placeholder, a variable or a hash, where the secret would be."""
    lowered = value[:_JUDGED].lower()
    if len(value) < 3 or lowered in STAND_INS or is_filler(value):
        return True
    parts = compiled(r"[-_ .]").split(lowered)
    if not STAND_IN_PARTS.isdisjoint(parts) and not is_random(value):
        return True
    if len(parts) > 1 and all(part in STAND_INS or part in STAND_IN_LEADS for part in parts):
        return True
    return bool(compiled(_TEMPLATE).match(value, 0, _JUDGED))


def is_pointer(value: str) -> bool:
    """Whether it is a path, an address or a piece of code, which says where the secret is."""
    if compiled(r"(?=[^A-Z]*[A-Z])[A-Za-z0-9+/=]{24,}$").match(value, 0, _JUDGED) and is_random(value):
        return False  # Base64 has slashes too.
    return bool(compiled(_POINTER).match(value, 0, _JUDGED))


def is_term(value: str) -> bool:
    """Whether it is an algorithm, a size, a version, a date or a ticket."""
    return bool(compiled(_TERM).fullmatch(value, 0, _JUDGED))


def is_random(value: str) -> bool:
    """Whether it was made by a generator, as opposed to words and numbers strung together."""
    value = value[:_JUDGED]
    if compiled(r"[A-Z0-9]{16,}$|[0-9a-f]{16,}$").match(value):
        return len(set(value)) > 4
    pieces = compiled(_PIECE).findall(value)
    in_words = sum(len(piece) for piece in pieces if _is_sayable(piece))
    letters = sum(len(piece) for piece in pieces if not piece.isdigit())
    joints = len(pieces) - len(compiled(r"[A-Za-z0-9]+").findall(value))
    return joints >= 3 and (in_words < 0.7 * letters or joints >= min(max(5, len(value) / 4), 9))


def _is_sayable(piece: str) -> bool:
    return len(piece) >= 3 and bool(
        compiled(r"(?:[^aeiouy\d]{0,4}+[aeiouy]{1,3}+)++[^\d]{0,4}$").match(piece.lower())
    )


def is_hash_or_uuid(value: str) -> bool:
    return bool(
        compiled(r"(?i)(?:0x)?(?:[0-9a-f]{7,}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12})$").match(value)
    )


def is_unlike_a_word(value: str) -> bool:
    """Whether it mixes letters with digits or symbols, as people make up passwords."""
    if len(value) < 4 or " " in value or is_term(value) or not compiled(r"[^\W\d_]").search(value):
        return False
    return bool(compiled(r"[\d@#$%^&*+=~]|[!?].").search(value)) or (len(value) >= 10 and is_random(value))


def is_talk(value: str) -> bool:
    """Whether it only describes a password: `rotated`, `case-sensitive`, `in the vault`."""
    lowered = value.lower().rstrip("!?")
    parts = compiled(r"[-_ /]").split(lowered)
    if is_term(value) or not compiled(r"[a-z][a-z_ -]*$").match(lowered):
        return True
    described = sum(part in TALK or part in STAND_INS or part.endswith(TALK_ENDINGS) for part in parts)
    return described > 0 if len(parts) < 4 else described * 3 > len(parts)
