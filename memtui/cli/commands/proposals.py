"""`memtui proposals`, `memtui accept` and `memtui reject`."""

from __future__ import annotations

from argparse import Namespace
from collections.abc import Callable, Iterator
from typing import Any

from memtui.actions.proposals import Accept, Reject
from memtui.cli.outcome import announce
from memtui.cli.output import emit, page, say, store_errors
from memtui.cli.report_json import flag_document
from memtui.cli.unified_diff import UnifiedDiff, wants_colour
from memtui.core import Core
from memtui.detectors.mask import masked
from memtui.errors import MemtuiError
from memtui.ledger.proposals import SeenEntry
from memtui.review.proposals import OpenProposal
from memtui.text.safe import one_line


def proposals(core: Core, arguments: Namespace) -> int:
    waiting = core.queues().proposals
    show: Callable[[str], str] = str if arguments.reveal else masked
    if arguments.json:
        emit({"proposals": [_document(core, each, show) for each in waiting]})
    elif waiting:
        page(line for each in waiting for line in _lines(each, show))
    else:
        say("No proposals are waiting. `memtui audit` briefs your agent to make some.")
    return store_errors(core)


def _document(core: Core, waiting: OpenProposal, show: Callable[[str], str]) -> dict[str, Any]:
    paths = {each.identity: str(each.store.path) for each in core.workspace.open_stores}

    def reference(seen: SeenEntry) -> dict[str, str]:
        return {"store": paths.get(seen.store, seen.store), "id": seen.id}

    proposal = waiting.proposal
    return {
        "number": proposal.number,
        "action": proposal.verb,
        "why": show(proposal.why),
        "entries": [reference(seen) for seen in proposal.entries],
        "text": proposal.text and show(proposal.text),
        "outdated": waiting.outdated,
        "by": proposal.by and reference(proposal.by),
        "to": proposal.to,
        "agent": proposal.agent,
        "flags": [flag_document(flag, waiting.written) for flag in waiting.flags],
    }


def _lines(waiting: OpenProposal, show: Callable[[str], str]) -> Iterator[str]:
    proposal = waiting.proposal
    yield f"Proposal {proposal.number}: {one_line(show(waiting.title))}" + " (out of date)" * waiting.outdated
    yield f"  why: {one_line(show(proposal.why))}"
    yield from (f"  in favour of: {one_line(seen.id)}" for seen in [proposal.by] if seen)
    yield from (f"  to: {one_line(path)}" for path in [proposal.to] if path)
    yield from (f"  ! {flag.kind}: {one_line(show(flag.why))}" for flag in waiting.flags)
    for file in waiting.files:
        yield from [f"  {one_line(file.path)}"] * file.whole_file
        yield from UnifiedDiff(wants_colour()).hunks(file.shown_through(show))
    yield ""


def _numbered(core: Core, number: int) -> OpenProposal:
    for waiting in core.queues().proposals:
        if waiting.proposal.number == number:
            return waiting
    raise MemtuiError(f"no proposal {number} is waiting on these stores; `memtui proposals` lists them")


def accept(core: Core, arguments: Namespace) -> int:
    """Each is an undo step of its own. One can put the next out of date, so each is looked up in its turn."""
    numbers = [_numbered(core, number).proposal.number for number in dict.fromkeys(arguments.numbers)]
    if arguments.text is not None and len(numbers) > 1:
        raise MemtuiError("--text goes with exactly one proposal")
    outcomes = []
    try:
        for number in numbers:
            outcomes.append(core.run(Accept(_numbered(core, number), arguments.text)))
    finally:
        if outcomes:
            first, *others = outcomes
            first.summary = "; ".join(outcome.summary for outcome in outcomes)
            for outcome in others:
                first.entries += outcome.entries
                first.remarks += [remark for remark in outcome.remarks if remark not in first.remarks]
            announce(core, arguments, first)
    return 0


def reject(core: Core, arguments: Namespace) -> int:
    waiting = [_numbered(core, number) for number in dict.fromkeys(arguments.numbers)]
    return announce(core, arguments, core.run(Reject(waiting)))
