"""What a tab shows when it has no rows."""

from __future__ import annotations

from memtui.text.plural import counted
from memtui.ui.hints import with_keys
from memtui.ui.lines import Line, fit, spread, width_of, wrap
from memtui.ui.pages.rows import row_line
from memtui.ui.state import State
from memtui.ui.summary import review_summary
from memtui.ui.tabs import ALL, CONFLICTS, DUPLICATES, FADING, FLAGGED, INBOX, matching

_WIDEST = 76
_MOST_ROWS = 5


def empty_list(state: State, width: int, height: int) -> list[Line]:
    colours = state.colours
    view = ALL if state.view is INBOX and not state.queues.entries and not state.outcomes else state.view
    headline, advice, style = view.empty, view.advice, colours.strong
    if state.filter:
        headline, advice = "Nothing matches", "{clear} clears the filter."
        if view is not ALL and (found := len(matching(state.queues.living, state.filter, state.queues))):
            advice = f"{counted(found, 'entry does', 'entries do')} under All: enter, then {{tab_6}}."
    elif view in (FLAGGED, DUPLICATES, CONFLICTS) and not state.queues.findings.compared:
        headline, advice = "Still looking…", "You can go on reviewing meanwhile."
    elif view is INBOX and state.overview.unreadable:
        headline, advice = "A store cannot be read", "{stores} tells why, and {fix} offers to mend it."
    elif view is FADING and not state.overview.complete:
        headline, advice = "Still looking…", ""
    elif state.view is INBOX and (elsewhere := state.overview.elsewhere):
        headline, advice = "Nothing waits in this project", f"{elsewhere}: {{all_projects}} opens them."
    elif state.view is INBOX and not state.overview.is_all_counted:
        headline, advice = "Looking through your projects…", ""
    elif view is INBOX:
        headline, style = f"✓ {'Review done' if state.outcomes else headline}", colours.good + colours.strong
    paragraphs: list[Line] = [[(headline, style)]]
    if view is INBOX and (done := review_summary(state)):
        counts = done.split(" · ")
        paragraphs += [[(" · ".join(counts[at : at + 2]), None)] for at in range(0, len(counts), 2)]
    worth = _worth_fixing(state, min(width, _WIDEST)) if view is INBOX and not state.filter else []
    if not worth or advice != view.advice:
        paragraphs += [[], with_keys(state, advice, colours.muted)]
    lines = [line for paragraph in paragraphs for line in wrap(paragraph, min(width - 2, 48))]
    lines += worth[: max(height - len(lines), 0)]
    centred = [[(" " * ((width - width_of(line)) // 2), None), *line] for line in lines]
    return [*[[]] * max((height - len(centred)) // 2, 0), *centred]


def _worth_fixing(state: State, width: int) -> list[Line]:
    """Return the short list that follows a review: what misleads the agent, then what costs it most."""
    colours, queues, upkeep = state.colours, state.queues, state.overview.upkeep
    if not state.overview.complete:
        return []
    saved = sum(row.saves.at_start for row in upkeep)
    tabs = (
        ("tab_4", len(queues.conflicts), "conflict", "conflicts"),
        ("tab_3", len(DUPLICATES.rows(state.overview)), "set of duplicates", "sets of duplicates"),
        ("tab_5", len(upkeep), "thing to tidy", "things to tidy"),
    )
    savings = {"tab_5": f", to save about {counted(saved, 'token')} a run" * bool(saved)}
    lines = [
        spread(
            [(counted(count, one, many), None), (savings.get(tab, ""), colours.muted)],
            with_keys(state, f"press {{{tab}}} ", colours.muted),
            width,
        )
        for tab, count, one, many in tabs
        if count
    ]
    lines += [[("  ", None), *row_line(state, row, width - 2)] for row in upkeep[:_MOST_ROWS]]
    heading: Line = [("Most worth fixing ", colours.accent + colours.strong)]
    return (
        [[], fit(heading, width, "─", colours.frame), *(fit(line, width) for line in lines)] if lines else []
    )
