"""`memtui recall` and `memtui boot`."""

from __future__ import annotations

from argparse import Namespace
from typing import Any

from memtui.agents.readers import OTHER_READERS, name_of
from memtui.agents.registry import store_classes
from memtui.agents.start.agents import AGENTS
from memtui.cli.output import emit, reference, say, scan, store_errors, tell
from memtui.core import Core
from memtui.detectors.mask import masked
from memtui.errors import MemtuiError
from memtui.formats.instruction_files import InstructionFile
from memtui.recall.answers import Answer, AnswerRow, GivenFile, Question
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
        agent=arguments.for_agent if boot else None,
    )
    _check_agent(question)
    answer = _answer(core, question)
    if boot and question.rules == "owner":
        _say_who_gets_it(core, question, answer)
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
        whose = f"{name_of(question.agent)}'s" if question.agent else whose
        for file in answer.files:
            tell(
                one_line(masked(f"{file.tokens:>7,}  {file.path}" + f"  (cut: {file.cut})" * bool(file.cut)))
            )
        for path, why in answer.passed_over.items():
            tell(one_line(masked(f"{'-':>7}  {path}  ({why})")))
        tell(f"{about}{answer.tokens:,}{limit} tokens, by {whose} rules")
    for remark in (*answer.remarks, *(f"approximate: {reason}" for reason in answer.inexact)):
        tell(one_line(masked(remark)))
    status = store_errors(core)
    # A start is whole without the stores that do not open, unless they were named.
    return 0 if question.agent in AGENTS and not arguments.store else status


def _check_agent(question: Question) -> None:
    if question.agent is None:
        return
    formats = (kind.format for kind in store_classes() if kind.owner != InstructionFile.owner)
    known = list(dict.fromkeys((*AGENTS, *OTHER_READERS, *formats)))
    if question.agent not in known:
        raise MemtuiError(f"--for: no agent is called {question.agent!r}; choose from {', '.join(known)}")
    if question.rules == "memtui":
        raise MemtuiError("--for follows the agent's own rules, so it cannot go with memtui's")


def _say_who_gets_it(core: Core, question: Question, answer: Answer) -> None:
    readership = core.preview.readership()
    if not question.agent:
        given = (core.workspace.open_store(each.store) for each in answer.stores if each.tokens)
        readers = [set(readership.read_by(each)) for each in given]
        if len(readers) > 1 and not set.intersection(*readers):
            answer.inexact.append("no one agent gets all of this; `--for AGENT` shows what each gets")
    elif not answer.text:
        answer.remarks.append(f"{name_of(question.agent)} is given no memory here")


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

    def hits_of(file: GivenFile) -> list[dict[str, Any]]:
        """A file that is no open store, such as a skill, is one hit with no id."""
        text = file.text if reveal else masked(file.text)
        whole = {"store": str(file.path), "id": None, "text": text, "score": None, "tokens": file.tokens}
        return [*map(hit, file.rows)] or [{**whole, "decay": 1.0, "reviewed": False, "excerpt": False}]

    return {
        "rules": answer.rules,
        "exact": not answer.inexact,
        "budget": answer.budget,
        "tokens": answer.tokens,
        "hits": [each for file in answer.files for each in hits_of(file)] or [*map(hit, answer.hits)],
        "files": [
            {"path": str(file.path), "kind": file.kind, "tokens": file.tokens, "cut": file.cut or None}
            for file in answer.files
        ],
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
