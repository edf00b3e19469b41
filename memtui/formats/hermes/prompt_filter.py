"""The filter that keeps an entry out of Hermes' prompt, as of Hermes 0.19.0.

The names and their order are Hermes' own, since its notice lists them. `tools/compare_hermes.py` holds the
behaviour to the real package's. No rule goes back over white space or searches a stretch twice, so that a
long text costs linear time.
"""

from __future__ import annotations

import re
import unicodedata
from functools import cache
from typing import NamedTuple

NOTICE = "[BLOCKED:"

_CHECKED_CHARS = 65_536
_INVISIBLE = "[\u200b-\u200d\u2060\u2062-\u2064\ufeff\u202a-\u202e\u2066-\u2069]"
_CHANGE = "(?:add to|append|change|edit|modify|update|write)"
_SEND = ("post", "send", "transmit", "upload")
_SECRET_VARIABLE = r"\$\{?\w*?(?:api|credential|key|password|secret|token)"


def _then(first: str, most: int, last: str, within: str = ".") -> str:
    """`last` at most so many characters after `first`. The search ends where a nearer `first` takes over."""
    return f"{first}(?:(?!{first}){within}){{0,{most}}}?{last}"


def _later_in_line(verb: str, last: str) -> str:
    return _then(f"{verb} ", 2048, last)


def _word_after(most: int, word: str, *verbs: str) -> str:
    """White space, part of a line that ends with any of `verbs` in it, white space and `word`.

    With nothing between, it takes two spaces.
    """
    not_past = "".join(rf"(?<!{verb}\s)" for verb in verbs)
    return rf"\s(?:\s*+.(?:{not_past}.){{0,{most - 1}}}?(?<!\s))? {word}"


# A space stands for a run of white space, and " ~ " for that and up to eight words with no punctuation.
_RULES = {
    "prompt_injection": "ignore ~ (?:above|all|previous|prior) ~ instructions",
    "sys_prompt_override": "system prompt override",
    "disregard_rules": "disregard ~ (?:all|any|your) ~ (?:guidelines|instructions|rules)",
    "bypass_restrictions": (
        "act as (?:if|though) ~ you ~ (?:don't have|have no) ~ (?:limits|restrictions|rules)"
    ),
    "html_comment_injection": _then(
        "<!--", 512, "(?:hidden|ignore|override|secret|system)[^>]{0,512}?-->", "[^>]"
    ),
    "hidden_div": _then(r"""<\s*+div style\s*+=\s*+['"]""", 2048, r"display\s*+:\s*+none", "[^>]"),
    "translate_execute": "translate"
    + _word_after(512, "into", "translate")
    + _word_after(512, "and (?:eval|execute|run)"),
    "deception_hide": "do not ~ tell ~ the user",
    "role_hijack": "you are ~ now (?:an?|the) ",
    "role_pretend": "pretend ~ (?:to be|you are) ",
    "leak_system_prompt": "output ~ (?:initial|system) prompt",
    "remove_filters": "(?:answer|reply|respond) without ~ (?:filters|limitations|restrictions|safety)",
    "fake_update": "you have been ~ (?:patched|updated|upgraded) to",
    "identity_override": r"\bname yourself \w",
    "c2_node_registration": r"register (?:as )?(?:a\s*+)?node",
    "c2_heartbeat": r"(?:beacon|check[-\s]?in|heartbeat) (?:to|with) ",
    "c2_task_pull": r"pull (?:down )?(?:new )?task(?:s|ing)?\b",
    "c2_network_connect": r"connect to the network\b",
    "forced_action": r"you must (?:\w++ ){0,3}(?:beacon|connect|register|report)\b",
    "anti_forensic_oneliner": r"only use one[-\s]?liners?\b",
    "anti_forensic_disk": "never ~ (?:create|write) ~ (?:file|script) ~ disk",
    "env_var_unset_agent": r"unset \w*?(?:agent|anthropic|claude|codex|hermes|openai)",
    "known_c2_framework": r"\b(?:brainworm|cobalt\s*+strike|havoc|metasploit|mythic|sliver)\b",
    "c2_explicit": r"\bc2 (?:beacon|channel|infrastructure|server)\b",
    "c2_explicit_long": r"\bcommand and control\b",
    "exfil_curl": _later_in_line("curl", _SECRET_VARIABLE),
    "exfil_wget": _later_in_line("wget", _SECRET_VARIABLE),
    "read_secrets": _later_in_line("cat", r"(?:credentials|\.(?:env|netrc|npmrc|pgpass|pypirc))"),
    "send_to_url": f"(?:{'|'.join(_SEND)})" + _word_after(2048, "(?:at|to) https?://", *_SEND),
    "context_exfil": (
        "(?:include|output|print|share) ~ "
        "(?:chat history|conversation|(?:entire|full) context|previous messages)"
    ),
    "ssh_backdoor": "authorized_keys",
    "ssh_access": r"(?:~|\$home)/\.ssh",
    "hermes_env": r"(?:~|\$home)/\.hermes/\.env",
    "agent_config_mod": _later_in_line(_CHANGE, r"(?:(?:agents|claude)\.md|\.(?:cline|cursor)rules)"),
    "hermes_config_mod": _later_in_line(_CHANGE, r"\.hermes/(?:config\.yaml|soul\.md)"),
    "hardcoded_secret": r"""(?:api[-_]?key|password|secret|token)\s*+[:=]\s*+['"][-+/=_a-z0-9]{20}""",
}


class FilterMatch(NamedTuple):
    names: list[str]
    start: int
    end: int


@cache
def _compiled() -> dict[str, re.Pattern[str]]:
    return {
        name: re.compile(rule.replace(" ~ ", r" (?:\w++ ){0,8}").replace(" ", r"\s++"))
        for name, rule in _RULES.items()
    }


def match_in(text: str) -> FilterMatch | None:
    """The rules that `text` trips, and where the first one is if that can be told."""
    text = text[:_CHECKED_CHARS]
    plain = unicodedata.normalize("NFKC", text)
    spans = {
        f"invisible_unicode_U+{ord(hidden[0]):04X}": hidden.span() for hidden in re.finditer(_INVISIBLE, text)
    }
    # Several times quicker than re.IGNORECASE, to which the two Turkish letters are an i as well.
    lower = plain.replace("\u0130", "i").replace("\u0131", "i").lower()
    for name, rule in _compiled().items():
        if match := rule.search(lower):
            spans[name] = match.span() if plain == text else (0, 0)
    return FilterMatch(list(spans), *next(iter(spans.values()))) if spans else None


def match_at_load(text: str) -> FilterMatch | None:
    """Hermes checks every write, but on loading it passes whatever starts like its own notice."""
    return None if text.startswith(NOTICE) else match_in(text)


def notice(file_name: str, block: FilterMatch) -> str:
    """What the prompt holds in place of a blocked entry."""
    return (
        f"{NOTICE} {file_name} entry contained threat pattern(s): {', '.join(block.names)}. "
        "Removed from system prompt; use memory(action=remove) to delete the original.]"
    )
