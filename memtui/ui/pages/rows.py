"""The one line that stands for each kind of row in the list."""

from __future__ import annotations

from collections.abc import Sequence

from rich.style import Style

from memtui.ledger.journal import PastAction
from memtui.ledger.states import TrackedEntry
from memtui.review.changes import InboxChange
from memtui.review.groups import Group
from memtui.review.proposals import OpenProposal
from memtui.review.upkeep_row import UpkeepRow
from memtui.text.safe import one_line
from memtui.ui.lines import Line, Piece, age, excerpt, fit, spread, width_of
from memtui.ui.names import store_name, summary_in_words
from memtui.ui.pages.change import line_counts
from memtui.ui.pages.entry import decay_bar, matching_lines
from memtui.ui.state import State
from memtui.ui.tabs import Row

_NOTED = {
    "cut": "cut",
    "withheld": "held",
    "odd": "odd",
    "orphan": "orph",
    "dangling": "link",
    "evicted-next": "next",
}
_REASONS = {
    "deadline": "date passed",
    "missing-file": "path gone",
    "dangling": "dead link",
    "front-matter": "no summary",
    "index-mismatch": "index stale",
    "long-index-line": "index long",
    "conflict-markers": "git merge",
    "cut": "not loaded",
    "full": "at limit",
}
_ROOM_FOR_AGE, _ROOM_FOR_STORE = 50, 96


def row_line(state: State, row: Row, width: int) -> Line:
    colours = state.colours
    if isinstance(row, InboxChange):
        return _change_line(state, row, width)
    if isinstance(row, OpenProposal):
        return _proposal_line(state, row, width)
    if isinstance(row, UpkeepRow):
        return _upkeep_line(state, row, width)
    if isinstance(row, PastAction):
        style = colours.muted + Style(strike=True) if row.state == "reversed" else None
        when = f" {age(state.queues.now - row.at):>6} "
        mark = "↶ " if row.state == "reversed" else "  "
        return spread(
            [(mark, colours.muted), (one_line(summary_in_words(state, row)), style)],
            [(when, colours.muted)],
            width,
        )
    if isinstance(row, Group):
        tag: Piece = ("≠  ", colours.warn) if row.why else (f"×{len(row.entries):<2}", colours.accent)
        last = row.entries[0 if row.repeats_file else -1]
        words = headline_of(state, last)
        if row.sentences:
            words = excerpt(state.mask_for([last])(last.entry.full_text)[slice(*row.sentences[-1])], True)
        tag = ("≈  ", colours.accent) if row.is_overlap else tag
        return [*fit([tag, (f" {words}", None)], width - 1), (" ", None)]
    left = [_tag(state, row)]
    dim = row.state == "removed" or row.entry.superseded_by
    left += [("◆ ", colours.accent)] if row.pinned else []
    aside = ""
    if width >= _ROOM_FOR_STORE and len(state.queues.open_stores) > 1 and not state.filter:
        aside = "  " + "".join(
            text for text, _ in fit([(store_name(state, state.open_store_of(row).store), None)], 22)
        )
    if width >= _ROOM_FOR_AGE:
        aside += f" {_age(state, row):>6}"
    room = width - width_of(left) - len(aside) - 1
    left += _with_match(state, [row], (headline_of(state, row), colours.muted if dim else None), room)
    return spread(left, [(aside + " ", colours.muted)], width)


