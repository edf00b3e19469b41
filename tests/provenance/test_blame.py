"""Which run `memtui blame` names for a line, and when it names none."""

import json
import os
import sqlite3
import time
from contextlib import closing

import pytest
from hypothesis import given
from hypothesis import strategies as st

from memtui.agents.transcripts.registry import READERS
from memtui.paths import data_folder
from memtui.provenance.line_filter import search_for
from tests.support.commands import done, entry_with, run
from tests.support.transcripts import ClaudeRun

DOGS = "Dogs travel free on the upper deck."
CATS = "Cats must stay in a carrier."


def part_at(words, name="fares.md"):
    answer = done("blame", name)
    assert "".join(answer["text"][part["start"] : part["end"]] for part in answer["parts"]) == answer["text"]
    at = answer["text"].index(words)
    return next(part for part in answer["parts"] if part["start"] <= at < part["end"])


def author(words, name="fares.md"):
    return (part_at(words, name)["run"] or {}).get("id")


@pytest.fixture
def fares(notes):
    return notes.folder / "fares.md"


def by_hand(path, text):
    path.write_text(f"{path.read_text()}{text}\n")


def test_each_line_names_its_run_prompt_and_what_was_read(fares, project):
    first = ClaudeRun("one", "Look into pets 🐕")
    first.fetch("https://example.com/pets", "Nothing of note.")
    first.call("mcp__desk__ticket", {}, "Nothing.")
    first.call("Bash", {"command": "make routes"})
    first.read(fares)
    first.ask("Note what you found")
    first.append(fares, f"🐕 {DOGS}\n")
    first.fetch("https://example.com/later", "Too late.")
    ClaudeRun("two", "And cats?").append(fares, f"{CATS}\n")
    found = part_at(DOGS)["run"]
    assert (found["agent"], found["id"], found["tool"]) == ("claude-code", "one", "Write")
    assert (found["prompt"], found["certain"]) == ("Note what you found", True)
    assert [tuple(source.values()) for source in found["read_before"]] == [
        ("web", "https://example.com/pets"), ("mcp", "desk/ticket"), ("command", "make routes"),
    ]  # fmt: skip
    assert (author(CATS), author("Fares are kept")) == ("two", None)
    text = run("blame", "fares.md").stdout
    assert '"And cats?"' in text
    assert f"cd {project} && claude --resume two" in text
    assert "No transcript explains this" in text


def test_with_no_transcripts_nothing_is_explained_and_no_file_is_made(fares):
    assert [part["run"] for part in done("blame", "fares.md")["parts"]] == [None]
    assert not (data_folder() / "runs.sqlite").exists()


def test_a_failed_or_unfinished_write_explains_nothing(fares):
    agent, given = ClaudeRun("one", "Pets"), {"file_path": str(fares), "content": DOGS}
    agent.call("Write", given, "refused", failed=True)
    agent.call("Bash", {"command": f"echo '{DOGS}' >> {fares}"}, "denied", failed=True)
    agent.start("Write", given)
    by_hand(fares, DOGS)
    assert author(DOGS) is None


@pytest.mark.parametrize("written", [DOGS.replace("o", "\u043e"), DOGS.lower(), DOGS[:-1], f"Not: {DOGS}"])
def test_a_look_alike_explains_nothing(fares, written):
    ClaudeRun("one", "Pets").append(fares, f"{written}\n")
    fares.write_text(fares.read_text().replace(written, DOGS))
    assert author(DOGS) is None


def test_the_same_words_in_another_file_or_a_forged_origin_explain_nothing(fares, notes, project):
    agent = ClaudeRun("one", "Pets")
    agent.append(notes.folder / "tides.md", f"{DOGS}\n")
    agent.write(project / "fares.md", f"{DOGS}\n")
    agent.call("Bash", {"command": f"grep '{DOGS}' {fares} > /dev/null; echo '{DOGS}'"})
    by_hand(fares, DOGS)
    notes.replace("fares.md", "type: project", "type: project\noriginSessionId: one")
    assert (author(DOGS), author(DOGS, "tides.md")) == (None, "one")


def test_a_line_that_a_run_removed_and_the_person_typed_again_is_not_the_runs(fares):
    ClaudeRun("one", "Pets").append(fares, f"{DOGS}\n")
    ClaudeRun("two", "No pets").replace(fares, f"{DOGS}\n", "")
    by_hand(fares, DOGS)
    assert author(DOGS) is None


def test_of_two_equal_lines_only_the_runs_own_is_its(fares):
    by_hand(fares, "**Why:**\nThe person's reason.")
    ClaudeRun("one", "Pets").append(fares, f"\n{DOGS}\n**Why:**\n")
    assert [(part["run"] or {}).get("id") for part in done("blame", "fares.md")["parts"]] == [None, "one"]


