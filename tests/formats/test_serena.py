import json

import pytest

from memtui.errors import Refused
from memtui.formats.instruction_files import InstructionFile
from memtui.formats.serena import Serena
from memtui.model import Add, Delete, Restore, Update
from memtui.stores.places import Places
from tests.formats.examples.serena import EXAMPLES, write
from tests.support.commands import done, entry_with
from tests.support.stores import load, named, save, serve


@pytest.fixture
def store(home, project):
    EXAMPLES["project"](home, project)
    (store,) = Serena.discover(Places.around(project))
    return store


def configure(store, text):
    (store.path.parent / "project.yml").write_text(text)


def test_the_agent_is_given_names_and_only_embedded_texts(store, home):
    (store.path / "UPPER.MD").write_text("Not a memory.")
    (home / ".serena").mkdir()
    (home / ".serena/serena_config.yml").write_text("ignored_memory_patterns:\n- with_.*\n")
    configure(
        store,
        'read_only_memory_patterns: ["conventions"]\nignored_memory_patterns: ["tech.*", "cor"]\n'
        "initial_prompt: '{{ embed_memory(\"hives/feeding\") }}'\n",
    )
    served = serve(store)
    assert served.text == (
        '{"memories": ["core", "hives/feeding", "suggested_commands"], '
        '"read_only_memories": ["conventions"]}\n'
        '<memory name="hives/feeding">\nSyrup is two parts sugar in autumn.\n</memory>'
    )
    assert [left.entry.id for left in served.left_out] == ["tech stack v1.2", "with_front_matter"]


def test_global_names_have_their_prefix(home):
    (store,) = Serena.recognise(write(home / ".serena/memories/global", {"style": "Be brief."}).parents[1])
    assert serve(store).text == "memories=['global/style']"


def test_a_moved_folder_is_found(home, project):
    (home / ".serena").mkdir()
    (home / ".serena/serena_config.yml").write_text(
        f"project_serena_folder_location: {home}/m/$projectFolderName"
    )
    folder = write(home / "m/project/memories", {"core": "A fact."})
    assert [(s.path, s.project) for s in Serena.discover(Places.around(project))] == [(folder, project)]


@pytest.mark.parametrize("text", ["ignored_memory_patterns: ['(']", "ignored_memory_patterns: [\n"])
def test_unusable_settings_are_named_and_hide_nothing(store, text):
    configure(store, text)
    assert len(load(store).warnings) == 1 and not serve(store).left_out


def test_a_rename_or_merge_takes_links_along_and_a_deletion_leaves_them_marked(store):
    before = load(store)
    after = save(store, before, Update(named(before, "Syrup"), title="food"))
    assert "`mem:food`" in after.by_key["core"].text and not (store.path / "hives/feeding.md").exists()
    after = save(store, after, Delete(after.by_key["food"], after.by_key["conventions"]))
    assert "`mem:conventions`" in after.by_key["core"].text
    core = save(store, after, Delete(after.by_key["conventions"])).by_key["core"]
    assert [(a.kind, core.text[a.start : a.end]) for a in core.advice] == [("dangling", "mem:conventions")]


def test_undoing_a_rename_puts_the_links_back(store):
    before = load(store).image
    done("edit", "hives/feeding", "--title", "food")
    done("undo")
    assert load(store).image == before


@pytest.mark.parametrize("title", ["../out", "/etc/x", "CORE", ".git/config", "a\0b", "x" * 300, ""])
def test_a_name_that_is_taken_or_leads_out_is_refused(store, title):
    before = load(store)
    with pytest.raises(Refused):
        save(store, before, Update(named(before, "Syrup"), title=title))


def test_nothing_is_written_over_by_an_addition_or_a_restored_note(store):
    before = load(store)
    old = before.by_key["core"]
    after = save(store, before, Add("Newer.", title="Core"), Restore(old))
    assert (after.by_key["core"].text, after.by_key["core_2"].text) == (old.text, "Newer.")
    assert after.by_key["core.restored"].fingerprint == old.fingerprint


def test_a_linked_folder_is_named_and_not_read(store, home):
    (store.path / "team").symlink_to(write(home / "team", {"secret": "Private."}))
    snapshot = load(store)
    assert "team/secret" not in snapshot.by_key and "Serena follows" in snapshot.warnings[0]


def test_a_file_that_was_reviewed_alone_keeps_its_approvals(store, monkeypatch):
    path = store.path / "suggested_commands.md"
    with monkeypatch.context() as earlier_release:
        earlier_release.setattr(Serena, "recognise", classmethod(lambda cls, path: []))
        done("approve", "--all", "--store", path)
    assert done("stores", "--store", path)["stores"][0]["format"] == InstructionFile.format
    assert entry_with("make comb", "--store", path)["state"] == "reviewed"


def test_the_sample_is_listed_as_serena_lists_it(shared):
    sample = shared("samples/serena")
    (store,) = Serena.recognise(sample / "project/.serena")
    expected = json.loads((sample / "expected-names.json").read_text())
    expected["memories"].remove("global/style")
    assert json.loads(serve(store).text) == expected


def test_links_to_global_memories_are_checked_and_serenas_own_advice_is_left_alone(home, project):
    write(home / ".serena/memories/global", {"style": "Be brief."})
    stock = "Keep every memory short and link it from the core one, as in `mem:example/core`."
    notes = {
        "core": "See `mem:global/style` and `mem:global/gone`.",
        "global/x": "Lost.",
        "memory_maintenance": stock,
    }
    for folder in (project, home / "other"):
        (folder / ".git").mkdir(parents=True, exist_ok=True)
        write(folder / ".serena/memories", notes if folder == project else {"memory_maintenance": stock})
    entries = done("report", "--all-projects")["entries"]
    kinds = {entry["text"]: [note["kind"] for note in entry["notes"]] for entry in entries}
    assert [kinds[text] for text in notes.values()] == [["dangling"], ["withheld"], ["stock"]]
