"""The line above the keys: the last message, or else the budget and the progress of the scan."""

from __future__ import annotations

from memtui.review.store_facts import NEARLY_FULL, cost_change
from memtui.text.safe import one_line
from memtui.ui.hints import with_keys
from memtui.ui.lines import Line, bar, excerpt, joined, spread, width_of, wrap
from memtui.ui.widgets.canvas import GrowingBar
from memtui.ui.widgets.recall_pane import effect_of_saving

_ROOM_AT_RIGHT = 12


class StatusBar(GrowingBar):
    least, most = 1, 6
    shows_budget = False
    """The recall pane is hidden, so this line stands in for it."""

    def inputs(self) -> tuple[object, ...]:
        state = self.state
        preview = (state.answer, state.difference, state.objection) if self.shows_budget else None
        return state.message, self._scan(), preview, state.mode

    def draw(self, width: int, height: int) -> list[Line]:
        state, colours = self.state, self.state.colours
        if not state.message:
            scan = self._scan()
            at_right = max(len(scan.partition(":")[0]) + 2, _ROOM_AT_RIGHT)
            budget = self._budget(width, width - at_right) if self.shows_budget else []
            if width_of(budget) + len(scan) + 2 > width:
                scan = scan.partition(":")[0]
            right: Line = [(f" {scan} ", colours.muted)]
            if budget and not scan and state.mode == "list":
                right = with_keys(state, " {recall} recall ", colours.muted)
            return [spread(budget, right, width)]
        mark, style = {"good": ("✓", colours.good), "plain": ("·", None), "bad": ("✗", colours.bad)}[
            state.message.tone
        ]
        parts: list[Line] = [[(f"{mark} {excerpt(state.message.text, length=600)}", style)]]
        parts += [[(excerpt(remark, length=600), colours.warn)] for remark in state.message.remarks]
        return wrap([(" ", None), *joined(parts, (" · ", colours.muted))], width - 1, 3)

    def _budget(self, width: int, room: int) -> Line:
        """Return what the agent starts with, in tokens and against its tightest limit."""
        state, colours, answer = self.state, self.state.colours, self.state.answer
        if state.objection:
            return [(f" ✗ {excerpt(state.objection)}", colours.bad)]
        if state.difference:
            return [(effect_of_saving(state.difference), colours.accent)]
        open_store = (
            state.queues.open_stores.get(answer.stores[0].store) if answer and answer.stores else None
        )
        if not (answer and open_store):
            return []
        store = open_store.store  # An agent starts with several stores, and this is the share of one.
        owned = store.owner if "memory" in store.owner.lower() else f"{store.owner}'s memory"
        name = store.path.name if store.follows_branches else owned
        text_tools = state.core.text_tools
        change = cost_change(answer.tokens, open_store.costs_at_last_review.get(text_tools.tokens.name))
        line: Line = [
            (f" {one_line(name)} adds ", colours.muted),
            (f"{'' if text_tools.exact_tokens else '~'}{answer.tokens:,} tok", None),
            (" a run", colours.muted),
            (f" ({change})" * bool(change), colours.muted),
        ]
        limits = [(gauge.used, gauge.limit, gauge.unit) for gauge in open_store.snapshot.gauges]
        limits += [(answer.tokens, answer.budget, "tok")] if answer.budget else []
        if limits:
            used, limit, unit = max(limits, key=lambda each: each[0] / max(each[1], 1))
            style = colours.warn if used >= NEARLY_FULL * limit else colours.good
            meter = bar(used / max(limit, 1), 12 if width >= 100 else 5, style, colours.frame)
            fill = f"{used:,} of {limit:,} {one_line(unit)}"
            ways: list[Line] = [
                [*line, (" ", None), *meter, (words, colours.muted)]
                for words in (f" {fill}", f" {used / max(limit, 1):.0%} full", "")
            ]
            return next((way for way in ways if width_of(way) <= room), line)
        return line

    def _scan(self) -> str:
        if self.state.progress:
            return f"{one_line(self.state.progress)}…"
        vectors = self.state.core.text_tools.vectors
        return "" if vectors.ready else "no model: keywords only, and the scan is partial"
