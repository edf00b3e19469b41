"""Writing a count with its noun, as in "1 entry" and "2 entries"."""


def counted(number: int, singular: str, plural: str = "") -> str:
    return f"{number:,} {singular if number == 1 else plural or singular + 's'}"
