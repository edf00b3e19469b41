"""`memtui watch`."""

from __future__ import annotations

from argparse import Namespace

from memtui.actions.watch import ForgetQuery, SaveQuery
from memtui.cli.outcome import announce
from memtui.cli.output import emit, reference, say, scan
from memtui.core import Core
from memtui.errors import MemtuiError
from memtui.ledger.states import TrackedEntry
from memtui.recall.answers import Answer, Question
from memtui.text.safe import one_line


def watch(core: Core, arguments: Namespace) -> int:
    if arguments.query is None:
        if arguments.forget:
            raise MemtuiError("name the query to forget")
        return _list_saved(core, arguments)
    if arguments.forget:
        return announce(core, arguments, core.run(ForgetQuery(arguments.query)))
    scan(core)
    question = Question(arguments.query, arguments.rules or "owner", budget=arguments.budget)
    answers = [core.workspace.find(name) for name in arguments.ids] or _best_match(
        core.preview.answer(question)
    )
    outcome = core.run(SaveQuery(question.query, question.rules, question.budget, answers))
    outcome.remarks += [
        f"{alert.tracked.id} does not answer it now: {alert.why}"
        for alert in core.preview.alerts(core.queues())
        if alert.query == question.query.strip()
    ]
    return announce(core, arguments, outcome)


def _best_match(answer: Answer) -> list[TrackedEntry]:
    """Not simply the first hit, which may be a pin."""
    return [row.tracked for row in sorted(answer.hits, key=lambda row: -(row.score or 0.0))[:1]]


def _list_saved(core: Core, arguments: Namespace) -> int:
    saved = core.preview.saved_queries(core.queues())
    if arguments.json:
        emit(
            {
                "queries": [
                    {"query": question.query, "answers": [reference(core, tracked) for tracked in entries]}
                    for question, entries in saved
                ]
            }
        )
    else:
        if saved:
            scan(core)
        failing = {
            (alert.query, alert.tracked.ref): f" (not given: {alert.why})"
            for alert in core.preview.alerts(core.queues())
        }
        lines = []
        for question, entries in saved:
            answers = (tracked.id + failing.get((question.query, tracked.ref), "") for tracked in entries)
            lines.append(one_line(f"{question.query} → {', '.join(answers)}"))
        say("\n".join(lines) or "No saved queries. `memtui watch QUERY ID` saves one.")
    return 0
