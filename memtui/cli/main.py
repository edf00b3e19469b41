"""The entry point. It imports nothing, so that a hook or a prompt is answered before the parser is loaded."""

from __future__ import annotations

import sys

TYPE_CHECKING = False  # Type checkers take this name as true, and `typing` is slow to import.
if TYPE_CHECKING:
    from collections.abc import Sequence


def main(words: Sequence[str] | None = None) -> int:
    given = list(sys.argv[1:] if words is None else words)
    if given[:1] == ["hook"] and not {"-h", "--help"} & set(given):
        from memtui.cli.hook import hook

        return hook(given[1:])
    try:
        import fcntl  # noqa: F401
    except ImportError:
        print("memtui: native Windows is not supported; run memtui in WSL (`wsl --install`)", file=sys.stderr)
        return 2
    if given[:1] == ["summary"] and words is None:
        from memtui.cli.kept_summary import summary

        return summary()
    from memtui.cli.run import run

    return run(words)
