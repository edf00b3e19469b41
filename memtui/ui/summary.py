"""The summary of what the person has done since the app was started."""

from __future__ import annotations

from collections import Counter

from memtui.text.plural import counted
from memtui.ui.state import State

_ORDER = (
    "approved",
    "edited",
    "merged",
    "superseded",
    "moved",
    "pinned",
    "reverted",
    "deleted",
    "purged",
    "redacted",
    "added",
)


def review_summary(state: State) -> str:
    """Return, say, "9 approved · 2 merged · 1 deleted · 84 tokens saved". Undone actions do not count."""
    reversers = {action.reverses: action.number for action in state.overview.history if action.reverses}
    counts: Counter[str] = Counter()
    saved = 0
    for outcome in state.outcomes:
        number, stands = outcome.number, True
        while number in reversers:
            number, stands = reversers[number], not stands
        if stands and outcome.action.done:
            counts[outcome.action.done] += outcome.count or 1
            saved += outcome.tokens_freed
    parts = [f"{counts[word]:,} {word}" for word in dict.fromkeys((*_ORDER, *counts)) if counts[word]]
    if saved > 0:
        parts.append(f"{'' if state.core.text_tools.exact_tokens else '~'}{counted(saved, 'token')} saved")
    return " · ".join(parts)


def not_counted(state: State) -> list[str]:
    """Return all that keeps an empty inbox from meaning that nothing waits."""
    overview = state.overview
    gaps = [f"{counted(overview.unopened, 'project')} not opened yet"] * bool(overview.unopened)
    gaps += [f"{counted(overview.unreadable, 'store')} unreadable"] * bool(overview.unreadable)
    return gaps + [str(overview.elsewhere)] * bool(overview.elsewhere)


def what_waits(state: State) -> str:
    waiting, gaps = len(state.overview.inbox), not_counted(state)
    here = " here" * (bool(gaps) or not state.overview.is_all_counted)
    return "; ".join([f"{f'{waiting:,} still' if waiting else 'Nothing left'} to review{here}", *gaps])
