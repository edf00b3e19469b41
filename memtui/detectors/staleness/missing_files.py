"""Finds files that a text says are in the repository, and that are not."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from memtui.detectors.staleness.sentence import sentence_around
from memtui.model import Advice

# With no folder before it, a name is taken for a file only with one of these endings: `res.json` is code.
_BARE_ENDINGS = (
    "py|tsx?|jsx?|[mc]js|go|rs|rb|java|kt|swift|php|cs|cpp|sh|sql|ya?ml|toml|tf|proto|vue|svelte|md"
)
_ENDINGS = (
    _BARE_ENDINGS + "|json|c|h|cc|hpp|exs?|scala|dart|lua|s?css|html|xml|ini|cfg|conf|rst|mdx|txt|prisma|ps1"
)
_ENDING = re.compile(rf"(?:\.(?:{_ENDINGS})|/(?:Dockerfile|Makefile))(?![\w/-]|\*(?!\*)|\.\w|\()")
_BARE = re.compile(rf"\w[\w.-]*\.(?:{_BARE_ENDINGS})")
_PATH = re.compile(r"(?:\./)?(?:\.?\w[\w.-]*+/)*+\.?\w[\w.-]*+")
_OPENERS = " \t\n\r`\"'(“‘,;|"
_LONGEST = 200

_NOT_A_FILE = re.compile(
    r"(?:^|/)(?:node|next|nuxt|vue|react|express|nest|three|d3|chart|ember|angular|alpine|moment|day|p5"
    r"|pdf|highlight|video|discord|ethers|web3|auth|solid|transformers)\.(?:js|py)(?:/|$)"
    r"|^(?:docs\.rs|bun\.sh|esm\.sh|llama\.cpp|whisper\.cpp)$"
    r"|^[\w.-]+\.(?:com|org|net|io|dev|ai|app|co|example|test|local|internal)/"
    r"|\w\.(?:py|[jt]sx?|md|json|ya?ml)/"  # Alternatives: "a.py/b.py".
    r"|(?:^|[/_.-])(?:foo|bar|baz|xxx+|yyyy|nnn+|your|path/to|my_?file|filename|name)(?:[/_.-]|$)"
    r"|^(?:memory|claude|agents|gemini|skill|user|soul)(?:\.local)?\.md$",
    re.IGNORECASE,
)
_INTRODUCED = re.compile(r"\b(?:see|in|run|edit|read|from|file|script|module|update|check|use) $")
# The note does not claim that the file is here now.
_NO_CLAIM = re.compile(
    r"\b(?:remov|delet|renam|creat|generat|deprecat|scaffold|propos|migrated|replaced|dropped|retired)"
    r"|\b(?:gone|no longer|used to|formerly|previously|once|was|were|old|obsolete|instead of|rather than"
    r"|will|would|todo|plan(?:ned)? to|not yet|if present|exists|optional(?:ly)?"
    r"|e\.g|for example|such as|named|called"
    r"|(?:not|\w+n't|never) (?:exist|have|commit|add|use|make|write|want|need)|there is no|there's no"
    r"|git-?ignored?|untracked|writes|written|outputs?|produces|emits|saved? (?:to|as)"
    r"|upstream|(?:other|another|separate|sibling|their) (?:repo|project)\w*|in the [\w-]+ repo\w*|branch"
    r"|on the (?:server|host|box|vm)|in the (?:container|image|bucket))\b"
)
_JUST_BEFORE = re.compile(
    r"\b(?:no|not|add|new|write|make|like|avoid|without|moved?)(?: an?| the| file)* \W{0,2}$"
)
_MOVED_AWAY = re.compile(r"\W{0,2} ?(?:->|→|(?:has |is )?(?:moved|became|now|missing|merged|split)\b)")
_NEW_HOME = re.compile(r"\b(?:renamed|moved)\b.* to \W?$")


def missing_files(text: str, is_gone: Callable[[str], bool]) -> Iterator[Advice]:
    reported = set()
    for ending in _ENDING.finditer(text):
        start, end = _start_of_word(text, ending.start()), ending.end()
        name = text[start:end]
        if (
            name not in reported
            and _is_file(text, start, end)
            and is_gone(name)
            and _is_claimed(text, start, end)
        ):
            reported.add(name)
            yield Advice("missing-file", f"names {name}, which is not in the repository", start, end)


def _start_of_word(text: str, at: int) -> int:
    floor = max(at - _LONGEST, 0)
    start = max(floor, *(text.rfind(opener, floor, at) + 1 for opener in _OPENERS))
    return start + 2 if text.startswith("**", start) else start


def _is_file(text: str, start: int, end: int) -> bool:
    name = text[start:end]
    if len(name) >= _LONGEST or not _PATH.fullmatch(name) or _NOT_A_FILE.search(name):
        return False
    if text.endswith("](", 0, start) and name.endswith(".md") and not name.startswith("doc"):
        return False  # An index links to the store's own pages.
    return "/" in name or _is_bare_file(name, sentence_around(text, start, start)[0])


def _is_claimed(text: str, start: int, end: int) -> bool:
    before, after = sentence_around(text, start, end)
    if _NEW_HOME.search(before):
        return True
    return not (
        _NO_CLAIM.search(f"{before} … {after}") or _JUST_BEFORE.search(before) or _MOVED_AWAY.match(after)
    )


def _is_bare_file(name: str, before: str) -> bool:
    stem, _, ending = name.rpartition(".")
    if not _BARE.fullmatch(name) or "~/" in before or " /" in before or "`/" in before:
        return False
    if ending == "md":
        return stem.isupper()  # Others are mostly pages of the memory itself.
    if ending == "js" and not before.endswith("`"):
        return False  # Libraries are named like this.
    return before.endswith("`") or "_" in stem or "-" in stem or bool(_INTRODUCED.search(before[-8:]))