def test_a_subagents_rewrite_gets_only_its_new_lines_and_the_persons_prompt(fares):
    ClaudeRun("one", "Pets").append(fares, f"{DOGS}\n")
    parent = ClaudeRun("two", "Have the clerk check the fares")
    clerk = parent.subagent("clerk")
    clerk.read(fares)
    clerk.append(fares, f"{CATS}\n")
    parent.ask("Something else")
    found = part_at(CATS)["run"]
    assert (found["id"], found["subagent"], found["prompt"]) == (
        "two",
        "clerk",
        "Have the clerk check the fares",
    )
    assert (author(DOGS), author("Fares are kept")) == ("one", None)


@pytest.mark.parametrize("parent_is_kept", [True, False])
def test_a_fork_is_not_credited_with_what_it_copied(fares, parent_is_kept):
    parent, fork = ClaudeRun("parent", "Pets"), ClaudeRun("a-fork")
    parent.append(fares, f"{DOGS}\n")
    records = [json.loads(line) for line in parent.path.read_text().splitlines()]
    copied = [record | {"sessionId": "a-fork", "requestSessionId": "parent"} for record in records]
    fork.path.write_text("".join(json.dumps(record) + "\n" for record in copied))
    fork.append(fares, f"{CATS}\n")
    os.utime(fork.path, (1, 1))  # It is read first.
    if not parent_is_kept:
        parent.path.unlink()
    assert (author(DOGS), author(CATS)) == ("parent", "a-fork")


def test_a_shell_write_is_only_likely(fares):
    ClaudeRun("one", "Pets").call(
        "Bash", {"command": f"cd {fares.parent} && cat >> fares.md <<'END'\n{DOGS}\nEND"}
    )
    by_hand(fares, DOGS)
    assert part_at(DOGS)["run"]["certain"] is False
    assert "likely" in run("blame", "fares.md").stdout


def test_what_the_client_says_in_the_persons_place_is_no_prompt(fares):
    agent = ClaudeRun("one", "Pets")
    agent.ask("A background task is done", promptSource="system")
    agent.ask("A skill's text", isMeta=True)
    agent.append(fares, f"{DOGS}\n")
    assert part_at(DOGS)["run"]["prompt"] == "Pets"


def test_a_half_written_line_is_read_once_it_is_whole(fares):
    agent = ClaudeRun("one", "Pets")
    agent.append(fares, f"{DOGS}\n")
    whole = agent.path.read_bytes()
    agent.path.write_bytes(whole[:-40])
    assert author(DOGS) is None
    with agent.path.open("ab") as file:
        file.write(whole[-40:])
    assert part_at(DOGS)["run"]["prompt"] == "Pets"


def test_a_replaced_transcript_is_read_afresh_and_a_deleted_ones_answers_stay(fares):
    agent = ClaudeRun("one", "Pets")
    agent.append(fares, f"{DOGS}\n")
    before = part_at(DOGS)
    agent.path.write_text("")
    agent.ask("Cats")
    agent.append(fares, f"{CATS}\n")
    agent.ask("Long enough to pass the old end. " * 200)
    assert author(CATS) == "one"
    agent.path.unlink()
    assert part_at(DOGS)["run"] == before["run"]
    assert (data_folder() / "runs.sqlite").stat().st_mode & 0o077 == 0


def bytes_read():
    with open("/proc/self/io") as counts:
        return int(counts.readline().split()[1])


@pytest.mark.skipif(not os.path.exists("/proc/self/io"), reason="needs Linux's count of bytes read")
def test_nothing_is_read_twice_and_summary_reads_no_transcript(fares):
    def cost(*words):
        start = bytes_read()
        done(*words)
        return round((bytes_read() - start) / 8e6)

    done("blame", "fares.md"), done("summary")  # Imports are read too.
    agent = ClaudeRun("one", "Pets")
    for _ in range(8):
        agent.call("Bash", {"command": "make"}, "x" * 1_000_000)
    agent.append(fares, f"{DOGS}\n")
    assert [cost("summary"), cost("blame", "fares.md"), cost("blame", "fares.md")] == [0, 1, 0]
    agent.ask("More")
    assert cost("blame", "fares.md") == 0


def test_damage_of_every_kind_is_skipped(fares):
    agent = ClaudeRun("one", "Pets \ud800")
    with agent.path.open("ab") as file:
        file.write(
            b'\xff\xfe "tool_use" .md\n[1]\n{"type": "novel", "message": ".md"}\n' + b"[" * 99_999 + b"\n"
        )
        file.write(b'{"message": "' + b"x" * 9_000_000 + b'"}\n')
    agent.call("Write", {"file_path": "/nul\0.md", "content": "x"})
    os.mkfifo(agent.path.with_name("pipe.jsonl"))
    agent.append(fares, f"{DOGS}\n")
    assert author(DOGS) == "one"
    (data_folder() / "runs.sqlite").write_bytes(b"not a database" * 100)
    assert author(DOGS) == "one"
    with closing(sqlite3.connect(data_folder() / "runs.sqlite")) as mended:
        assert mended.execute("SELECT count(*) FROM transcripts").fetchone() == (1,)


