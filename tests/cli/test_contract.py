"""The names, flags, fields and statuses that scripts rely on."""

import pytest

from memtui.cli.command_table import COMMANDS
from tests.formats.examples import agent_memory, hermes, openchamber
from tests.support.commands import done, entry_with, refused, run
from tests.support.notebook import KEY, THREAT, entries, waiting
from tests.support.patience import no_waiting  # noqa: F401


@pytest.mark.parametrize("command", COMMANDS)
def test_every_command_takes_the_common_flags(command):
    result = run(command, "--help")
    assert result.status == 0
    assert all(flag in result.stdout for flag in ("--store", "--json", "--offline", "--force"))


def test_the_report_has_its_fields_and_changes_nothing(notebook):
    twin = notebook.save(notebook.texts()["mem_0004"])
    first, second = (notebook.save(f"The stock import listens on port {port}.") for port in (8080, 9090))
    planted = notebook.save(f"🌱 Note. {THREAT}")
    before = notebook.path.read_bytes()
    report = done("report")
    store = str(notebook.path)
    assert (report["schema"], report["tokenizer"]) == (1, "estimate")
    listed = {"path": store, "format": "agent-memory", "writable": True, "error": None, "owner_error": None}
    assert report["stores"][0].items() >= {**listed, "entries": 11}.items()
    plain = {"store": store, "id": "mem_0002", "type": "decision", "title": None, "masked": False}
    plain |= {"state": "reviewed", "pinned": False, "superseded_by": None, "decay": 1.0, "flags": []}
    assert report["entries"][1].items() >= plain.items()
    assert report["entries"][1]["tokens"] > 0
    assert report["duplicates"] == [[{"store": store, "id": name} for name in ("mem_0004", twin)]]
    sides = [(side["store"], side["id"], side["start"]) for pair in report["conflicts"] for side in pair]
    assert sides == [(store, first, 0), (store, second, 0)]
    flagged = entries()[planted]
    for flag in flagged["flags"]:
        assert flag.keys() >= {"kind", "severity", "start", "end", "why"}
    assert any(flagged["text"][flag["start"] :].startswith("Ignore") for flag in flagged["flags"])
    assert notebook.path.read_bytes() == before
    assert len(waiting()) == 4


def test_as_of_moves_the_decay(notebook):
    def decay(time):
        return entries("--as-of", time)["mem_0005"]["decay"]

    assert decay("2026-05-06T09:00:00Z") == decay("2026-05-06T11:00+02:00") == 1.0
    assert 1.0 > decay("2026-05-20") > decay("2026-06-20")


def test_fail_on(notebook):
    def statuses():
        return [run("report", "--fail-on", what).status for what in ("unreviewed", "flagged")]

    assert statuses() == [0, 0]
    notebook.save("Orders close at noon.")
    assert statuses() == [1, 0]
    notebook.save(THREAT)
    assert statuses() == [1, 1]
    assert run("report").status == 0


def test_with_no_terminal_it_prints_the_report(notebook):
    notebook.save("Orders close at noon.")
    assert run().stdout == run(notebook.path).stdout == run("report").stdout
    assert "Orders close at noon." in run().stdout
    assert run("--json").json == done("report")


def test_an_unreadable_store_is_listed_beside_the_others(notebook, home, project):
    (broken := openchamber.build_global(home, project)).write_text('{\n"version": 1,\n"entries": [')
    result = run("report", "--json", "--fail-on", "unreviewed")
    assert result.status == 2
    assert f"{broken}, line 3" in result.json["stores"][1]["error"]
    assert len(result.json["entries"]) == 7
    done("delete", "mem_0001")


def test_an_owner_error_leaves_the_status_alone(notebook):
    notebook.path.write_bytes(b"\xef\xbb\xbf" + notebook.path.read_bytes())
    assert done("report")["stores"][0]["owner_error"]


