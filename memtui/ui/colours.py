"""The themes, and the styles that the panes draw with under the current one."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from rich.color import Color as RichColor
from rich.color import ColorSystem
from rich.style import Style
from textual.color import Color
from textual.theme import Theme

# The greys are from the 256-colour palette, whose codes take half the bytes of true colour's.
DARK = Theme(
    "memtui-dark",
    primary="#82aaff",
    accent="#c3a6ff",
    success="#8fd18b",
    warning="#e8bd6d",
    error="#ff8087",
    foreground="#dadada",
    background="#1c1c1c",
    surface="#1c1c1c",
)
LIGHT = Theme(
    "memtui-light",
    primary="#1d5fd1",
    accent="#7a3fc4",
    success="#1a7331",
    warning="#8f5b00",
    error="#c4232e",
    foreground="#262626",
    background="#ffffff",
    surface="#ffffff",
    dark=False,
)
_SHORT_NAMES = {"dark": DARK.name, "light": LIGHT.name, "terminal": "ansi-dark"}


def theme_name(chosen: str | None, environ: Mapping[str, str], few_colours: bool) -> str:
    """With few colours or none, only the terminal's own palette is sure to be readable."""
    light = environ.get("COLORFGBG", "").rpartition(";")[2] in ("7", "15")
    if chosen and not few_colours:
        return _SHORT_NAMES.get(chosen.lower(), chosen.lower())
    if few_colours:
        return "ansi-light" if light else "ansi-dark"
    return LIGHT.name if light else DARK.name


def _brief(colour: Color) -> RichColor:
    exact = RichColor.parse(colour.hex6)
    return exact.downgrade(ColorSystem.EIGHT_BIT) if colour.r == colour.g == colour.b else exact


class Colours(NamedTuple):
    base: Style
    muted: Style
    frame: Style
    strong: Style
    key: Style
    accent: Style
    good: Style
    warn: Style
    bad: Style
    cursor: Style
    tab: Style
    added: Style
    removed: Style
    alarm: Style
    """The words that caused a flag."""
    stress: Style
    """The words that differ."""
    found: Style
    """The words that were searched for."""
    link: Style

    @classmethod
    def of(cls, theme: Theme, variables: Mapping[str, str]) -> Colours:
        return cls._from_terminal() if theme.ansi else cls._painted(variables)

    @classmethod
    def _painted(cls, variables: Mapping[str, str]) -> Colours:
        paper = Color.parse(variables["background"])
        ink, primary, accent, good, warn, bad = (
            paper + Color.parse(variables[name])
            for name in ("foreground", "primary", "accent", "success", "warning", "error")
        )

        def on_tint(colour: Color) -> Style:
            return Style(color=colour.hex6, bgcolor=paper.blend(colour, 0.16).hex6)

        return cls(
            base=Style(color=_brief(ink), bgcolor=_brief(paper)),
            muted=Style(color=_brief(paper.blend(ink, 0.62))),
            frame=Style(color=_brief(paper.blend(ink, 0.25))),
            strong=Style(bold=True),
            key=Style(color=primary.hex6, bold=True),
            accent=Style(color=accent.hex6),
            good=Style(color=good.hex6),
            warn=Style(color=warn.hex6),
            bad=Style(color=bad.hex6),
            cursor=Style(bgcolor=_brief(paper.blend(ink, 0.13))),
            tab=Style(color=paper.hex6, bgcolor=primary.hex6, bold=True),
            added=on_tint(good) + Style(bold=True),
            removed=on_tint(bad),
            alarm=on_tint(bad) + Style(underline=True),
            stress=on_tint(warn) + Style(underline=True),
            found=Style(color=paper.hex6, bgcolor=warn.hex6, bold=True),
            link=Style(color=primary.hex6, underline=True),
        )

    @classmethod
    def _from_terminal(cls) -> Colours:
        styles = {
            "base": "default on default",
            "muted": "dim",
            "frame": "dim",
            "strong": "bold",
            "key": "bold cyan",
            "accent": "magenta",
            "good": "green",
            "warn": "yellow",
            "bad": "red",
            "cursor": "reverse not dim default",
            "tab": "bold reverse",
            "added": "green underline",
            "removed": "red",
            "alarm": "bold red underline",
            "stress": "bold underline",
            "found": "bold reverse yellow",
            "link": "cyan underline",
        }
        return cls(**{name: Style.parse(style) for name, style in styles.items()})
