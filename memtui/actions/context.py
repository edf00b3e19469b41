"""What an action may look at while it is planned."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

from memtui.embeddings.text_tools import TextTools
from memtui.recall.preview import Previewer
from memtui.review.queues import Queues
from memtui.scan.scanner import Scanner
from memtui.workspace.workspace import Workspace


@dataclass(frozen=True)
class ActionContext:
    workspace: Workspace
    text_tools: TextTools
    scanner: Scanner
    queues: Callable[[], Queues]
    preview: Previewer
