import pytest

from tests.support.agent_memory_owner import Owner
from tests.support.commands import done
from tests.support.patience import no_waiting  # noqa: F401
from tests.support.pottery import write_notes
from tests.ui.kiln_notes import AFTER, BEFORE, approve_everything, write_memory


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


@pytest.fixture
def night(home, project):
    """The folder of kiln notes, approved in the evening and changed overnight."""
    write_memory(home, project, BEFORE)
    approve_everything()
    return write_memory(home, project, AFTER)
