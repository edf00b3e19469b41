"""Lines and line ends, as Markdown counts them."""

import re


def lines_of(text: str) -> list[str]:
    """Split a text into lines that keep their ends. `str.splitlines` also breaks at form feeds."""
    return re.findall(r"[^\r\n]+(?:\r\n?|\n)?|\r\n?|\n", text)


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text
