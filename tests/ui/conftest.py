import pytest

from tests.support.agent_memory_owner import Owner
from tests.support.commands import done
from tests.support.patience import no_waiting  # noqa: F401
from tests.support.pottery import write_notes


@pytest.fixture
def store(project):
    """The pottery's seven notes, none of them reviewed."""
    return write_notes(project)


@pytest.fixture
def reviewed(store):
    done("approve", "--all", "--store", store)
    return store


@pytest.fixture
def agent(store):
    return Owner(store, name="night agent")
