"""The commands that decide about an agent's proposal."""

from __future__ import annotations

from memtui.actions.proposals import Accept, Reject
from memtui.ui.commands.act import act
from memtui.ui.commands.decide import seen_targets
from memtui.ui.window import Window


async def accept(ui: Window) -> None:
    seen_targets(ui)
    assert ui.state.proposal
    await act(ui, Accept(ui.state.proposal))


async def reject(ui: Window) -> None:
    seen_targets(ui)
    assert ui.state.proposal
    await act(ui, Reject([ui.state.proposal]))
