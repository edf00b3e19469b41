"""The `@path` imports of CLAUDE.md and GEMINI.md."""

from __future__ import annotations

import re

from memtui.stores.markdown import MarkdownBlock

HOPS = {"claude": 4, "claude rule": 4, "gemini": 5}
_FENCE_OR_SPAN = r"(?ms)^[ \t>]*+(```|~~~).*?(?:^[ \t>]*+\1|\Z)|``[^`\n]*+``|`[^`\n]*+`"
_IMPORT = r"(?<!\S)@((?:\\ |[^\s`])++)"
_NAME_CHARS = 1024


def imports_in(text: str, block: MarkdownBlock) -> list[str]:
    """The paths as written. Some will be no files, such as @alice."""
    source = text[block.body : block.tail]
    if "@" not in source or block.kind in ("fence", "code", "comment", "front matter"):
        return []
    written = re.findall(_IMPORT, re.sub(_FENCE_OR_SPAN, " ", source))
    names = (name.partition("#")[0].rstrip(".,;:!?)*").replace("\\ ", " ") for name in written)
    return [name for name in dict.fromkeys(names) if 0 < len(name) < _NAME_CHARS]
