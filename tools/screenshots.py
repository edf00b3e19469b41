"""python -m tools.screenshots: makes screenshots/ by pressing keys in the demo, in a real terminal."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.environment import REPOSITORY, model_folder, scratch_environment
from tests.support.picture import picture_of
from tests.support.terminal import MEMTUI, Terminal
from tests.support.tokenizer import install_table

FOLDER = REPOSITORY / "screenshots"
SIZE = (110, 28)
SAVE = "\x13"

# Each still is (keys, size, settings).
STILLS = {
    "inbox": ("", SIZE, ""),
    "duplicates": ("3", SIZE, ""),
    "conflicts": ("4", SIZE, ""),
    "fading": ("5", SIZE, ""),
    "recall": ("6trhow do we deploy", SIZE, ""),
    "light": ("jj", (80, 24), 'theme = "light"'),
    "narrow": ("", (60, 32), ""),
    "wide": ("6", (200, 40), ""),
}
# Each step is (keys, milliseconds on screen).
REVIEW = [
    ("", 2600), ("d", 1900), ("X", 2200), ("a", 1000), ("3", 1800), ("m", 1500), (SAVE, 900), ("4", 1800),
    ("c", 1000), ("1r", 500), *((word, 350) for word in ("rate ", "lim")), ("it", 1800), ("\tA", 3500),
]  # fmt: skip


@contextmanager
def demo(size, settings=""):
    with tempfile.TemporaryDirectory() as home:
        environment = scratch_environment(Path(home)) | {"COLORTERM": "truecolor"}
        environment["TIKTOKEN_CACHE_DIR"] = str(install_table(Path(home, "tiktoken")))
        cache, data = Path(environment["MEMTUI_CACHE"]), Path(environment["MEMTUI_HOME"])
        cache.mkdir()
        data.mkdir()
        (cache / "models").symlink_to(model_folder())
        (data / "settings.toml").write_text(settings)
        with Terminal([MEMTUI, "demo"], environment, size, home) as terminal:
            terminal.wait_for("tok")
            terminal.drain(4)
            yield terminal
            terminal.send("\x11")
            terminal.finish()


def after(terminal, keys):
    terminal.send(keys)
    terminal.drain(1.2)
    assert "has a fault" not in terminal.text, terminal.text
    return picture_of(terminal.screen)


FOLDER.mkdir(exist_ok=True)
for name, (keys, size, settings) in STILLS.items():
    with demo(size, settings) as terminal:
        after(terminal, keys).save(FOLDER / f"{name}.png", optimize=True)
with demo(SIZE) as terminal:
    first, *rest = (after(terminal, keys) for keys, _ in REVIEW)
first.save(
    FOLDER / "review.gif", save_all=True, append_images=rest, duration=[wait for _, wait in REVIEW], loop=0
)
