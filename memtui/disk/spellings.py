"""The ways that one text can be spelt in a file: with CRLF, in UTF-16 or escaped as JSON."""

import json
from collections.abc import Mapping


def replace_in_bytes(data: bytes, replacements: Mapping[str, str]) -> bytes:
    """Replace each text as it is, with CRLF, in UTF-16, and as JSON spells it (once or nested)."""
    encoding = {b"\xff\xfe": "utf-16-le", b"\xfe\xff": "utf-16-be"}.get(data[:2], "utf-8")
    for secret in sorted(replacements, key=len, reverse=True):
        for old, new in _spellings(secret, replacements[secret]):
            data = data.replace(old.encode(encoding, "surrogatepass"), new.encode(encoding, "surrogatepass"))
    return data


def _spellings(old: str, new: str) -> list[tuple[str, str]]:
    """List each spelling of `old`, longest first, with `new` spelt the same way."""
    forms = {old.replace("\n", end): new.replace("\n", end) for end in ("\r\n", "\n")}
    for escape_all in (True, False, True, False):
        for form, replacement in list(forms.items()):
            escaped = (json.dumps(text, ensure_ascii=escape_all)[1:-1] for text in (form, replacement))
            forms.setdefault(*escaped)
    for form, replacement in list(forms.items()):
        forms.setdefault(form.replace("/", "\\/"), replacement)
    return sorted(forms.items(), key=lambda pair: len(pair[0]), reverse=True)


def spellings(text: str) -> list[str]:
    return [form for form, _ in _spellings(text, "")]
