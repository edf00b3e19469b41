"""A widget that draws lines from the app's state and repaints only the cells that changed."""

from __future__ import annotations

from collections.abc import Sequence
from typing import ClassVar

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region, Size
from textual.message import Message
from textual.strip import Strip
from textual.widget import Widget

from memtui.ui.lines import Line, Piece, fit, spread, width_of
from memtui.ui.state import State


class Clicked(Message):
    """Something was clicked. Each widget has a subclass that says what."""


class Canvas(Widget):
    ALLOW_SELECT = False

    def __init__(self, state: State, id: str | None = None) -> None:
        super().__init__(id=id)
        self.state = state
        self.place = Region()
        """Where the screen has put it. A key typed ahead needs this before Textual has laid it out."""
        self.is_open_below = self.is_open_above = False
        """Two panes, one above the other, share the line between them."""
        self._lines: list[Line] = []
        self._strips: dict[int, Strip] = {}
        self._drawn_at = Size(0, 0)
        self._drawn_from: tuple[object, ...] | None = None

    def draw(self, width: int, height: int) -> list[Line]:
        raise NotImplementedError

    def inputs(self) -> tuple[object, ...] | None:
        """All that `draw` depends on, for a pane that most keys leave as it is."""
        return None

    def redraw(self) -> None:
        size, earlier = self.size, self._lines
        if not (size.area and self.display):
            self._drawn_at = Size(0, 0)  # It is hidden or not laid out yet, and will be drawn when it shows.
        elif size != self._drawn_at:
            self.invalidate()
        elif self._drawn_from is None or self._drawn_from != self.inputs():
            self._draw_at(size)
            changed = [y for y, line in enumerate(self._lines) if line != earlier[y]]
            for y in changed:
                self._strips.pop(y, None)
            if changed:
                self.refresh(*(_difference(earlier[y], self._lines[y], y) for y in changed))

    def invalidate(self) -> None:
        self._drawn_at = Size(0, 0)
        self.refresh()

    def _draw_at(self, size: Size) -> None:
        lines = self.draw(*size)[: size.height]
        self._lines = lines + [[] for _ in range(size.height - len(lines))]
        self._drawn_at, self._drawn_from = size, self.inputs()

    def render_lines(self, crop: Region) -> list[Strip]:
        """Straight to the compositor: a canvas has no border, padding or tint for Textual to add."""
        if not crop.area:  # Textual asks an empty bar too, for every frame.
            return []
        if (size := self.size) != self._drawn_at:
            self._strips.clear()
            self._draw_at(size)
        strips = [self._strips.get(y) or self.render_line(y) for y in crop.line_range]
        return (
            strips
            if crop.width == self._drawn_at.width
            else [strip.crop(*crop.column_span) for strip in strips]
        )

    def render_line(self, y: int) -> Strip:
        width, base = self._drawn_at.width, self.state.colours.base
        line = fit(self._lines[y] if y < len(self._lines) else [], width)
        segments = Segment.simplify(Segment(text, base + style) for text, style in line if text)
        strip = Strip(Segment.remove_color(segments) if self.app.no_color else segments, width)
        self._strips[y] = strip
        return strip

    def framed(
        self,
        body: Sequence[Line],
        size: tuple[int, int],
        title: Sequence[Piece],
        corner: Sequence[Piece] = (),
        foot: Sequence[Piece] = (),
        active: bool = False,
        caption: Sequence[Piece] = (),
    ) -> list[Line]:
        """Put a box round lines that are as wide as its inside.

        A Textual border would repaint the whole widget for each new title.
        """
        width, height = size
        colours = self.state.colours
        style: Style = colours.key + Style(bold=False) if active else colours.frame
        blank: Line = [(" " * (width - 2), None)]

        def edge(start: str, left: Sequence[Piece], right: Sequence[Piece], end: str) -> Line:
            right = [(" ", None), *right, (" ", None)] if right else []
            room = width - 6 - width_of(right)
            left = (
                [(" ", None), *(fit(left, room) if width_of(left) > room else left), (" ", None)]
                if left
                else []
            )
            return [(start, style), *spread(left, right, width - 4, "─", style), (end, style)]

        inside = height - 2 + self.is_open_below
        rows = [*body[:inside], *[blank] * (inside - len(body))]
        side = ("│", style)
        return [
            edge("├─", title, corner, "─┤") if self.is_open_above else edge("╭─", title, corner, "─╮"),
            *([side, *row, side] for row in rows),
            edge("╰─", caption, foot, "─╯"),
        ]


def padded(lines: Sequence[Line], width: int) -> list[Line]:
    """Lines for the inside of a frame `width` wide, with a margin."""
    return [fit([(" ", None), *line], width - 2) for line in lines]


def highlighted(line: Line, style: Style) -> Line:
    return [(text, own + style if own else style) for text, own in line]


def _difference(old: Line, new: Line, y: int) -> Region:
    shortest = min(len(old), len(new))
    same_start = next((at for at in range(shortest) if old[at] != new[at]), shortest)
    same_end = 0
    if (total := width_of(new)) == (old_total := width_of(old)):
        same_end = next((at for at in range(shortest - same_start) if old[-1 - at] != new[-1 - at]), 0)
    left = width_of(new[:same_start])
    return Region(left, y, max(total, old_total) - left - width_of(new[len(new) - same_end :]), 1)


class GrowingBar(Canvas):
    """A bar that is as tall as what it has to say."""

    least: ClassVar[int] = 0
    most: ClassVar[int] = 4
    _rows = -1
    _measured_from: tuple[object, ...] = ()

    def measure(self) -> int:
        """Set its height, and return it."""
        screen = self.app.size
        if (measured_from := (screen, self.inputs())) != self._measured_from:
            self._measured_from = measured_from
            rows = max(self.least, min(len(self.draw(screen.width, 0)), self.most, screen.height // 4))
            if rows != self._rows:
                self.styles.height = self._rows = rows
        return self._rows
