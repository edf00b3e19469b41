"""Finds files that a text says are in the project, and that are not.

The less there is to show that a file belongs to the project, the more plainly the text must say so.
"""

from __future__ import annotations

import re
from collections.abc import Iterator

from memtui.detectors.staleness.project_files import Absence, Evidence, ProjectFiles
from memtui.detectors.staleness.sentence import SAYS_GONE, Surroundings, surroundings
from memtui.model import Advice

_NAME = re.compile(
    r"(?:(?<![^\s`\"'(“‘,;|（，、：])|(?<=\*\*)(?<!/\*\*))(?=[\w/-]{0,200}+(?:\.\w|(?<=file))|\./)"
    r"(?:\./)?(?:\.?\w[\w.-]{0,99}+/){0,20}+"
    r"(?:\.?\w[\w.-]{0,99}\.[A-Za-z]\w{0,7}+|(?<=/)(?:Docker|Make)file)(?![\w/({<-]|\*(?!\*)|\.\w)"
)
# With no folder before it, a name is taken for a file only with one of these endings: `res.json` is code.
_SOURCE_ENDINGS = (
    "py|tsx?|jsx?|[mc]js|go|rs|rb|java|kt|swift|php|cs|cpp|sh|sql|ya?ml|toml|tf|proto|vue|svelte|md"
)
_SOURCE_FILE = re.compile(rf".*\.(?:{_SOURCE_ENDINGS})")
_KNOWN_FILE = re.compile(
    rf".*(?:file|\.(?:{_SOURCE_ENDINGS}|json|c|h|cc|hpp|exs?|scala|dart|lua|s?css|html|xml|ini|cfg|conf|rst"
    r"|mdx|txt|prisma|ps1))"
)
_NOT_A_FILE = re.compile(
    r"(?:^|/)(?:node|next|nuxt|vue|react|express|nest|three|d3|chart|ember|angular|alpine|moment|day|p5"
    r"|pdf|highlight|video|discord|ethers|web3|auth|solid|transformers)\.(?:js|py)(?:/|$)"
    r"|^(?:docs\.rs|bun\.sh|esm\.sh|llama\.cpp|whisper\.cpp)$"
    r"|^[\w.-]+\.(?:com|org|net|io|dev|ai|app|co|example|test|local|internal)/"
    r"|\w\.(?:py|[jt]sx?|md|json|ya?ml)/|^\.\w+/\."  # Alternatives: "a.py/b.py".
    r"|(?:^|[/_.-])(?:foo|bar|baz|xx+|yyyy|nn+|(?-i:[NX])|your|path/to|my_?file|filename|name)(?:[/_.-]|$)"
    r"|^(?:memory|claude|agents|gemini|skill|user|soul)(?:\.local)?\.md$",
    re.IGNORECASE,
)
_PRIVATE_FOLDER = re.compile(r"\.(?!/|github/)")
_MOST_MENTIONS = 200
_SHORT_TEXT = 300
_WORK_ON_A_BRANCH = re.compile(r"\b[Bb]ranch:? \W{0,3}\w+[/-]")
_POINTED_AT = re.compile(
    r"\b(?:see|in|at|run|edit|read|from|with|is|are|file|script|update|check|use) \W?$|\]\($"
)
_MAY_NOT_BE_HERE = re.compile(
    r"\b(?:creat|generat|scaffold|propos)"
    r"|\b(?:once|was|were|old|instead of|rather than|will|would|todo|plan(?:ned)? to|planned"
    r"|not yet|if present|could|worth|maybe|consider|added"
    r"|exists|optional(?:ly)?|e\.g|for example|such as|named|called"
    r"|(?:not|\w+n't|never) (?:have|commit|add|use|make|write|want|need)"
    r"|git-?ignored?|untracked|writes|written|outputs?|produces|emits|saved? (?:to|as)"
    r"|upstream|(?:other|another|separate|sibling|their) (?:repo|project)\w*|in the [\w-]+ repo\w*|branch"
    r"|on the (?:server|host|box|vm)|in the (?:container|image|bucket))\b|\[ \]|生成|新增|新建|计划|例如|自带"
)
_JUST_BEFORE = re.compile(
    r"\b(?:no|not|add|new|write|make|like|avoid|without|moved?)(?: an?| the| file)* \W{0,2}$"
)
_MOVED_AWAY = re.compile(r"\W{0,2} ?(?:->|→|(?:has |is )?(?:moved|became|now|missing|merged|split)\b)")
_NEW_HOME = re.compile(r"\b(?:renamed|moved)\b.* to \W?$")


def missing_files(text: str, project: ProjectFiles) -> Iterator[Advice]:
    """Yield one piece of advice for each missing file, on the first mention that claims it."""
    reported, judged = set(), 0
    for match in _NAME.finditer(text):
        name = match[0]
        if name in reported or not _is_file(text, match) or not (absence := project.absence_of(name)):
            continue
        if (judged := judged + 1) > _MOST_MENTIONS:
            return
        around = surroundings(text, *match.span())
        if _is_claimed(around, absence) and _is_shown(absence.evidence, text, name, around):
            reported.add(name)
            where = f"is now {absence.moved_to}" if absence.moved_to else "is not in the repository"
            yield Advice("missing-file", f"names {name}, which {where}", *match.span(), absence.moved_to)


def _is_file(text: str, match: re.Match[str]) -> bool:
    name = match[0]
    if "/" not in name and not _SOURCE_FILE.fullmatch(name):
        return False
    links_to_note = (
        text.endswith("](", 0, match.start()) and name.endswith(".md") and not name.startswith("doc")
    )
    return not (links_to_note or _NOT_A_FILE.search(name))


def _is_claimed(around: Surroundings, absence: Absence) -> bool:
    """Whether the text takes the file to be there now."""
    if _NEW_HOME.search(around.before):
        return True
    words = f"{around.above} … {around.before} … {around.after}"
    if SAYS_GONE.search(words) or _JUST_BEFORE.search(around.before) or _MOVED_AWAY.match(around.after):
        return False
    if absence.moved_to and absence.moved_to.lower() in words:
        return False
    return absence.evidence is Evidence.EXISTED or not _MAY_NOT_BE_HERE.search(words)


def _is_shown(evidence: Evidence, text: str, name: str, around: Surroundings) -> bool:
    """Whether the evidence is enough for this text."""
    if evidence is Evidence.FOLDER:
        return not _WORK_ON_A_BRANCH.search(text, 0, _SHORT_TEXT)
    return evidence is Evidence.EXISTED or _is_plain_claim(text, name, around)


def _is_plain_claim(text: str, name: str, around: Surroundings) -> bool:
    """Whether a short text points straight at the file. A long one may be about any place."""
    if len(text) > _SHORT_TEXT or not _KNOWN_FILE.fullmatch(name) or _PRIVATE_FOLDER.match(name):
        return False
    if re.search(r"(?:^|[ `])[~/]", around.before) or not _POINTED_AT.search(around.before.rstrip("*")):
        return False
    stem, _, ending = name.rpartition(".")
    # Other bare names are mostly pages of the memory itself, or libraries.
    return "/" in name or (
        stem.isupper() if ending == "md" else ending != "js" or around.before.endswith("`")
    )
