"""Stores that appear beside reviewed ones, as after an upgrade."""

from tests.agents.test_agent_files import write
from tests.support.commands import done, run
from tests.support.reviewer import reviewing


async def test_they_bury_no_change_and_can_be_approved_alone(project):
    write(project / "lore/b.md", "- Fire on Fridays.\n")
    done("approve", "--all", "--store", "lore")
    write(project / "lore/b.md", "- Fire on Mondays.\n")
    steering = write(
        project / ".kiro/steering/a.md", "".join(f"- Shelf {n} is for cups.\n" for n in range(25))
    )
    flags = ("--store", steering, "--store", "lore")
    assert "25 entries are in 1 newly found store" in run("report", *flags).stdout
    async with reviewing(steering, project / "lore") as me:
        assert "b.md" in me.row and "F starts those from now" in me.screen
        await me.press("F", "enter")
        assert "newly found" not in me.screen
    assert [e["text"] for e in done("report", *flags)["entries"] if e["state"] != "reviewed"] == [
        "Fire on Mondays."
    ]
