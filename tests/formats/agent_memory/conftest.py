import pytest

from memtui.formats.agent_memory import AgentMemory
from tests.formats.examples.agent_memory import MEMORIES, write_store


@pytest.fixture
def make(project):
    """Writes the project's store. `change` may alter its JSON first."""

    def make(version=2, change=None, memories=MEMORIES):
        return AgentMemory(write_store(project / ".agent_memory/store.json", version, memories, change))

    return make
