"""Which key runs which command."""

from __future__ import annotations

import re
from collections.abc import Container, Mapping

from memtui.errors import Unreadable
from memtui.settings import settings_path

_SHOWN_AS = {"escape": "esc", "pagedown": "pgdn", "pageup": "pgup", "right": "→", "left": "←"}
_KEY = re.compile(
    r"\S|((ctrl|alt|shift)\+)*(\w|f\d\d?|space|enter|tab|escape|backspace|delete|insert|home|end|page(up|down)|up|down|left|right)"
)


class Keymap:
    """The default keys, with those from the settings in their place."""

    def __init__(
        self, defaults: Mapping[str, str], chosen: Mapping[str, str], sharing: Container[str] = ()
    ) -> None:
        """A chosen key is taken from the command that had it, unless that one is in `sharing`."""
        for name, keys in chosen.items():
            if name not in defaults:
                raise Unreadable(
                    settings_path(), f"[keys] has no command {name!r}; it takes {', '.join(defaults)}"
                )
            if odd := [key for key in keys.split() if not _KEY.fullmatch(key)]:
                raise Unreadable(
                    settings_path(), f"[keys] {name}: {odd[0]!r} is no key; write it like x, X or ctrl+x"
                )
        taken = {key for keys in chosen.values() for key in keys.split()}
        self._commands: dict[str, list[str]] = {}
        self._shown = dict.fromkeys(defaults, "")
        for name, keys in (dict(defaults) | dict(chosen)).items():
            for key in keys.split():
                if name in chosen or name in sharing or key not in taken:
                    self._commands.setdefault(key, []).insert(0 if name in chosen else len(defaults), name)
                    self._shown[name] = self._shown[name] or _SHOWN_AS.get(key, key)

    def commands_for(self, key: str, character: str | None) -> list[str]:
        """Return the commands that have this key. The first of them that applies is the one to run."""
        return self._commands.get(key) or self._commands.get(character or "", [])

    def key_of(self, name: str) -> str:
        return self._shown[name]

    def fill(self, template: str) -> str:
        return template.format_map(self._shown)


def key_name(key: str, character: str | None) -> str:
    """Return a pressed key as it is on the keyboard: `?`, where Textual has `question_mark`."""
    return character if character and character.isprintable() and character != " " else key
