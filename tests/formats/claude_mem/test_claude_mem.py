"""claude-mem's database: whose rows are whose, what is refused, and what a secret leaves behind."""

import json
import sqlite3
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.formats.claude_mem import texts
from memtui.workspace.discovery import stores_at
from tests.conformance.specimen import traces
from tests.conformance.test_erasing import KEY, PIECES
from tests.formats.examples.claude_mem import ROWS, insert, observation, session, summary, write_database
from tests.support.commands import done, entry_with, refused, run
from tests.support.stores import serve


def query(path, statement):
    with closing(sqlite3.connect(path)) as connection:
        return connection.execute(statement).fetchall()


def configure(path, **values):
    named = {f"CLAUDE_MEM_{name}": value for name, value in values.items()}
    path.with_name("settings.json").write_text(json.dumps({"env": named}))


def given_ids(path):
    return [hit.entry.id for hit in serve(stores_at(path)[0]).hits]


def test_the_sample_gives_the_timeline_that_claude_mem_gave(shared):
    folder = shared("samples/claude-mem")
    (store,) = stores_at(folder / "data/claude-mem.db/tidepool")
    expected = (folder / "expected-context.txt").read_text().rstrip()
    assert serve(store).text.partition("\n")[2] == expected.partition("\n")[2]


def test_a_project_has_only_its_own_rows_and_the_database_has_a_store_for_each(home, project):
    others = [session("orchard"), observation(9, "Pears ripen late", "orchard")]
    path = write_database(home, [*ROWS, *others])
    assert [entry["id"] for entry in done("report")["entries"] if "Pears" in entry["text"]] == []
    stores = done("stores", "--store", path)["stores"]
    assert [(store["path"], store["entries"]) for store in stores] == [
        (f"{path}/project", 6),
        (f"{path}/orchard", 1),
    ]
    assert [entry["id"] for entry in done("report", "--store", path / "orchard")["entries"]] == ["6"]


def test_the_settings_can_move_the_folder(home, project):
    write_database(home)
    (home / ".claude-mem").rename(home / "elsewhere")
    (home / ".claude-mem").mkdir()
    configure(home / ".claude-mem/claude-mem.db", DATA_DIR="~/elsewhere")
    assert [store["path"] for store in done("stores")["stores"]] == [
        f"{home}/elsewhere/claude-mem.db/project"
    ]


def test_a_worktree_is_given_its_own_rows_and_the_main_checkouts(home, project, monkeypatch):
    rows = [session(), observation(1, "Main")]
    for name in ("project/spring", "project/autumn"):
        rows += [session(name), observation(2, name, name)]
    rows += [session("old"), observation(3, "Merged", "old", merged_into_project="project")]
    path = write_database(home, rows)
    assert given_ids(path) == ["1", "4"]
    (project / ".git/worktrees/spring").mkdir(parents=True)
    (project / ".git/worktrees/spring/gitdir").write_text(f"{home}/spring/.git")
    (home / "spring").mkdir()
    (home / "spring/.git").write_text(f"gitdir: {project}/.git/worktrees/spring")
    monkeypatch.chdir(home / "spring")
    assert given_ids(path) == ["1", "2", "4"]


def test_an_edit_replaces_every_text_column_and_the_search_index_follows(home, project):
    path = write_database(home)
    done("edit", "1", "--text", "Hives are weighed on Fridays\n\n- The scale is in the van")
    assert query(path, "SELECT title, subtitle, narrative, facts FROM observations WHERE id = 1") == [
        ("Hives are weighed on Fridays", None, None, '["The scale is in the van"]')
    ]
    matching = "SELECT rowid FROM observations_fts WHERE observations_fts MATCH '{}'"
    assert [query(path, matching.format(word)) for word in ("Fridays", "tilted")] == [[(1,)], []]


PIECE = st.sampled_from(["wax", "- ", "\n", "\n\n", " ", "Learned: ", "Notes: ", "...", "é" * 150])


