"""The installed command in a real pseudo-terminal."""

import base64
import os
import re
import shlex
import shutil
import signal
import subprocess
import sys

import psutil
import pytest

from tests.support.commands import done
from tests.support.pottery import NOTES, write_notes
from tests.support.reviewer import saved, texts
from tests.support.terminal import MEMTUI, Terminal

FIRST = NOTES[0][0]
SAVE = "\x13"


def start(size=(100, 30), **environment):
    terminal = Terminal([MEMTUI], {**os.environ, **environment}, size)
    terminal.wait_for("no model")
    return terminal


def test_a_review_by_keys_while_an_agent_writes(reviewed, agent):
    agent.update("mem_0002", "Glaze orders close on Mondays at noon.")
    with start() as terminal:
        terminal.wait_for("[-Fridays-]{+Mondays+}")
        agent.write("Aprons are washed on Sundays.")
        agent.write("Visitors park behind the bakery.")
        terminal.wait_for("3 to review")
        terminal.send("R")
        terminal.wait_for("2 to review")
        terminal.send("/aprons\re Dry them flat.")
        terminal.wait_for("flat.")
        agent.write("Keys hang by the back door.")
        terminal.wait_for("3 to review")
        terminal.send(SAVE + "\x7f/bakery\rd\x7fy")
        terminal.wait_for("clipboard")
        assert b"\x1b]52;c;" + base64.b64encode(b"Keys hang by the back door.") in terminal.raw
        terminal.send("a")
        terminal.wait_for("Review done")
        terminal.drain(0.5)
        assert terminal.drain(1.2) == 0, "idle, it writes nothing"
        terminal.send("q")
        assert terminal.finish() == 0 and terminal.is_restored
        assert b"1 approved \xc2\xb7 1 edited \xc2\xb7 1 reverted \xc2\xb7 1 deleted" in terminal.raw[-200:]
    added = ["Aprons are washed on Sundays. Dry them flat.", "Keys hang by the back door."]
    assert texts(reviewed) == [text for text, _, _ in NOTES] + added
    assert {entry["state"] for entry in done("report")["entries"]} == {"reviewed"}


def test_ctrl_z_goes_back_to_the_shell_and_fg_returns(store):
    with Terminal(["bash", "--norc", "-i"], {**os.environ, "PS1": "shell> "}) as terminal:
        terminal.send(f"sh -c '{MEMTUI}; echo ended'\r")  # Under a parent, as with `uv run`.
        terminal.wait_for("no model")
        terminal.send("\x1a")
        terminal.wait_for("Stopped")
        assert terminal.raw.rfind(b"\x1b[?1049l") > terminal.raw.rfind(b"\x1b[?1049h")
        done("approve", "mem_0001")
        terminal.send("bg; sleep 0.3; fg\r")
        terminal.wait_for("Back from the shell")
        terminal.wait_for("6 to review")
        terminal.send("a")
        terminal.wait_for("5 to review")
        terminal.send("q")
        terminal.wait_for("ended")


def test_ctrl_z_with_no_shell_says_so_and_goes_on(store):
    with start() as terminal:
        terminal.send("\x1a")
        terminal.wait_for("no shell to go back to; u undoes")
        terminal.send("q")
        assert terminal.finish() == 0 and terminal.is_restored


def test_keys_typed_ahead_in_one_burst_are_taken_in_order(reviewed):
    with start() as terminal:
        terminal.send(f"6ddue\x7f!{SAVE}jTjj\r:history keeps\ru/kiln state\rdrglaze\rpq")
        assert terminal.finish() == 0
    entries = saved(reviewed)
    assert list(entries) == ["mem_0002", "mem_0003", "mem_0005", "mem_0006", "mem_0007"]
    assert entries["mem_0002"]["text"].endswith("noon!") and entries["mem_0003"]["type"] == "decision"
    assert [entry["id"] for entry in done("report")["entries"] if entry["pinned"]] == ["mem_0002"]


def test_wide_characters_and_emoji_keep_the_frames_straight(project):
    wide = [
        "窯は一晩かけて焼き上げます。" * 9,
        "Hot 🔥 glaze ❤️ by 👩‍🎨 " * 6,
        "Cafe\u0301 한국어 ｗｉｄｅ ☀️ " * 9,
    ]
    write_notes(project, [(text, "decision", 1) for text in wide])
    with start((81, 24)) as terminal:
        for keys, words in (("6", "1 of 3"), ("j", "2 of 3"), ("j", "3 of 3"), ("ge", "Edit “")):
            terminal.send(keys)
            terminal.wait_for(words)
            terminal.drain(0.15)
            rows = [terminal.screen.buffer[y] for y in range(3, 22) if terminal.text]
            assert all(row[0].data in "│╭├╰" and row[80].data in "│╮┤╯" for row in rows), terminal.text


