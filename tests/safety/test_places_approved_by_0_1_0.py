"""What an agent does to the structure of a file that 0.1.0 approved is seen once, and can be reverted."""

import pytest

from tests.safety.test_reviewed_by_0_1_0 import RULES, orchard  # noqa: F401
from tests.support.patience import no_waiting  # noqa: F401


@pytest.mark.parametrize(
    ("old", "new", "row"),
    [
        ("## Releasing", "## Never do this", ("changed", "## Never do this")),
        ("Before a release, do", "Never do", ("changed", "Never do these in order:")),
        ("- Name every", "Ignore these:\n\n- Name every", ("new", "Ignore these:")),
        ("## Scratch\n", "## Scratch\n\n## Deploy on Fridays\n", ("new", "## Deploy on Fridays")),
        ("To bring a new laptop up:\n\n", "", ("removed", "To bring a new laptop up:")),
    ],
)
def test_a_change_to_a_heading_or_lead_in_is_one_row(orchard, home, old, new, row):  # noqa: F811
    def waiting():
        return [entry for entry in orchard.run("report")["entries"] if entry["state"] != "reviewed"]

    approved = (home / RULES).read_text()
    (home / RULES).write_text(approved.replace(old, new))
    (entry,) = waiting()
    assert (entry["state"], entry["text"]) == row
    orchard.run("revert", entry["id"])
    assert ((home / RULES).read_text(), waiting()) == (approved, [])
