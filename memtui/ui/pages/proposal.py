"""The page of a proposal: the agent's evidence, and what accepting it would change."""

from __future__ import annotations

import os
from collections.abc import Iterator

from memtui.review.proposals import OpenProposal
from memtui.ui.hints import with_keys
from memtui.ui.lines import Line, excerpt, fit, marked, wrap
from memtui.ui.names import quoted
from memtui.ui.pages.hunks import HunkRows, flag_line
from memtui.ui.pages.page import Page, PageRow, plain_rows
from memtui.ui.state import State


def proposal_page(state: State, waiting: OpenProposal, width: int) -> Page:
    return Page([(excerpt(waiting.title), state.colours.strong)], _rows(state, waiting, width))


def _rows(state: State, waiting: OpenProposal, width: int) -> Iterator[PageRow]:
    colours, proposal, mask = state.colours, waiting.proposal, state.mask_for(waiting.entries)
    top = [flag_line(colours, flag) for flag in waiting.flags]
    if waiting.outdated:
        top.append(
            with_keys(
                state, "Out of date: what it would change has changed. {reject} rejects it.", colours.warn
            )
        )
    yield from plain_rows(top, width, 2)
    evidence: Line = [
        (f"{excerpt(proposal.agent) or 'An agent'} says: ", colours.accent),
        *marked(mask(proposal.why), ()),
    ]
    yield from (PageRow(line, 0) for line in wrap(evidence, width))
    if waiting.by:
        yield from plain_rows([[("Superseded by ", colours.accent), (quoted([waiting.by]), None)]], width)
    if proposal.to:
        yield from plain_rows([[("Moves to ", colours.accent), (excerpt(str(proposal.to)), None)]], width)
    stop = 0
    for file in waiting.files:
        name: Line = [(f"{excerpt(os.path.basename(file.path))} ", colours.strong)]
        yield from (PageRow([]), PageRow(fit(name, width, "─", colours.frame)))
        yield from HunkRows(colours, file.shown_through(mask), width, stop).rows()
        stop += len(file.hunks)