@pytest.mark.parametrize("environment", [{"NO_COLOR": "1"}, {"TERM": "xterm"}], ids=["none", "sixteen"])
def test_with_few_colours_or_none_it_is_readable_and_the_cursor_shows(store, environment):
    def cells():
        assert terminal.text
        return [cell for row in terminal.screen.buffer.values() for cell in row.values()]

    with start(**environment) as terminal:
        for keys, words in (("j", "2 of 7"), ("?", "search"), ("?e", "Edit “")):
            terminal.send(keys)
            terminal.wait_for(words)
            terminal.drain(0.15)
            assert not [cell for cell in cells() if cell.data.strip() and cell.fg == cell.bg != "default"]
            marked = "".join(cell.data for cell in cells() if cell.reverse or cell.bg != "default")
            assert ("Next change" if words == "search" else "spring timetable") in marked
        y, line = next(row for row in enumerate(terminal.screen.display) if "wheel course. " in row[1])
        caret = terminal.screen.buffer[y][line.index("course. ") + 7]
        assert caret.reverse or caret.bg != "default"
        terminal.send("\x07rkiln\x1bj/glaze")
        terminal.wait_for("keep filter")
        terminal.drain(0.15)
        assert "› kiln " in terminal.text, "Escape leaves the query, even with a key on its heels"
        caret = terminal.screen.buffer[28][6]
        assert caret.reverse or caret.bg != "default"
        assert not re.search(rb"[\[;][34]8;[25];", terminal.raw), "only the terminal's own palette"
        if "NO_COLOR" in environment:
            assert {(cell.fg, cell.bg) for cell in cells()} == {("default", "default")}


def cut_off(terminal, how):
    """Ends the session, and checks that no process of it is left."""
    children = psutil.Process(terminal.process.pid).children(recursive=True)
    if how == "hang-up":
        terminal.hang_up()
        terminal.process.wait(30)
    else:
        terminal.process.send_signal(signal.SIGTERM)
        assert terminal.finish() == 0 and terminal.is_restored
    assert not psutil.wait_procs(children, timeout=10)[1]


def finish_the_text_left_behind(home):
    with start() as terminal:
        assert "Unsaved text" in terminal.text
        terminal.send(f"z{SAVE}q")
        assert terminal.finish() == 0
    assert not list((home / ".memtui/unsaved").iterdir())


@pytest.mark.parametrize("how", ["hang-up", "SIGTERM"])
@pytest.mark.parametrize("editor", ["inline", "script", "vim"])
def test_a_session_that_is_cut_off_ends_and_its_text_is_offered_again(reviewed, home, how, editor):
    if editor == "vim" and not shutil.which("vim"):
        pytest.skip("vim is not installed")
    typed = f"{FIRST} Vent."
    script = f"import sys, time; open(sys.argv[1], 'w').write({typed!r}); print('Vent.'); time.sleep(60)"
    commands = {"vim": "vim -u NONE -i NONE -N", "script": shlex.join([sys.executable, "-Suc", script])}
    with start(EDITOR=commands.get(editor, "")) as terminal:
        terminal.send("6e Vent." if editor == "inline" else "6E")
        if editor == "vim":
            terminal.wait_for('.md" 1L')
            terminal.send("A Vent.")
        terminal.wait_for("Vent.")
        cut_off(terminal, how)
    assert texts(reviewed)[0] == FIRST
    finish_the_text_left_behind(home)
    assert texts(reviewed)[0] == typed


@pytest.mark.skipif(not shutil.which("vim"), reason="vim is not installed")
def test_vim_gets_the_terminal_and_gives_it_back(reviewed, home):
    with start(EDITOR="vim -u NONE -i NONE -N") as terminal:
        terminal.send("6E")
        terminal.wait_for('.md" 1L')
        terminal.send("A Vent.\x1b:wq\r")
        terminal.wait_for("Edited “")
        terminal.send("jdq")
        assert terminal.finish() == 0 and terminal.is_restored
    assert texts(reviewed)[:2] == [f"{FIRST} Vent.", NOTES[2][0]]
    assert not list((home / ".memtui/unsaved").iterdir())


def test_the_demo_runs_and_leaves_nothing_behind(home, tmp_path):
    with Terminal([MEMTUI, "demo"], {**os.environ, "TMPDIR": str(tmp_path)}) as terminal:
        terminal.wait_for("Flagged 2")
        cut_off(terminal, "hang-up")
    assert not list(tmp_path.iterdir()) and not (home / ".memtui").exists()


def test_with_no_terminal_it_prints_the_report(store):
    result = subprocess.run([MEMTUI], stdin=subprocess.DEVNULL, capture_output=True, text=True, timeout=60)
    assert result.returncode == 0 and "big kiln" in result.stdout
    assert "\x1b" not in result.stdout + result.stderr
