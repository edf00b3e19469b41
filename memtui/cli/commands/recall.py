"""`memtui recall` and `memtui boot`."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from memtui.cli.output import emit, reference, say, scan, store_errors, tell
from memtui.core import Core
from memtui.detectors.mask import masked
from memtui.errors import MemtuiError
from memtui.recall.answers import Answer, AnswerRow, Question
from memtui.text.safe import one_line


def recall(core: Core, arguments: Namespace) -> int:
    boot = arguments.command == "boot"
    if arguments.reviewed_only and arguments.rules == "owner":
        raise MemtuiError("--reviewed-only needs --rules memtui: an owner knows nothing of reviews")
    question = Question(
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
    answer = _answer(core, question)
    if question.type and all(tracked.entry.type != question.type for tracked in core.queues().living):
        answer.remarks.append(f"no entry has the type {question.type}")
    if arguments.json:
        emit(_document(core, answer, arguments.reveal))
    elif boot:
        say(answer.shown_text(arguments.reveal))
    else:
        for row in answer.hits:
            score = "    " if row.score is None else f"{row.score:.2f}"
            text = one_line(row.shown_text(arguments.reveal))
            say(f"{score} {row.tokens:>4}  {one_line(row.tracked.id)}  {text}")
        for row in answer.left_out:
            say(f"left out   {one_line(row.tracked.id)}  ({row.why})")
    if not arguments.json:
        limit = "" if answer.budget is None else f" of {answer.budget:,}"
        about = "" if core.text_tools.exact_tokens else "~"
        whose = "memtui's" if answer.rules == "memtui" else "the owner's"
        tell(f"{about}{answer.tokens:,}{limit} tokens, by {whose} rules")
    for remark in (*answer.remarks, *(f"approximate: {reason}" for reason in answer.inexact)):
        tell(one_line(masked(remark)))
    return store_errors(core)


def _answer(core: Core, question: Question) -> Answer:
    if core.preview.rules_for(question, core.queues()).rules == "memtui":
        scan(core)
    else:
        core.wait_for_tools(model=False)  # An owner that needs the model asks for it.
    return core.preview.answer(question)


def _document(core: Core, answer: Answer, reveal: bool) -> dict[str, Any]:
    def hit(row: AnswerRow) -> dict[str, Any]:
        return {
            **reference(core, row.tracked),
            "text": row.shown_text(reveal),
            "score": None if row.score is None else round(row.score, 4),
            "tokens": row.tokens,
            "decay": round(row.decay, 4),
            "reviewed": not row.unreviewed,
            "excerpt": bool(row.excerpt),
        }

    return {
        "rules": answer.rules,
        "exact": not answer.inexact,
        "budget": answer.budget,
        "tokens": answer.tokens,
        "hits": [hit(row) for row in answer.hits],
        "left_out": [{**reference(core, row.tracked), "why": row.why} for row in answer.left_out],
        "stores": [
            {
                "path": str(core.workspace.open_store(store).store.path),
                "exact": not inexact,
                "budget": budget,
                "tokens": tokens,
            }
            for store, budget, tokens, inexact in answer.stores
        ],
        "withheld": answer.withheld,
        "remarks": [masked(remark) for remark in answer.remarks],
        "context": answer.shown_text(reveal),
        "tokenizer": core.text_tools.tokens.name,
        "inexact": answer.inexact,
    }