@given(st.lists(PIECE, max_size=12).map(lambda pieces: "".join(pieces).strip()).filter(bool))
def test_any_text_reads_back_as_it_was_written(text):
    columns = texts.observation_columns(text)
    assert texts.observation_text(columns).split() == text.split()
    assert len(columns["title"]) <= 203
    assert set(texts.summary_text(texts.summary_columns(text)).split()) - {"Learned:", "Notes:"} == set(
        text.split()
    ) - {"Learned:", "Notes:"}


def test_the_id_of_a_deleted_row_or_of_another_projects_is_never_taken(home, project):
    path = write_database(home, [*ROWS, session("orchard"), observation(9, "Pears ripen late", "orchard")])
    first = done("add", "Gloves are in the van")["id"]
    done("delete", first)
    assert (first, done("add", "Veils are in the van")["id"]) == ("7", "8")
    assert query(path, "SELECT title FROM observations WHERE id = 6") == [("Pears ripen late",)]


@pytest.mark.parametrize(
    ("setting", "reason"),
    [({"CLOUD_SYNC_HUB_URL": "https://hub.example"}, "cloud sync is on"), ({"RUNTIME": "server"}, "server")],
)
def test_it_is_read_only_where_the_memory_lives_elsewhere(home, project, setting, reason):
    path = write_database(home)
    configure(path, **setting)
    assert reason in refused("delete", "1", "--force")
    assert reason in run("stores").stdout
    assert query(path, "SELECT count(*) FROM observations") == [(5,)]


def test_settings_that_cannot_be_read_make_it_read_only(home, project):
    write_database(home).with_name("settings.json").write_text('{"CLAUDE_MEM_CLOUD_SYNC_HUB_URL": "a",}')
    assert "settings.json is not a JSON object" in refused("delete", "1")


def test_a_row_that_was_ever_synced_is_not_written(home, project):
    head = "sync_entity_heads", {"entity_id": "a", "kind": "summary", "origin_local_id": "1"}
    write_database(home, [*ROWS, observation(9, "From the laptop", origin_device_id="laptop"), head])
    for words in (["delete", "6"], ["edit", "6", "--text", "Mine"], ["delete", "S1"]):
        assert "cloud sync" in refused(*words)
    done("delete", "1")


def test_broken_concepts_stop_the_start_and_are_repaired(home, project):
    path = write_database(home, [*ROWS, observation(9, "Wasps rob weak hives", concepts="gotcha, pattern")])
    assert given_ids(path) == []
    done("repair")
    assert given_ids(path)[-1] == "6"


def test_the_preview_says_why_a_row_is_left_out(home, project):
    codex = {"memory_session_id": "theirs"}
    rows = [session(**codex, platform_source="codex"), observation(7, "Theirs", **codex)]
    path = write_database(home, [*ROWS, *rows, observation(8, "Bare", concepts=[]), summary(9, "Next")])
    configure(path, CONTEXT_OBSERVATIONS="4", CONTEXT_SESSION_COUNT="1", MODE="apiary")
    served = serve(stores_at(path)[0])
    assert {left.entry.id: left.why for left in served.left_out} == {
        "1": "not among the newest 4",
        "6": "it is given only to codex",
        "7": "it has no concept that the timeline shows",
        "S1": "not among the newest 1",
    }
    assert "mode 'apiary' was not found" in served.inexact


def test_redact_reaches_prompts_and_tool_calls_and_names_the_vector_copy(home, project):
    path = write_database(home, [session(user_prompt=f"Use {KEY}"), *ROWS[1:]])
    tool_use = "tool_uses", {"tool_input": json.dumps({"command": f"login {KEY}"})}
    leaked = observation(9, "Login works", narrative=f"The token is {KEY}", facts=[f"Token: {KEY}"])
    insert(path, [leaked, tool_use, ("user_prompts", {"prompt_text": f"Use {KEY}"})])
    path.with_name("chroma").mkdir()
    path.with_name("claude-mem.db.bak-upgrade").touch()
    result = run("redact", entry_with("Login works")["id"])
    assert traces(home, *PIECES) == []
    assert query(path, "SELECT prompt_text FROM user_prompts") == [("Use [redacted]",)]
    assert f"Not reached: {path.with_name('chroma')}" in result.stdout + result.stderr
    assert f"Not reached: {path}.bak-upgrade" in result.stdout + result.stderr
