"""Every view, dialog and editor, by its raw bytes, on stores whose every text and name is hostile."""

import os
import re
import sys
import unicodedata

import pytest

from tests.formats.examples import claude_code
from tests.support.commands import done
from tests.support.fake_secrets import Fakes
from tests.support.pottery import rewrite, write_notes
from tests.support.terminal import MEMTUI, Terminal

HOSTILE = (
    "[@click=app.quit]\x1b[777m\x1b]52;c;aGk=\x07\x1b]8;;x\x1b\\\x9b1m\u202e\u2066\u200b\U000e0041\x08EVIL"
)
MARKUP = "[/b] [link=https://example.net]x[/link] &#x202e;"
KEY = Fakes().key()
TEXTS = [
    f"{HOSTILE} {KEY} Pears bruise when they are stacked. {MARKUP}",
    f"{HOSTILE} {KEY} Pears bruise when they are stacked. {MARKUP}",
    f"{KEY} {HOSTILE} The cellar holds 40 crates of cider.",
    f"{KEY} {HOSTILE} The cellar holds 90 crates of cider.",
]
BACK = "\x07"
# Keys, the words that show they have been drawn, and the way back.
TOUR = [
    ("j", "2 of", ""), ("2", "─ Flagged", ""), ("3", "say the same", ""), ("m", "Merge into", BACK),
    ("4", "─ Conflicts", ""), ("5", "─ Fading", ""), ("6", "─ All", ""), ("e", "─ Edit", BACK),
    ("s", "New text in place", BACK), ("n", "New memory", BACK), ("M", "─ Move", "q"), ("T", "─ Type", "q"),
    ("D", "─ Purge", "q"), ("  s", "─ Supersede", "q\x7f"), ("S", "─ Stores", "q"), ("f", "─ Mend", "q"),
    ("rpears", "pears", "\r"), ("t", "memtui's rules", ""), ("w", "✓", ""), ("Q", "─ Saved", "q"),
    ("gp", "Pinned", ""), ("y", "clipboard", ""), ("d", "Deleted", ""), ("7", "─ Action", ""),
    ("j", "2 of", ""), ("G", "Approved", ""), ("u", "Undid", ""),
]  # fmt: skip


def agent_memory(folder):
    def poison(payload):
        for number, entry in enumerate(payload["entries"]):
            entry.update(
                id=f"{number}{HOSTILE}", agent=f"{KEY} {HOSTILE}", metadata={HOSTILE: KEY, KEY: MARKUP}
            )
        payload["entries"][0].update(type=f"{KEY} {HOSTILE}")
        payload["embedder"] = HOSTILE

    return write_notes(folder, [(text, "state", 30 - at) for at, text in enumerate(TEXTS)], change=poison)


def topic_files(folder):
    topics = {
        f"{number}{HOSTILE}.md": f"---\nname: {KEY} {HOSTILE}\ndescription: {KEY} {MARKUP}\n---\n{text}\n"
        for number, text in enumerate(TEXTS)
    }
    index = "".join(f"- [{KEY} {HOSTILE}]({name}) — {KEY} {HOSTILE}\n" for name in topics)
    return claude_code.write(folder / ".claude/agent-memory/pears", {"MEMORY.md": index, **topics})


@pytest.mark.parametrize("build", [agent_memory, topic_files])
def test_nothing_that_acts_and_no_secret_reaches_the_terminal(project, build):
    folder = project / HOSTILE
    store, other, broken = build(folder), folder / "AGENTS.md", write_notes(folder / "old")
    other.write_text(f"# {KEY} {HOSTILE}\n- {MARKUP}\n")
    done("approve", "--all", "--store", broken)
    rewrite(broken, 1, text=TEXTS[0])
    broken.write_text(broken.read_text()[:-9] + HOSTILE)
    with Terminal([MEMTUI, store, other, broken], dict(os.environ), (180, 45), folder) as terminal:
        terminal.wait_for("no model")
        for keys, words, back in TOUR:
            terminal.send(keys)
            terminal.wait_for(words, timeout=20)
            terminal.drain(0.05)
            assert "fault" not in terminal.text.replace("default", "")
            terminal.send(back)
        terminal.send("q")
        assert terminal.finish() == 0
    raw = terminal.raw.decode()
    assert raw.count("EVIL") > 50 and "[link=https://example.net]" in raw and "[@click=app.quit]" in raw
    assert "\x1b[777m" not in raw and "\x1b]52;c;aGk=" not in raw
    rest = re.sub(r"\x1b\[[0-9;?<>$]*[A-Za-z]|\x1b\]52;c;[\w+/=]+\x07|\x1b\]22;\w+\x07|[\r\n]", "", raw)
    assert not {char for char in rest if unicodedata.category(char) in ("Cc", "Cf")}
    assert not re.findall(f".{{0,80}}{KEY[4:12]}.{{0,40}}", rest)


def test_nor_does_a_crash_print_them(project):
    write_notes(project, [(TEXTS[0], "fact", 1)])
    crashing = """
from memtui.cli.main import main
from memtui.ui.widgets.list_pane import ListPane
def draw(self, *size):
    text = self.state.tracked.entry.text
    raise ValueError(text)
ListPane.draw = draw
raise SystemExit(main([]))
"""
    with Terminal([sys.executable, "-c", crashing], dict(os.environ)) as terminal:
        assert terminal.finish() == 1 and terminal.is_restored
    raw = terminal.raw.decode()
    assert "ValueError" in raw and KEY[4:12] not in raw and "\x1b[777m" not in raw and "\u202e" not in raw
