"""Builds the parts below the front ends, and hands them to the app, a command or the MCP server."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack, suppress
from functools import cached_property
from types import TracebackType
from typing import TYPE_CHECKING, Self

from memtui.detectors.mask import masking_known
from memtui.embeddings.text_tools import TextTools
from memtui.ledger.ledger import Ledger, LedgerReplaced
from memtui.ledger.persons_ledger import offer_to_agents
from memtui.paths import data_folder
from memtui.review.queues import CurrentQueues, Queues
from memtui.scan.scanner import Scanner
from memtui.settings import load_settings
from memtui.workspace.scope import Scope
from memtui.workspace.workspace import Workspace

if TYPE_CHECKING:
    from memtui.actions.action import Action, Outcome
    from memtui.actions.run import Runner
    from memtui.recall.preview import Previewer
    from memtui.review.upkeep import UpkeepList


class Core:
    """Actions and refreshes run one at a time. Scans and previews may run beside them."""

    def __init__(self, scope: Scope, gradual: bool = False, unread: bool = False) -> None:
        """With `gradual`, open only what a first frame needs; `workspace.open_more` opens the rest.

        With `unread`, the stores are found, and none is read before `workspace.open_all`.
        """
        self.settings = load_settings()
        self.workspace = Workspace(
            scope, self.settings, Ledger(data_folder(), in_memory=scope.base is not None)
        )
        self._offer_ledger()
        self.text_tools = TextTools(scope.offline)
        self.scanner = Scanner(self.workspace, self.text_tools)
        self.queues = CurrentQueues(self.workspace, self.scanner.results)
        with suppress(LedgerReplaced):
            if self.workspace.journal.unfinished():
                self.workspace.notices += self.runner.recover()
        if gradual:
            self.workspace.open_first(self.scanner.older.snapshot_without)
        elif not unread:
            self.workspace.open_all()
        self._masking = ExitStack()
        self._masking.enter_context(
            masking_known(lambda: self.scanner.flags.known_secrets(self.workspace.open_stores))
        )

    def __enter__(self) -> Self:
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self.close()

    def close(self) -> None:
        """Waits for an action that is under way."""
        self.text_tools.vectors.close()
        self.scanner.origins.close()
        with self.workspace.mutex, self._masking:
            self.workspace.ledger.close()

    # These are imported on first use, which keeps them out of the time to the first frame.
    @cached_property
    def preview(self) -> Previewer:
        from memtui.recall.preview import Previewer

        return Previewer(self.workspace, self.text_tools, self.queues)

    @cached_property
    def upkeep(self) -> UpkeepList:
        from memtui.review.upkeep import UpkeepList

        return UpkeepList(self.text_tools)

    @cached_property
    def runner(self) -> Runner:
        from memtui.actions.context import ActionContext
        from memtui.actions.run import Runner

        return Runner(ActionContext(self.workspace, self.text_tools, self.scanner, self.queues, self.preview))

    def run(self, action: Action) -> Outcome:
        outcome = self.runner.run(action)
        self._offer_ledger()
        return outcome

    def _offer_ledger(self) -> None:
        if not self.workspace.scope.for_agent:
            self.workspace.notices += offer_to_agents(self.workspace.ledger)

    def wait_for_tools(self, progress: Callable[[str], None] | None = None, model: bool = True) -> None:
        """Load the tokenizer and the model. A command waits for them, where the app goes on without."""
        self.text_tools.patient = True
        self.text_tools.tokens.load()
        if model:
            self.text_tools.vectors.load(progress)

    def scan(self, now: float | None = None) -> Queues:
        for _ in self.scanner.steps(now):
            pass
        return self.queues(now)
