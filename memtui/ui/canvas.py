"""A widget that draws lines from the app's state and repaints only the cells that changed."""

from __future__ import annotations

from collections.abc import Sequence

from rich.segment import Segment
from rich.style import Style
from textual.geometry import Region, Size
from textual.strip import Strip
from textual.widget import Widget

from memtui.ui.lines import Line, Piece, fit, spread, width_of
from memtui.ui.state import State


class Canvas(Widget):
    ALLOW_SELECT = False

    def __init__(self, state: State, id: str | None = None) -> None:
        super().__init__(id=id)
        self.state = state
        self._lines: list[Line] = []
        self._drawn_at = Size(0, 0)

    def draw(self, width: int, height: int) -> list[Line]:
        raise NotImplementedError

    def redraw(self) -> None:
        size, earlier = self.size, self._lines
        if size != self._drawn_at or not size.area:
            return  # It has not been laid out at this size yet, and will be drawn when it is.
        self._lines = self._padded(size)
        changed = [
            _difference(old, new, y)
            for y, (old, new) in enumerate(zip(earlier, self._lines, strict=True))
            if old != new
        ]
        if changed:
            self.refresh(*changed)

    def invalidate(self) -> None:
        self._drawn_at = Size(0, 0)
        self.refresh()

    def _padded(self, size: Size) -> list[Line]:
        lines = self.draw(*size)[: size.height]
        return lines + [[] for _ in range(size.height - len(lines))]

    def render_line(self, y: int) -> Strip:
        size, base = self.size, self.state.colours.base
        if size != self._drawn_at:
            self._lines, self._drawn_at = self._padded(size), size
        line = fit(self._lines[y], size.width) if y < len(self._lines) else [(" " * size.width, None)]
        return Strip([Segment(text, base + style) for text, style in line if text], size.width).simplify()

    def framed(
        self,
        body: Sequence[Line],
        size: tuple[int, int],
        title: Sequence[Piece],
        corner: Sequence[Piece] = (),
        foot: Sequence[Piece] = (),
        active: bool = False,
    ) -> list[Line]:
        """A box around lines that are already as wide as its inside. The frame is drawn here, not by a
        Textual border, because a new border title repaints the whole widget."""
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

        rows = [*body[: height - 2], *[blank] * (height - 2 - len(body))]
        side = ("│", style)
        return [
            edge("╭─", title, corner, "─╮"),
            *([side, *row, side] for row in rows),
            edge("╰─", (), foot, "─╯"),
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
