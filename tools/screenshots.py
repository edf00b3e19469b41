"""python -m tools.screenshots: makes screenshots/ by pressing keys in the demo, in a real terminal."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.environment import REPOSITORY, model_folder, scratch_environment
from tests.support.picture import picture_of
from tests.support.terminal import MEMTUI, Terminal
from tests.support.tokenizer import install_table

FOLDER = REPOSITORY / "screenshots"
SIZE = (120, 28)

# Each still is (keys, size).
STILLS = {"inbox": ("Gkk", (80, 24)), "reader": ("Gk\r", (100, 28))}
# Each step is (keys, words that must then be on screen, milliseconds there).
REVIEW = [
    ("", "from a web page", 3600),
    ("i", "Where it came from", 3600),
    ("qb", "now found nowhere", 3400),
    ("b", "Restored 1 sentence", 1600),
    ("Gkk", "{+", 3000),
    ("a", "Approved", 2000),
    ("G", "says:", 3200),
    ("a", "Accepted", 1000),
    ("2", "secret", 2000),
    ("X1A", "Review done", 4000),
]


@contextmanager
def demo(size):
    with tempfile.TemporaryDirectory() as home:
        environment = scratch_environment(Path(home)) | {"COLORTERM": "truecolor"}
        environment["TIKTOKEN_CACHE_DIR"] = str(install_table(Path(home, "tiktoken")))
        cache, data = Path(environment["MEMTUI_CACHE"]), Path(environment["MEMTUI_HOME"])
        cache.mkdir()
        data.mkdir()
        (cache / "models").symlink_to(model_folder())
        with Terminal([MEMTUI, "demo"], environment, size, home) as terminal:
            terminal.wait_for("tok")
            terminal.wait_for("from a web page")
            terminal.drain(4)
            yield terminal
            terminal.send("\x11")
            terminal.finish()


def after(terminal, keys, words=""):
    for key in keys:
        terminal.send(key)
        terminal.drain(1.0)
    terminal.wait_for(words, timeout=10)
    assert "has a fault" not in terminal.text, terminal.text
    return picture_of(terminal.screen)


FOLDER.mkdir(exist_ok=True)
for name, (keys, size) in STILLS.items():
    with demo(size) as terminal:
        after(terminal, keys).save(FOLDER / f"{name}.png", optimize=True)
with demo(SIZE) as terminal:
    first, *rest = (after(terminal, keys, words) for keys, words, _ in REVIEW)
first.save(
    FOLDER / "review.gif", save_all=True, append_images=rest, duration=[wait for *_, wait in REVIEW], loop=0
)
