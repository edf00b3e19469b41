"""The commands that open the editor, and what happens when it is saved or closed."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial

from memtui.actions.action import Outcome
from memtui.actions.supersede import SupersedeEntries
from memtui.errors import MemtuiError, Refused
from memtui.ledger import unsaved
from memtui.ledger.plan import MovedOn
from memtui.ledger.states import TrackedEntry
from memtui.review.groups import Group
from memtui.ui.commands.act import act, announce, may_write, run, work
from memtui.ui.editor_text import EditorText
from memtui.ui.names import quoted, words_of_entry
from memtui.ui.outside_editor import run_editor
from memtui.ui.placeholders import without_unseen
from memtui.ui.screens.picker import Option
from memtui.ui.state import LeftText
from memtui.ui.tabs import key_of
from memtui.ui.widgets.editor import InlineEditor
from memtui.ui.window import OpenEditor, Window
from memtui.workspace.open_store import OpenStore

_LONG_IN_LINES = 8
_LONGEST_INLINE = 200_000


def _compose(ui: Window, verb: str, entries: Sequence[TrackedEntry]) -> EditorText:
    return EditorText(
        verb, ui.state.open_store_of(entries[0]), entries, all(map(ui.state.is_revealed, entries))
    )


async def edit(ui: Window) -> None:
    await _begin(ui, _compose(ui, "edit", [ui.state.tracked or ui.state.targets[0]]))


async def edit_outside(ui: Window) -> None:
    await _begin(ui, _compose(ui, "edit", [ui.state.tracked or ui.state.targets[0]]), outside=True)


async def amend(ui: Window) -> None:
    waiting = ui.state.proposal
    assert waiting
    if waiting.outdated or waiting.proposal.text is None or not waiting.entries:
        raise Refused("this proposal has no text that can be amended")
    await _begin(
        ui,
        EditorText(
            waiting.proposal.verb,
            ui.state.open_store_of(waiting.entries[0]),
            waiting.entries,
            proposal=waiting,
        ),
    )


async def new(ui: Window) -> None:
    state = ui.state
    open_store = state.open_store_of(state.tracked) if state.tracked else None
    if open_store is None or open_store.read_only:
        open_store = await work(
            ui, lambda: state.core.workspace.open_store(state.core.workspace.store_for_new_entries())
        )
    await _begin(ui, EditorText("add", open_store, []))


async def merge(ui: Window) -> None:
    state = ui.state
    entries = list(state.selection.values())
    if len(entries) < 2 and (tracked := entries[0] if entries else state.tracked):
        if state.group and state.group.why:
            raise Refused(state.keys.fill("these disagree, and a merge would blur that: {keep} keeps one"))
        entries = state.queues.with_copies(tracked)
        if state.group and not state.selection:
            entries = [tracked, *(each for each in state.group.entries if each.ref != tracked.ref)]
    if len(entries) < 2:
        raise Refused(state.keys.fill("select the entries to merge with {select} first"))
    await _begin(ui, _compose(ui, "merge", entries))


async def supersede(ui: Window) -> None:
    state = ui.state
    if state.group:
        return await ui.run_command("keep")
    old = state.targets
    by_text = partial(_begin, ui, _compose(ui, "supersede", old))
    if not state.selection:
        return await by_text()
    choices = [Option([("a new text", None)], by_text)]
    for successor in list(dict.fromkeys([*old[:8], *filter(None, [state.tracked])])):
        if rest := [tracked for tracked in old if tracked.ref != successor.ref]:
            action = partial(act, ui, SupersedeEntries(rest, successor))
            choices.append(
                Option(
                    [(words_of_entry(successor.entry, 70), None)],
                    action,
                    indent=2,
                )
            )
    await ui.pick(f"Supersede {quoted(old)} by", choices)
    return None


async def resume(ui: Window) -> None:
    state = ui.state
    left = state.left[-1].unsaved
    open_stores = state.queues.open_stores
    found = (open_stores[store].by_key.get(key) for store, key in left.entries if store in open_stores)
    entries = [tracked for tracked in found if tracked and tracked.state != "removed"]
    whole = entries and len(entries) == len(left.entries)
    draft = _compose(ui, left.verb, entries) if whole else EditorText("add", open_stores[left.store], [])
    await _begin(ui, draft, left.text, left.values)
    if ui.editor and left.verb != "add" and draft.original != left.original:
        _overtaken(ui, entries[0] if whole else None)


async def _begin(
    ui: Window,
    draft: EditorText,
    text: str | None = None,
    values: Mapping[str, str] | None = None,
    outside: bool = False,
) -> None:
    state = ui.state
    open_stores: list[OpenStore] = [
        draft.open_store,
        *map(state.open_store_of, draft.entries),
    ]
    files = [tracked.entry.file for tracked in draft.entries]
    if not await may_write(ui, open_stores, lambda: _begin(ui, draft, text, values, outside), files):
        return
    is_resumed = text is not None
    text = draft.original if text is None else tokenised(text)
    if len(text) > _LONGEST_INLINE and not outside:
        raise Refused(state.keys.fill("it is too long for this editor; {edit_outside} opens it in $EDITOR"))
    shown = {name: (values or {}).get(name, value) for name, value in draft.original_values.items()}
    editor = InlineEditor(
        draft.heading, text, shown, draft.open_store.abilities.types, _line_at_issue(ui, draft)
    )
    ui.editor, state.mode = OpenEditor(draft, editor), "editor"
    state.edited_store = draft.open_store.identity
    if draft.verb == "merge":
        _show_beside(ui, Group(draft.entries))
    ui.main.redraw()
    await ui.main.editor_box.mount(editor)
    ui.main.set_focus(editor.area)
    typed(ui)
    if is_resumed:
        state.discard_latest_unsaved_edit()
    if outside:
        await _go_outside(ui)


def _line_at_issue(ui: Window, draft: EditorText) -> int | None:
    """Return the line of a long entry's text that the person was looking at."""
    state, stop = ui.state, ui.state.current_stop
    if draft.verb != "edit" or draft.proposal or draft.original.count("\n") < _LONG_IN_LINES:
        return None
    tracked = draft.entries[0]
    entry = tracked.entry
    if state.reading:
        return state.reading[-1].line - (entry.line - 1 if state.reading[-1].path else 0)
    if state.group and state.group.sentences:
        return entry.text.count("\n", 0, state.group.sentence_in_text(state.member)[0])
    if stop:
        return stop.hunk.new_start - (entry.line - 1) if stop.file.path == entry.file else 0
    flags = [flag.start for flag in state.queues.flags(tracked) if flag.field == "text"]
    starts = [*flags, *(advice.start for advice in state.queues.stale_advice(tracked) if advice.end), 0]
    return entry.text.count("\n", 0, starts[0])


