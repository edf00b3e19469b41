"""`memtui recall`, `boot` and `watch`."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from memtui.cli.acting import announce
from memtui.cli.output import emit, reference, say, scan, store_errors, tell
from memtui.core import Desk
from memtui.detectors.mask import masked
from memtui.errors import MemtuiError
from memtui.ledger.states import Item
from memtui.recall.answers import Answer, Ask, Row
from memtui.text.safe import one_line


def recall(desk: Desk, arguments: Namespace) -> int:
    boot = arguments.command == "boot"
    if arguments.reviewed_only and arguments.rules == "owner":
        raise MemtuiError("--reviewed-only needs --rules memtui: an owner knows nothing of reviews")
    ask = Ask(
        arguments.query.strip(),
        arguments.rules or ("memtui" if arguments.reviewed_only else "owner"),
        boot,
        arguments.k,
        arguments.budget,
        arguments.min_score,
        None if boot else arguments.type,
        not arguments.no_decay,
        arguments.as_of,
        arguments.reviewed_only,
    )
    answer = _answer(desk, ask)
    if ask.type and all(item.entry.type != ask.type for item in desk.board().living):
        answer.remarks.append(f"no entry has the type {ask.type}")
    if arguments.json:
        emit(_document(desk, answer, arguments.reveal))
    elif boot:
        say(answer.shown_text(arguments.reveal))
    else:
        for row in answer.hits:
            score = "    " if row.score is None else f"{row.score:.2f}"
            text = one_line(row.shown_text(arguments.reveal))
            say(f"{score} {row.tokens:>4}  {one_line(row.item.id)}  {text}")
        for row in answer.left_out:
            say(f"left out   {one_line(row.item.id)}  ({row.why})")
    if not arguments.json:
        limit = "" if answer.budget is None else f" of {answer.budget:,}"
        about = "" if desk.meaning.exact_tokens else "~"
        whose = "memtui's" if answer.rules == "memtui" else "the owner's"
        tell(f"{about}{answer.tokens:,}{limit} tokens, by {whose} rules")
    for remark in (*answer.remarks, *(f"approximate: {reason}" for reason in answer.inexact)):
        tell(one_line(masked(remark)))
    return store_errors(desk)


boot = recall


def _answer(desk: Desk, ask: Ask) -> Answer:
    if desk.preview.rules_for(ask, desk.board()).rules == "memtui":
        scan(desk)
    else:
        desk.wait_for_tools(model=False)  # An owner that needs the model asks for it.
    return desk.preview.answer(ask)


def _document(desk: Desk, answer: Answer, reveal: bool) -> dict[str, Any]:
    def hit(row: Row) -> dict[str, Any]:
        return {
            **reference(desk, row.item),
            "text": row.shown_text(reveal),
            "score": None if row.score is None else round(row.score, 4),
            "tokens": row.tokens,
            "decay": round(row.decay, 4),
            "reviewed": not row.unreviewed,
        }

    return {
        "rules": answer.rules,
        "exact": not answer.inexact,
        "budget": answer.budget,
        "tokens": answer.tokens,
        "hits": [hit(row) for row in answer.hits],
        "left_out": [{**reference(desk, row.item), "why": row.why} for row in answer.left_out],
        "stores": [
            {
                "path": str(desk.shelf(store).store.path),
                "exact": not inexact,
                "budget": budget,
                "tokens": tokens,
            }
            for store, budget, tokens, inexact in answer.stores
        ],
        "withheld": answer.withheld,
        "remarks": [masked(remark) for remark in answer.remarks],
        "context": answer.shown_text(reveal),
        "tokenizer": desk.meaning.tokens.name,
        "inexact": answer.inexact,
    }


def watch(desk: Desk, arguments: Namespace) -> int:
    if arguments.query is None:
        if arguments.forget:
            raise MemtuiError("name the query to forget")
        return _list_saved(desk, arguments)
    if arguments.forget:
        return announce(desk, arguments, desk.act.forget_query(arguments.query))
    scan(desk)
    ask = Ask(arguments.query, arguments.rules or "owner", budget=arguments.budget)
    answers = [desk.find(name) for name in arguments.ids] or _best_match(desk.preview.answer(ask))
    outcome = desk.act.save_query(ask.query, ask.rules, ask.budget, answers)
    outcome.remarks += [
        f"{alert.item.id} does not answer it now: {alert.why}"
        for alert in desk.preview.alerts(desk.board())
        if alert.query == ask.query.strip()
    ]
    return announce(desk, arguments, outcome)


def _best_match(answer: Answer) -> list[Item]:
    """Not simply the first hit, which may be a pin."""
    return [row.item for row in sorted(answer.hits, key=lambda row: -(row.score or 0.0))[:1]]


def _list_saved(desk: Desk, arguments: Namespace) -> int:
    saved = desk.preview.saved_queries(desk.board())
    if arguments.json:
        emit(
            {
                "queries": [
                    {"query": ask.query, "answers": [reference(desk, item) for item in items]}
                    for ask, items in saved
                ]
            }
        )
    else:
        if saved:
            scan(desk)
        failing = {
            (alert.query, alert.item[:2]): f" (not given: {alert.why})"
            for alert in desk.preview.alerts(desk.board())
        }
        lines = []
        for ask, items in saved:
            answers = (item.id + failing.get((ask.query, item[:2]), "") for item in items)
            lines.append(one_line(f"{ask.query} → {', '.join(answers)}"))
        say("\n".join(lines) or "No saved queries. `memtui watch QUERY ID` saves one.")
    return 0
