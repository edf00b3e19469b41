"""The commands that open an editor, and what happens when it is saved, left or overtaken."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import partial
from typing import TYPE_CHECKING

from memtui.actions.action import Outcome
from memtui.actions.supersede import SupersedeEntries
from memtui.errors import MemtuiError, Refused
from memtui.ledger import unsaved
from memtui.ledger.plan import MovedOn
from memtui.ledger.states import TrackedEntry
from memtui.review.groups import Group
from memtui.text.safe import one_line
from memtui.ui.composition import Composition
from memtui.ui.editor import Editor
from memtui.ui.lines import excerpt
from memtui.ui.outside_editor import run_editor
from memtui.ui.picker import Choice
from memtui.ui.state import LeftText
from memtui.ui.veil import without_unseen
from memtui.ui.views import key_of
from memtui.workspace.lookup import name_of
from memtui.workspace.open_store import OpenStore

if TYPE_CHECKING:
    from memtui.ui.app import MemtuiApp

_LONGEST_INLINE = 200_000


class Editing:
    def __init__(self, app: MemtuiApp) -> None:
        self._app, self._state = app, app.state
        self._open: tuple[Composition, Editor] | None = None
        self._saving = False

    def _compose(self, verb: str, entries: Sequence[TrackedEntry]) -> Composition:
        return Composition(
            verb, self._state.open_store_of(entries[0]), entries, all(map(self._state.is_revealed, entries))
        )

    async def edit(self) -> None:
        await self._begin(self._compose("edit", [self._state.tracked or self._state.targets[0]]))

    async def edit_outside(self) -> None:
        await self._begin(
            self._compose("edit", [self._state.tracked or self._state.targets[0]]), outside=True
        )

    async def new(self) -> None:
        state = self._state
        open_store = state.open_store_of(state.tracked) if state.tracked else None
        if open_store is None or open_store.read_only:
            open_store = await self._app.acting.work(
                lambda: state.core.workspace.open_store(state.core.workspace.store_for_new_entries())
            )
        await self._begin(Composition("add", open_store, []))

    async def merge(self) -> None:
        state = self._state
        entries = list(state.selection.values())
        if len(entries) < 2 and (tracked := entries[0] if entries else state.tracked):
            if state.group and state.group.why:
                raise Refused(
                    state.keys.fill("these disagree, and a merge would blur that: {keep} keeps one")
                )
            entries = state.queues.with_copies(tracked)
        if len(entries) < 2:
            raise Refused(state.keys.fill("select the entries to merge with {select} first"))
        await self._begin(self._compose("merge", entries))

    async def supersede(self) -> None:
        state, app = self._state, self._app
        if state.group:
            return await app.run_command("keep")
        old = state.targets
        by_text = partial(self._begin, self._compose("supersede", old))
        if not state.selection:
            return await by_text()
        choices = [Choice([("a new text", None)], by_text)]
        for successor in list(dict.fromkeys([*old[:8], *filter(None, [state.tracked])])):
            if rest := [tracked for tracked in old if tracked.ref != successor.ref]:
                action = partial(app.acting.act, SupersedeEntries(rest, successor))
                choices.append(
                    Choice(
                        [
                            (f"{one_line(name_of([successor]))}  ", state.colours.muted),
                            (excerpt(successor.entry.full_text, length=60), None),
                        ],
                        action,
                        indent=2,
                    )
                )
        await app.pick(f"Supersede {one_line(name_of(old))} by", choices)
        return None

    async def resume(self) -> None:
        state = self._state
        left = state.left[-1].unsaved
        open_stores = state.queues.open_stores
        found = (open_stores[store].by_key.get(key) for store, key in left.entries if store in open_stores)
        entries = [tracked for tracked in found if tracked and tracked.state != "removed"]
        whole = entries and len(entries) == len(left.entries)
        composition = (
            self._compose(left.verb, entries) if whole else Composition("add", open_stores[left.store], [])
        )
        await self._begin(composition, left.text, left.values)
        if self._open and left.verb != "add" and composition.original != left.original:
            self._overtaken(entries[0] if whole else None)

    async def _begin(
        self,
        composition: Composition,
        text: str | None = None,
        values: Mapping[str, str] | None = None,
        outside: bool = False,
    ) -> None:
        app, state = self._app, self._state
        open_stores: list[OpenStore] = [
            composition.open_store,
            *map(state.open_store_of, composition.entries),
        ]
        if not await app.acting.may_write(
            open_stores, lambda: self._begin(composition, text, values, outside)
        ):
            return
        is_resumed = text is not None
        text = composition.original if text is None else tokenised(text)
        if len(text) > _LONGEST_INLINE and not outside:
            raise Refused(
                state.keys.fill("it is too long for this editor; {edit_outside} opens it in $EDITOR")
            )
        shown = {name: (values or {}).get(name, value) for name, value in composition.original_values.items()}
        editor = Editor(composition.heading, text, shown, composition.open_store.abilities.types)
        self._open, state.mode = (composition, editor), "editor"
        state.edited_store = composition.open_store.identity
        app.main.body.add_class("editing")
        if composition.verb == "merge":
            self._show_beside(Group(composition.entries))
        await app.main.body.mount(editor)
        app.main.set_focus(editor.area)
        self.typed()
        if is_resumed:
            app.discard_latest_unsaved_edit()
        if outside:
            await self._go_outside()

    def _show_beside(self, shown: TrackedEntry | Group | None) -> None:
        self._app.main.detail.held, self._state.detail_scroll = shown, 0
        self._app.main.body.set_class(shown is not None, "comparing")

    def typed(self) -> None:
        if self._open:
            composition, editor = self._open
            text, values = editor.area.text, editor.values
            if self._is_touched():
                unsaved.keep_unsaved(composition.unsaved(text, values))
            else:
                unsaved.discard_unsaved()
            self._app.previewing.pending = composition.action(text, values) if text.strip() else None
            self._app.sync()

    def _is_touched(self) -> bool:
        assert self._open
        composition, editor = self._open
        return (editor.area.text, editor.values) != (composition.original, composition.original_values)

    async def take_key(self, key: str) -> bool:
        if key == "ctrl+s":
            await self._save()
        elif key in ("escape", "ctrl+g"):
            await self._cancel()
        elif key == "ctrl+o":
            await self._go_outside()
        elif key in ("pagedown", "pageup") and self._app.main.detail.held:
            await self._app.run_command("read_on" if key == "pagedown" else "read_back")
        else:
            return self._saving
        return True

    async def _cancel(self) -> None:
        assert self._open
        composition, editor = self._open
        if self._is_touched():
            self._state.left += (LeftText(None, composition.unsaved(editor.area.text, editor.values)),)
            self._app.say(self._state.keys.fill("Not saved. {resume} reopens your text."))
        await self._close()

    async def _close(self) -> None:
        assert self._open
        (_, editor), self._open = self._open, None
        app, state = self._app, self._state
        unsaved.discard_unsaved()
        app.main.set_focus(None)
        with app.batch_update():
            self._show_beside(None)
            app.main.body.remove_class("editing")
            state.mode, state.difference, state.objection, app.previewing.pending = "list", None, "", None
            state.edited_store = None
            await app.main.take_out(editor)

    async def _save(self) -> None:
        assert self._open
        composition, editor = self._open
        if composition.verb in ("edit", "supersede") and not self._is_touched():
            await self._close()
            return self._app.say("Nothing changed, so nothing was written")
        self._saving = True
        try:
            outcome: Outcome = await self._app.acting.run(composition.action(editor.area.text, editor.values))
        except MovedOn as moved:
            return self._rebase(composition, moved)
        finally:
            self._saving = False
        await self._close()
        if composition.verb == "supersede":
            self._state.list_rows(*map(key_of, outcome.entries))
        self._app.acting.announce(outcome)
        return None

    def _rebase(self, composition: Composition, moved: MovedOn) -> None:
        """Nothing was written. The person now sees both texts, and a second save is made knowingly."""
        queues = self._state.queues
        entries = []
        theirs = None
        for tracked in composition.entries:
            if tracked.entry.fingerprint != moved.seen.fingerprint:
                entries.append(tracked)
            elif moved.current and (now := queues.open_stores[tracked.store].tracked_of(moved.current)):
                entries.append(now)
                theirs = now._replace(before=tracked.entry)
        composition.entries = entries
        if not entries or (composition.verb == "merge" and len(entries) < 2):
            composition.verb = "edit" if entries else "add"
        self._overtaken(theirs)

    def _overtaken(self, theirs: TrackedEntry | None) -> None:
        if theirs:
            self._show_beside(theirs)
            self._app.say(
                "Not saved: someone changed this entry meanwhile, as shown. ctrl+s saves yours over it.",
                "bad",
            )
        else:
            self._app.say(
                "Not saved: the entry was removed meanwhile. ctrl+s saves your text all the same.", "bad"
            )

    async def _go_outside(self) -> None:
        assert self._open
        composition, editor = self._open
        path = unsaved.file_for_editor(composition.unsaved(editor.area.text, editor.values))
        try:
            problem = self._app.run_outside(partial(run_editor, path))
        finally:  # Also if the terminal is gone by now.
            text = unsaved.read_from_editor(path) if path.is_file() else editor.area.text
            editor.area.load_text(tokenised(text.replace("\r\n", "\n")))
            editor.area.move_cursor(editor.area.document.end)
            unsaved.discard_unsaved()
            self.typed()
        if problem and not self._is_touched():
            await self._close()
        if problem:
            raise MemtuiError(problem)
        await self._save()


def tokenised(text: str) -> str:
    """Text that may already hold tokens, with any unseen character in it made one too."""
    return "‹".join(map(without_unseen, text.split("‹")))
