"""One name for one thing."""

import ast
from collections import Counter

from tests.support.environment import REPOSITORY


def test_no_two_public_classes_share_a_name():
    nodes = (
        node for path in (REPOSITORY / "memtui").rglob("*.py") for node in ast.parse(path.read_bytes()).body
    )
    names = Counter(node.name for node in nodes if isinstance(node, ast.ClassDef) and node.name[0] != "_")
    assert len(names) > 100 and [name for name, count in names.items() if count > 1] == []
