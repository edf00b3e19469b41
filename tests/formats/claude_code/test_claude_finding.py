import json
import shutil

import pytest

from memtui.errors import Unreadable
from memtui.formats.claude_code import ClaudeCode
from memtui.formats.claude_code.slugs import slug_of
from memtui.stores.places import Places
from tests.formats.examples.claude_code import TOPICS, folder_of, subagent, topics, write
from tests.support.stores import load, serve

NOTE = {"MEMORY.md": "- A fact.\n"}


def found(project, all_projects=False):
    return {store.path: store for store in ClaudeCode.discover(Places.around(project, all_projects))}


def meant(path):
    return [store.path for store in ClaudeCode.recognise(path)]


def test_slugs_are_made_as_claude_code_makes_them():
    assert slug_of("/srv/my_app/.é🥐") == "-srv-my-app-----"
    assert slug_of("/" + "a" * 200) == "-" + "a" * 199 + "-b6ymvl"


def test_the_project_and_its_subagents_are_found_from_a_subfolder(home, project):
    mine = write(home / ".claude" / "agent-memory" / "tester", NOTE)
    expected = {topics(home, project): ("project", None), subagent(home, project): ("project", project)}
    write(folder_of(home, home / "other"), NOTE)
    stores = found(write(project / "src", {"a.py": ""}))
    assert {path: (s.scope, s.boundary) for path, s in stores.items()} == expected | {mine: ("user", None)}
    assert len({store.label for store in stores.values()}) == 3


def test_the_config_folder_and_the_slug_can_be_set(home, project, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "config"))
    monkeypatch.setenv("CLAUDE_CODE_PROJECT_DIR_NAME", "work")
    folder = write(home / "config" / "projects" / "work" / "memory", NOTE)
    assert list(found(project)) == [folder]


def test_the_users_setting_may_name_any_folder_and_a_projects_only_its_own(home, project):
    elsewhere = write(home / "notes", NOTE)
    setting = {"settings.json": json.dumps({"autoMemoryDirectory": "~/notes"})}
    write(project / ".claude", setting)
    assert not found(project)
    write(home / ".claude", setting)
    assert list(found(project)) == [elsewhere]


def test_the_preview_says_when_memory_is_switched_off(home, project):
    store = ClaudeCode(topics(home, project), project=project)
    assert serve(store).inexact is None
    write(home / ".claude", {"settings.json": '{"autoMemoryEnabled": false}'})
    assert "autoMemoryEnabled" in serve(store).inexact


def test_no_link_in_a_project_is_followed_out_of_it(home, project):
    folder, private = subagent(home, project), write(home / "private", {"diary.md": "Dear diary."})
    (folder / "diary.md").symlink_to(private / "diary.md")
    (folder.parent / "spy").symlink_to(private)
    stores = found(project)
    assert "diary.md" not in load(stores[folder]).by_key
    with pytest.raises(Unreadable, match="out of the project"):
        load(stores[folder.parent / "spy"])


def test_all_projects_are_traced_to_their_folders_or_shown_as_gone(home, project):
    living = write(home / "code" / "my_app.v2" / "web-ui", {"a.py": ""})
    gone, listed = home / "code" / "old-shop", home / "archive" / "first_try"
    write(home, {".claude.json": json.dumps({"projects": {str(listed): {}}})})
    expected = {write(folder_of(home, each), NOTE): each for each in (living, gone, listed)}
    expected[write(home / ".claude" / "projects" / "by-hand" / "memory", NOTE)] = None
    assert {path: store.project for path, store in found(project, True).items()} == expected


def test_every_way_of_naming_a_folder_opens_it(home, project):
    folder = topics(home, project)
    copy = shutil.copytree(folder, home / "backup")
    for root in (folder, copy):
        for name in ("", "MEMORY.md", "ovens.md", "reference/payroll.md"):
            assert meant(root / name) == [root]
    tester = write(home / ".claude" / "agent-memory" / "tester", NOTE)
    assert meant(folder.parent) == meant(home / ".claude" / "projects") == [folder]
    assert meant(home / ".claude") == [folder, tester]


@pytest.mark.parametrize(
    "files",
    [
        {"MEMORY.md": "- See [design](design.md).\n", "design.md": "Design.", "main.py": ""},
        {"MEMORY.md": "- A fact.\n", "shopping.md": "Eggs."},
        {"MEMORY.md": "- A fact.\n", ".git/HEAD": ""},
        {"MEMORY.md": "- A fact.\n", "memory/2026-01-01.md": "Today."},
        {"MEMORY.md": "One.\n§\nTwo.\n"},
        {"note.md": TOPICS["user_wording.md"], "essay.md": "An essay."},
        {"post.md": "---\nname: Post\ndescription: A post\ntype: article\n---\nHello."},
    ],
)
def test_other_folders_with_markdown_are_left_alone(home, files):
    for folder in (home / "projects" / "shop" / "memory", home / "agent-memory" / "docs"):
        write(folder, files)
        assert not [path for name in ("", "..", *files) for path in meant((folder / name).resolve())]


def test_the_shared_sample_opens_as_three_stores(shared):
    old, tidepool, reviewer = map(load, ClaudeCode.recognise(shared("samples/claude-code")))
    assert [len(snapshot.entries) for snapshot in (old, tidepool, reviewer)] == [4, 10, 1]
    assert [note.kind for e in tidepool.entries for note in e.advice] == ["withheld", "dangling", "orphan"]
