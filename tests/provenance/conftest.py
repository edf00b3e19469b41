import pytest

from tests.support.commands import done
from tests.support.notes import ferry_notes


@pytest.fixture
def notes(home, project):
    """Three approved notes that no run wrote."""
    notes = ferry_notes(home, project)
    done("approve", "--all")
    return notes