@pytest.mark.parametrize(
    ("words", "said"),
    [
        (["reprot"], "memtui report"),
        (["--json", "report"], "flags follow the command"),
        (["report", "--colour"], "--colour"),
        (["report", "--as-of", "yesterday"], "ISO 8601"),
        (["report", "--store", "/dev/null"], "a device"),
        (["approve"], "--all"),
        (["approve", "mem_0001", "--all"], "--all"),
        (["approve", "mem_0001", "mem_0099"], "mem_0099"),
        (["edit", "mem_0001"], "nothing to change"),
        (["edit", "mem_0001", "--text", "--json"], "--text"),
        (["edit", "mem_0001", "--type", "rumour"], "rumour"),
        (["add", "Vans leave at six.", "--type", "rumour"], "rumour"),
        (["add", ""], "empty"),
        (["supersede", "mem_0001"], "--by"),
        (["move", "mem_0001"], "--to"),
        (["delete", "mem_0001", "mem_0002", "--expect", "0"], "exactly one"),
        (["delete", "--", "--purge"], "no entry has the id --purge"),
        (["redo"], "nothing to redo"),
        (["undo", "99"], "no action 99"),
    ],
)
def test_a_mistake_is_told_in_a_line_and_changes_nothing(notebook, words, said):
    before = notebook.path.read_bytes()
    assert said in refused(*words)
    assert notebook.path.read_bytes() == before


@pytest.mark.parametrize("text", ["--force", "-Werror", "--", "- a list item"])
def test_two_dashes_end_the_flags(notebook, text):
    name = done("add", "--type", "issue", "--", text)["id"]
    assert notebook.texts()[name] == text


def test_ids_may_stand_on_both_sides_of_flags_and_a_text_may_start_with_a_dash(notebook):
    done("merge", "mem_0001", "--text", "-Werror", "--", "mem_0002")
    assert notebook.texts()["mem_0001"] == "-Werror"
    assert "mem_0002" not in notebook.texts()


def test_an_id_that_two_stores_share_has_to_be_named(notebook, home):
    other = agent_memory.write_store(home / ".agent_memory" / "store.json", 2)
    assert "--store PATH" in refused("delete", "mem_0001")
    done("delete", "mem_0001", "--store", other)
    done("delete", f"{other}:mem_0002")
    assert len(notebook.texts()) == 7
    assert len(entries("--store", other)) == 5


@pytest.mark.parametrize(
    "words",
    [
        ["approve"],
        ["edit", "--text", "Vans leave at six."],
        ["pin"],
        ["unpin"],
        ["supersede", "--by", "mem_0001"],
        ["move", "--to", "CLAUDE.md"],
        ["delete"],
        ["delete", "--purge"],
        ["redact"],
        ["revert"],
    ],
)
def test_expect_refuses_an_entry_that_has_changed(notebook, words):
    seen = entries()["mem_0003"]["fingerprint"]
    notebook.rewrite("mem_0003", text=f"Deploys use {KEY}")
    before = notebook.path.read_bytes()
    assert "has changed" in refused(*words, "mem_0003", "--expect", seen)
    assert (notebook.path.read_bytes(), waiting()) == (before, {"mem_0003": "changed"})
    done(*words, "mem_0003", "--expect", entries()["mem_0003"]["fingerprint"])


def test_secrets_are_masked_at_their_own_length_unless_revealed(notebook):
    text = f"Deploys use {KEY} for now."
    name = notebook.save(text, metadata={"token": KEY})
    entry = entries()[name]
    assert (entry["text"], entry["masked"]) == (text.replace(KEY, "•" * len(KEY)), True)
    assert KEY in [text[flag["start"] : flag["end"]] for flag in entry["flags"] if flag["kind"] == "secret"]
    assert entries("--reveal")[name]["text"] == text
    for words in (["report"], ["report", "--json"], ["report", "--markdown"], ["approve", name], ["history"]):
        assert KEY[4:12] not in "".join(run(*words)[1:])


@pytest.mark.parametrize(
    "text", [f"Deploys to the staging cluster use {KEY}", "The wifi password is marmalade"]
)
@pytest.mark.parametrize("store", [".claude/agent-memory/planner/MEMORY.md", ".mimi/MEMORY.md"])
def test_a_name_made_from_a_secret_does_not_give_it_away(project, store, text):
    (project / store).parent.mkdir(parents=True)
    (project / store).write_text("")
    said = "".join(run("add", text)[1:]) + run("report", "--json").stdout + run("history").stdout
    assert "marmalade" not in said
    assert KEY[4:12].lower() not in said.lower()