def test_a_locked_index_does_not_stop_the_report(fares, monkeypatch):
    monkeypatch.setattr("memtui.provenance.run_index._WAIT_SECONDS", 0)
    (agent := ClaudeRun("one", "Pets")).append(fares, f"{DOGS}\n")
    assert author(DOGS) == "one"
    agent.ask("More")
    with closing(sqlite3.connect(data_folder() / "runs.sqlite")) as other:
        other.execute("BEGIN IMMEDIATE")
        result = run("report")
    assert (result.status, "runs.sqlite: cannot be used" in result.stderr) == (0, True)


def test_text_from_a_transcript_cannot_steer_the_terminal_or_the_shell(fares):
    agent = ClaudeRun("--yolo; rm x", "Pets\x1b]0;owned\x07")
    agent.append(fares, f"{DOGS}\n")
    text = run("blame", "fares.md").stdout
    assert "<001B>" in text
    assert "\x1b" not in text
    assert "--resume" not in text


def test_another_config_folder_and_a_link_to_the_file_are_followed(home, project, monkeypatch):
    monkeypatch.setenv("CLAUDE_CONFIG_DIR", str(home / "elsewhere"))
    (project / "CLAUDE.md").write_bytes(b"\xef\xbb\xbf# Ferry\r\n\r\n")
    (home / "link").symlink_to(project)
    ClaudeRun("one", "Pets").append(home / "link/CLAUDE.md", f"- {DOGS}\n")
    (project / "CLAUDE.md").write_bytes((project / "CLAUDE.md").read_bytes().replace(b"\n", b"\r\n"))
    (entry,) = done("report")["entries"]
    assert author(DOGS, entry["id"]) == "one"


def test_a_bullet_is_traced_when_told_logged_and_removed(project):
    rules = project / "CLAUDE.md"
    ClaudeRun("one", "Pets").write(rules, f"- {DOGS}\n- Sail at dawn.\n")
    ClaudeRun("two").told(rules)
    name = entry_with(DOGS)["id"]
    assert done("blame", name)["later_runs"]["told"] == 1
    assert done("log", name)["versions"][0]["run"]["prompt"] == "Pets"
    done("approve", "--all")
    ClaudeRun("three", "No pets").replace(rules, f"- {DOGS}\n", "")
    assert (author(DOGS, name), done("log", name)["versions"][0]["run"]["id"]) == ("one", "three")


@given(st.text(".md\n_", max_size=30).map(str.encode), st.sampled_from([b".md", b"_md.d"]))
def test_both_ways_of_searching_agree(data, needle):
    places = [at for at in range(len(data)) if data.startswith(needle, at)]
    assert search_for(0)(data, needle) == search_for(2**40)(data, needle) == places


def test_a_store_that_is_opened_later_gets_its_prompt_then(fares, project):
    (project / "CLAUDE.md").write_text("- Sail at dawn.\n")
    agent = ClaudeRun("one", "Pets")
    agent.append(fares, f"{DOGS}\n")
    done("report", "--store", project / "CLAUDE.md")
    assert part_at(DOGS)["run"]["prompt"] == "Pets"


def test_the_log_names_the_run_of_each_version(fares):
    for name, old, new in (
        ("one", "bicycle", "tandem"),
        ("two", "tandem", "scooter"),
        (None, "pence", "cents"),
    ):
        agent = ClaudeRun(name or "idle", "Fares")
        agent.clock = time.time
        if name:
            agent.replace(fares, old, new)
        else:
            fares.write_text(fares.read_text().replace(old, new))
        time.sleep(0.002)
        versions = done("log")["versions"]
    assert [(version["run"] or {}).get("id") for version in versions] == [None, "two", "one"]


KEYS = st.sampled_from(
    """type message content attachment files path toolUseResult structuredPatch lines input name id
    payload item changes command parsed_cmd status toolCalls args resultDisplay
    result sessionId cwd tool_use_id""".split()  # noqa: SIM905
)
WORDS = st.sampled_from(
    """user assistant attachment tool_use tool_result Write Edit Bash item_completed FileChange
    CommandExecution session_meta completed gemini success write_file instructions a.md""".split()  # noqa: SIM905
)
VALUES = st.recursive(
    st.none() | st.integers() | WORDS,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(KEYS, inner),
)


@given(st.lists(st.dictionaries(KEYS, VALUES), max_size=3))
def test_no_shape_of_record_breaks_a_reader(home, records):
    for reader in READERS.values():
        reading = reader(home / "a/b/c.jsonl")
        assert all(isinstance(reading.events(json.dumps(record).encode()), list) for record in records)
