"""The part of a text that the model reads."""

from __future__ import annotations

MAX_TOKENS = 256
"""Where sentence-transformers cuts a text for this model."""

_MAX_CHARACTERS = 100 * MAX_TOKENS  # The tokenizer makes one token of any word over 100 characters.


def readable_part(text: str) -> str:
    """Cut a text to about what the model reads, and drop lone surrogates, which its tokenizer refuses."""
    if len(text) > _MAX_CHARACTERS:
        text = " ".join(text.split(maxsplit=MAX_TOKENS))[:_MAX_CHARACTERS]
    return text if text.isascii() else text.encode(errors="ignore").decode()
