"""The part of redact and purge that concerns runs: memtui's own record of them, and the agents' files."""

from __future__ import annotations

from collections.abc import Iterable, Mapping

from memtui.actions.context import ActionContext
from memtui.errors import MemtuiError
from memtui.ledger.erase import Replacer
from memtui.provenance.copies import agents_files_holding

_FILES_NAMED = 20
_DISTINCT_LINE = 16
"""A shorter line may stand in another memory by chance."""
_TEXTS_SOUGHT = 8


def erase_from_runs(
    context: ActionContext, replacements: Mapping[str, str], texts: Iterable[str], wholly: bool
) -> list[str]:
    """Erase the secrets, and with `wholly` all of `texts`. Return a remark for each copy out of reach."""
    replaced, remarks = Replacer(replacements), []
    lines_of = [[line.strip() for line in text.split("\n")] for text in texts]
    pieces = {piece.strip() for secret in replacements for piece in secret.split("\n")} - {""}
    erased = [
        line
        for lines in lines_of
        for line in lines
        if (wholly and len(line) >= _DISTINCT_LINE) or any(piece in line for piece in pieces)
    ]
    origins = context.scanner.origins
    try:
        origins.tracer.erase(replaced, erased, with_prompts=wholly)
    except MemtuiError as error:
        remarks.append(f"Not reached: {error}")
    origins.publish()
    longest = {max(lines, key=len) for lines in lines_of if wholly}
    # A secret of several lines may have been given line numbers, so one line of it is sought.
    sought = [max(secret.split("\n"), key=len) for secret in replacements]
    sought += sorted((line for line in longest if len(line) >= _DISTINCT_LINE), key=len)[-_TEXTS_SOUGHT:]
    files = list(agents_files_holding(sought, context.workspace.places))
    remarks += [f"Not reached: {replaced(path)}" for path in files[:_FILES_NAMED]]
    if more := len(files[_FILES_NAMED:]):
        remarks.append(f"Not reached: {more:,} more of the agents' transcripts and history files")
    return remarks
