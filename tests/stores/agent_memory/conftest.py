import pytest

from memtui.stores.agent_memory import AgentMemory
from tests.stores.examples.agent_memory import MEMORIES, write_store


@pytest.fixture
def make(project):
    """Writes the project's store. `change` may alter its JSON first."""

    def make(version=2, change=None, memories=MEMORIES):
        return AgentMemory(write_store(project / ".agent_memory/store.json", version, memories, change))

    return make