def _show_beside(ui: Window, shown: TrackedEntry | Group | None) -> None:
    ui.main.detail.held, ui.state.detail_scroll = shown, 0


def typed(ui: Window) -> None:
    if ui.editor:
        draft, editor = ui.editor
        text, values = editor.area.text, editor.values
        if _is_touched(ui):
            unsaved.keep_unsaved(draft.unsaved(text, values))
        else:
            unsaved.discard_unsaved()
        ui.preview.pending = draft.action(text, values) if text.strip() else None
        ui.sync()


def _is_touched(ui: Window) -> bool:
    assert ui.editor
    draft, editor = ui.editor
    return (editor.area.text, editor.values) != (draft.original, draft.original_values)


async def take_key(ui: Window, key: str) -> bool:
    if key == "ctrl+s":
        await _save(ui)
    elif key in ("escape", "ctrl+g"):
        await _cancel(ui)
    elif key == "ctrl+o":
        await _go_outside(ui)
    elif key in ("pagedown", "pageup") and ui.main.detail.held:
        await ui.run_command("read_on" if key == "pagedown" else "read_back")
    else:
        return ui.saving
    return True


async def _cancel(ui: Window) -> None:
    assert ui.editor
    draft, editor = ui.editor
    if _is_touched(ui):
        ui.state.left += (LeftText(None, draft.unsaved(editor.area.text, editor.values)),)
        ui.say(ui.state.keys.fill("Not saved. {resume} reopens your text."))
    await _close(ui)


async def _close(ui: Window) -> None:
    assert ui.editor
    (_, editor), ui.editor = ui.editor, None
    state = ui.state
    unsaved.discard_unsaved()
    ui.main.set_focus(None)
    with ui.app.batch_update():
        _show_beside(ui, None)
        state.mode, state.difference, state.objection, ui.preview.pending = "list", None, "", None
        state.edited_store = None
        ui.main.redraw()
        await ui.main.take_out(editor)


async def _save(ui: Window) -> None:
    assert ui.editor
    draft, editor = ui.editor
    if draft.verb in ("edit", "supersede") and not draft.proposal and not _is_touched(ui):
        await _close(ui)
        return ui.say("Nothing changed, so nothing was written")
    ui.saving = True
    try:
        outcome: Outcome = await run(ui, draft.action(editor.area.text, editor.values))
    except MovedOn as moved:
        return _rebase(ui, draft, moved)
    finally:
        ui.saving = False
    await _close(ui)
    if draft.verb == "supersede":
        ui.state.list_rows(*map(key_of, outcome.entries))
    announce(ui, outcome)
    return None


def _rebase(ui: Window, draft: EditorText, moved: MovedOn) -> None:
    """Nothing was written. The person now sees both texts, and a second save is made knowingly."""
    queues = ui.state.queues
    entries = []
    theirs = None
    for tracked in draft.entries:
        if tracked.entry.fingerprint != moved.seen.fingerprint:
            entries.append(tracked)
        elif moved.current and (now := queues.open_stores[tracked.store].tracked_of(moved.current)):
            entries.append(now)
            theirs = now._replace(before=tracked.entry)
    draft.entries = entries
    if not entries or (draft.verb == "merge" and len(entries) < 2):
        draft.verb = "edit" if entries else "add"
    _overtaken(ui, theirs)


def _overtaken(ui: Window, theirs: TrackedEntry | None) -> None:
    if theirs:
        _show_beside(ui, theirs)
        ui.say(
            "Not saved: someone changed this entry meanwhile, as shown. ctrl+s saves yours over it.",
            "bad",
        )
    else:
        ui.say("Not saved: the entry was removed meanwhile. ctrl+s saves your text all the same.", "bad")


async def _go_outside(ui: Window) -> None:
    assert ui.editor
    draft, editor = ui.editor
    path = unsaved.file_for_editor(draft.unsaved(editor.area.text, editor.values))
    try:
        problem = ui.run_outside(partial(run_editor, path))
    finally:  # Also if the terminal is gone by now.
        text = unsaved.read_from_editor(path) if path.is_file() else editor.area.text
        editor.area.load_text(tokenised(text.replace("\r\n", "\n")))
        editor.area.move_cursor(editor.area.document.end)
        unsaved.discard_unsaved()
        typed(ui)
    if problem and not _is_touched(ui):
        await _close(ui)
    if problem:
        raise MemtuiError(problem)
    await _save(ui)


def tokenised(text: str) -> str:
    """Text that may already hold tokens, with any unseen character in it made one too."""
    return "‹".join(map(without_unseen, text.split("‹")))