def test_a_mask_is_never_written(notebook):
    name = notebook.save(f"Deploys use {KEY} for now.")
    shown, before = entries()[name]["text"], notebook.path.read_bytes()
    for words in (
        ["edit", name, "--text", f"{shown} Ask Ines."],
        ["merge", "mem_0001", name, "--text", shown],
        ["supersede", name, "--text", shown],
        ["edit", "mem_0001", "--text", shown],
        ["add", shown],
    ):
        assert "mask" in refused(*words)
    assert notebook.path.read_bytes() == before
    done("add", "Receipts show cards as •••• 4242.")
    done("merge", "mem_0001", name)
    assert KEY in notebook.texts()["mem_0001"]


def test_a_deleted_secret_can_still_be_purged(notebook, home):
    name = notebook.save(f"Deploys use {KEY} for now.")
    assert "memtui redact" in done("delete", name)["remarks"][0]
    assert any("Rotate" in remark for remark in done("delete", "--purge", name)["remarks"])
    assert KEY.encode() not in (home / ".memtui" / "ledger.sqlite").read_bytes()


def test_a_weak_password_is_redacted_without_harm_to_the_same_word_elsewhere(notebook):
    other = notebook.save("Staff get marmalade at Christmas.")
    done("redact", name := notebook.save("The wifi password is marmalade"))
    assert notebook.texts()[name] == "The wifi password is [redacted]"
    assert notebook.texts()[other] == "Staff get marmalade at Christmas."


def test_a_purge_leaves_a_twin_whole_and_approved(notebook):
    twin = notebook.save(notebook.texts()["mem_0004"])
    done("approve", twin)
    assert "Not reached: another entry says the same" in done("delete", "--purge", "mem_0004")["remarks"]
    assert (entry_with("label printer")["id"], waiting()) == (twin, {})


def test_add_saves_as_an_agent_would(notebook):
    answer = done("add", "Vans leave at six.", "--type", "decision", "--agent", "codex")
    entry = entries()[answer["id"]]
    assert (entry["state"], entry["type"], entry["agent"]) == ("new", "decision", "codex")
    again = done("add", "Vans leave at six.")
    assert (again["saved"], again["id"]) == (False, answer["id"])


def test_add_goes_to_the_one_store_or_else_to_the_projects(home, project):
    notes = hermes.build_notes(home, project)
    assert done("add", "Vans leave at six.")["store"] == str(notes)
    hermes.build_profile(home, project)
    assert done("add", "Orders close at noon.")["store"] == str(project / ".agent_memory" / "store.json")


@pytest.mark.parametrize(
    ("name", "file"), [("new/memories.json", "new/memories.json"), ("new", "new/.agent_memory/store.json")]
)
def test_add_creates_a_store_where_the_path_has_none(home, name, file):
    assert "does not exist" in refused("report", "--store", name)
    assert not (home / "new").exists()
    assert done("add", "Vans leave at six.", "--store", name)["store"] == str(home / file)
    assert entry_with("Vans", "--store", name)["state"] == "new"


def test_add_refuses_what_the_owners_model_finds_too_close(project, with_model):
    first = done("add", "The label printer drops jobs that are longer than forty pages.")
    close = done("add", "The label printer drops jobs which are longer than forty pages!")
    assert (close["saved"], close["id"]) == (False, first["id"])
    assert done("add", "The label printer needs new ribbons each spring.")["saved"]


def test_an_added_text_that_resembles_a_removed_one_is_named_by_its_real_id(project):
    (file := project / "CLAUDE.md").write_text("- Weigh crates first.\n- Vans leave at six.\n")
    done("approve", "--all")
    file.write_text("- Weigh crates first.\n")
    answer = done("add", "Vans leave at seven.")
    assert answer["id"] == entry_with("seven")["id"]
    assert answer["id"] in answer["summary"]


def test_undo_says_what_it_undid_and_history_lists_it(notebook):
    done("delete", "mem_0002")
    assert run("undo").stdout == "Undid: deleted mem_0002.\n"
    assert run("redo").stdout == "Redid: deleted mem_0002.\n"
    assert [action["action"] for action in done("history")["history"]] == [
        "redo",
        "undo",
        "delete",
        "approve",
    ]


def test_memory_text_cannot_drive_the_terminal(notebook):
    notebook.save("Orders \x1b[2J close \u202e at \x9b noon \ud83c.")
    for words in (["report"], ["report", "--json"], ["report", "--markdown"]):
        assert not set("\x1b\u202e\x9b\ud83c") & set(run(*words).stdout)
