"""The two promises: every release opens what an earlier one wrote, and keeps its public names."""

import json

import pytest

import memtui
from memtui.actions.undo import Undo
from tests.safety.actions import FIRST, SECOND
from tests.safety.archives import RELEASES, unpack
from tests.safety.release import public_surface, settings_as_read, view
from tests.safety.world import core_on, states, with_text
from tests.support.patience import no_waiting  # noqa: F401

VERSIONS = sorted(path.stem for path in RELEASES.glob("*.txt"))


def test_this_release_is_on_record():
    assert memtui.__version__ in VERSIONS, "run `python -m tests.safety.release`"


@pytest.mark.parametrize("version", VERSIONS)
def test_its_ledger_and_settings_open_whole(version, home):
    unpack(RELEASES / f"{version}.tar.gz", home)
    shown = json.loads((home / "shown.json").read_text())
    assert shown["settings"].items() <= settings_as_read(home).items()
    assert len(shown["stores"]) > 10
    for name, expected in shown["stores"].items():
        with core_on(home / name) as core:
            # 0.1.0 did not read OpenClaw's SOUL.md, so nobody has approved it.
            unread = [
                [tracked.id, tracked.entry.text, "new", False]
                for tracked in core.workspace.open_stores[0].entries
                if version == "0.1.0" and tracked.entry.where.startswith("SOUL.md:")
            ]
            shown_now = view(core)
            for entry in unread:
                shown_now["entries"].remove(entry)
            assert (shown_now, core.workspace.take_notices()) == (expected, []), name
            core.run(Undo())
            core.run(Undo())
            assert with_text(core, FIRST).state == "reviewed" and with_text(core, SECOND).pinned
            assert list(states(core).values()).count("new") == 1 + len(unread)


@pytest.mark.parametrize("version", VERSIONS)
def test_its_names_commands_flags_and_fields_are_all_still_there(version, home):
    promised = set((RELEASES / f"{version}.txt").read_text().splitlines())
    assert not sorted(promised - public_surface(home))
