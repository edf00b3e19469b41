import pytest

from tests.support.commands import done
from tests.support.notes import ferry_notes
from tests.support.patience import no_waiting  # noqa: F401


@pytest.fixture
def notes(home, project):
    """Three notes and their index, all approved."""
    written = ferry_notes(home, project)
    done("approve", "--all")
    return written
