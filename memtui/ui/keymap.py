"""Which key runs which command."""

from __future__ import annotations

import re
from collections.abc import Mapping

from memtui.errors import Unreadable
from memtui.settings import settings_path

_SHOWN_AS = {"escape": "esc", "pagedown": "pgdn", "pageup": "pgup"}
_KEY = re.compile(
    r"\S|((ctrl|alt|shift)\+)*(\w|f\d\d?|space|enter|tab|escape|backspace|delete|insert|home|end|page(up|down)|up|down|left|right)"
)


class Keymap:
    """The default keys, with those from the settings in their place."""

    def __init__(self, defaults: Mapping[str, str], chosen: Mapping[str, str]) -> None:
        for name, keys in chosen.items():
            if name not in defaults:
                raise Unreadable(
                    settings_path(), f"[keys] has no command {name!r}; it takes {', '.join(defaults)}"
                )
            if odd := [key for key in keys.split() if not _KEY.fullmatch(key)]:
                raise Unreadable(
                    settings_path(), f"[keys] {name}: {odd[0]!r} is no key; write it like x, X or ctrl+x"
                )
        kept = {name: keys for name, keys in defaults.items() if name not in chosen}
        self._commands = {key: name for name, keys in (kept | dict(chosen)).items() for key in keys.split()}
        self._shown = dict.fromkeys(defaults, "")
        for key, name in reversed(self._commands.items()):
            self._shown[name] = _SHOWN_AS.get(key, key)

    def commands_for(self, key: str, character: str | None) -> list[str]:
        """Return the names of the commands that a key stands for: two, if Escape came just before it."""
        if key.startswith("alt+") and key not in self._commands:
            return self.commands_for("escape", None) + self.commands_for(key.removeprefix("alt+"), character)
        command = self._commands.get(key) or self._commands.get(character or "")
        return [command] if command else []

    def key_of(self, name: str) -> str:
        return self._shown[name]

    def fill(self, template: str) -> str:
        return template.format_map(self._shown)