def _change_line(state: State, change: InboxChange, width: int) -> Line:
    colours, first = state.colours, change.entries[0]
    signs = {
        "new": ("+ ", colours.good),
        "changed": ("~ ", colours.warn),
        "removed": ("- ", colours.bad),
        "renamed": ("» ", colours.warn),
        "consolidated": ("≡ ", colours.accent),
    }
    is_flagged = change.status == "flagged" or any(map(state.queues.flags, change.entries))
    left: Line = [("! ", colours.bad + colours.strong) if is_flagged else signs[change.status]]
    left += [("◆ ", colours.accent)] if any(tracked.pinned for tracked in change.entries) else []
    words = (
        excerpt(change.title, state.is_all_revealed(change.entries))
        if change.paths
        else headline_of(state, first)
    )
    left += _with_match(
        state, change.entries, (words, colours.muted if change.status == "removed" else None), width - 12
    )
    right: Line = []
    if not change.paths:
        right = [(f" {_age(state, first)}", colours.muted)]
    elif state.overview.complete or change.store == (state.change and state.change.store):
        right = line_counts(state, change.added, change.removed)  # The first frame waits for no other diff.
    return spread(left, [*right, (" ", None)], width)


def _proposal_line(state: State, proposal: OpenProposal, width: int) -> Line:
    colours = state.colours
    sign = ("! ", colours.bad + colours.strong) if proposal.flags else ("? ", colours.key)
    said = (" out of date ", colours.warn) if proposal.outdated else (" proposal ", colours.muted)
    return spread([sign, (excerpt(proposal.title), None)], [said], width)


def _age(state: State, tracked: TrackedEntry) -> str:
    known = state.core.workspace.ages.of(tracked)
    return age(state.queues.now - known.time) if known else ""


def _with_match(state: State, entries: Sequence[TrackedEntry], headline: Piece, width: int) -> Line:
    """Return the headline, or if the filter's words are further on, its start and the line that has them."""
    shown = headline[0][:width].casefold()
    if all(word in shown for word in state.filter.casefold().split()):
        return [headline]
    lines = (line for tracked in entries for line in matching_lines(state, tracked, width * 2 // 3 - 3))
    if (found := next(lines, None)) is None:
        return [headline]
    return [*fit([(headline[0], state.colours.muted)], width // 3), (" › ", state.colours.muted), *found]


def headline_of(state: State, tracked: TrackedEntry) -> str:
    entry, reveal = tracked.entry, state.is_revealed(tracked)
    if entry.description:
        return excerpt(entry.description, reveal)
    text = excerpt(entry.text, reveal)
    about = entry.subject or (
        entry.title if state.open_store_of(tracked).abilities.titles or not text else ""
    )
    about = excerpt(about or "", reveal)
    return f"{about}: {text}" if about and text and not text.startswith(about.rstrip("…")) else text or about


def _tag(state: State, tracked: TrackedEntry) -> Piece:
    """Each state has a sign and a word, so that none is told by colour alone."""
    colours = state.colours
    word = {"new": "new", "changed": "chg", "removed": "gone", "reviewed": ""}[tracked.state]
    if state.queues.flags(tracked):
        return f"! {word or 'flag':<5}", colours.bad + colours.strong
    if word:
        sign, style = {"new": ("+", colours.good), "chg": ("~", colours.warn), "gone": ("-", colours.bad)}[
            word
        ]
        return f"{sign} {word:<5}", style
    noted = (_NOTED[note.kind] for note in tracked.entry.advice if note.kind in _NOTED)
    word = "old" if tracked.entry.superseded_by else next(noted, "")
    return (f"· {word:<5}", colours.muted) if word else (" " * 7, None)


def _upkeep_line(state: State, row: UpkeepRow, width: int) -> Line:
    colours, tracked, kind = state.colours, row.tracked, row.advice[0].kind
    left: Line = [(f"{_REASONS.get(kind, kind.replace('-', ' '))[:11]:<12}", colours.warn)]
    if tracked and kind == "faded":
        score = state.queues.decay(tracked)
        left = [*decay_bar(state, score, 6), (f" {score:.2f} ", colours.muted)]
    left += [("◆ ", colours.accent)] if tracked and tracked.pinned else []
    store = store_name(state, state.queues.open_stores[row.store].store)
    left.append((headline_of(state, tracked) if tracked else excerpt(f"{store}: {row.advice[0].why}"), None))
    saved = row.saves.at_start
    return spread(left, [(f" -{saved:,} tok" * bool(saved), colours.good), (" ", None)], width)
