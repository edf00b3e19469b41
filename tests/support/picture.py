"""A terminal's screen as a picture. Needs the DejaVu Sans Mono font."""

from functools import cache

from PIL import Image, ImageColor, ImageDraw, ImageFont

_WIDTH, _HEIGHT, _SIZE, _MARGIN = 12, 25, 20, 14
_NAMED = {
    "black": "000000", "red": "cd3131", "green": "0dbc79", "brown": "c9a400", "blue": "2472c8",
    "magenta": "bc3fbc", "cyan": "11a8cd", "white": "e5e5e5",
}  # fmt: skip
# Lines and blocks are drawn, not typeset, so that they join up as they do in a terminal.
_ARMS = {"─": "lr", "│": "ud", "╭": "rd", "╮": "ld", "╰": "ru", "╯": "lu"}
_BLOCKS = {"█": (1, 4), "░": (1, 4), "▌": (0.35, 0)}


@cache
def _font(bold):
    return ImageFont.truetype(f"DejaVuSansMono{'-Bold' * bold}.ttf", _SIZE)


def _colour(name, default):
    return "#" + (default if name == "default" else _NAMED.get(name.removeprefix("bright"), name))


def picture_of(screen, ink="d0d0d0", paper="101010"):
    """`screen` is pyte's; `ink` and `paper` are the terminal's own colours."""
    size = (screen.columns * _WIDTH + 2 * _MARGIN, screen.lines * _HEIGHT + 2 * _MARGIN)
    image = Image.new("RGB", size, _colour(screen.buffer[0][0].bg, paper))
    draw = ImageDraw.Draw(image)
    for y in range(screen.lines):
        for x in range(screen.columns):
            cell = screen.buffer[y][x]
            colours = (_colour(cell.fg, ink), _colour(cell.bg, paper))
            _draw_cell(
                draw,
                cell,
                _MARGIN + x * _WIDTH,
                _MARGIN + y * _HEIGHT,
                *colours[:: -1 if cell.reverse else 1],
            )
    return image


def _draw_cell(draw, cell, left, top, ink, paper):
    right, bottom = left + _WIDTH - 1, top + _HEIGHT - 1
    x, y = left + _WIDTH // 2, top + _HEIGHT // 2
    draw.rectangle((left, top, right, bottom), paper)
    if cell.data in _ARMS:
        ends = {"l": (left, y), "r": (right, y), "u": (x, top), "d": (x, bottom)}
        first, second = (ends[arm] for arm in _ARMS[cell.data])
        bend = [(x + 3 * _sign(point[0] - x), y + 3 * _sign(point[1] - y)) for point in (first, second)]
        draw.line((first, *bend, second), ink, 2, "curve")
    elif cell.data in ("├", "┤"):
        draw.line((x, top, x, bottom), ink, 2)
        draw.line((x, y, right if cell.data == "├" else left, y), ink, 2)
    elif cell.data in _BLOCKS:
        share, inset = _BLOCKS[cell.data]
        if cell.data == "░":
            ink = tuple((a + 2 * b) // 3 for a, b in zip(*map(ImageColor.getrgb, (ink, paper)), strict=True))
        draw.rectangle((left, top + inset, left + round(_WIDTH * share) - 1, bottom - inset), ink)
    else:
        draw.text((left, top), cell.data, ink, _font(cell.bold))
    for wanted, height in ((cell.underscore, bottom - 2), (cell.strikethrough, y)):
        if wanted:
            draw.line((left, height, right, height), ink)


def _sign(number):
    return (number > 0) - (number < 0)
