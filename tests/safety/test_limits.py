"""Files past the limits, and things that are no files, get a short refusal from a process with 2 GB."""

import gzip
import json
import os
import resource
import subprocess
import sys
from pathlib import Path

import pytest

from memtui.disk import limits
from memtui.disk.database import file_of
from memtui.formats.gortex import gob
from tests.formats.examples.gortex import gob_stream
from tests.safety.world import EXAMPLES, THOROUGH, core_on
from tests.support.commands import run
from tests.support.patience import no_waiting  # noqa: F401

STORE, GOB, GRAPH = "store.json", "memories.gob.gz", "memory.jsonl"
HERMES, CHAMBER = ".hermes/memories/MEMORY.md", ".config/openchamber/memory.json"
HEADER = '{"format": 2, "embedder": "HashingEmbedder", "dim": 512, "entries": [%s]}'
ENTITY = '{"type":"entity","name":"a","entityType":"b","observations":[%s]}'
MANY = limits.ENTRIES + 1


def listing(value, count):
    return ",".join([value] * count)


def gob_of(count):
    stream = gob_stream()
    return gzip.compress(gob.encode(stream._replace(value={"Entries": [{}] * count})))


def entry(**more):
    return json.dumps({"id": "mem_0001", "type": "fact", "text": "a", **more})


BAD_FILES = {
    "huge JSON": (STORE, 3 * 1024**3),
    "huge Markdown": ("CLAUDE.md", 3 * 1024**3),
    "gzip bomb": (GOB, lambda: gzip.compress(bytes(limits.MIB)) * 3000),
    "gob of empty entries": (GOB, lambda: gob_of(249_000)),
    "deep JSON": (STORE, lambda: HEADER % ("[" * 500_000)),
    "long entry": (STORE, lambda: HEADER % entry(text="a " * limits.ENTRY_CHARS)),
}
if THOROUGH:
    BAD_FILES |= {
        "huge gob": (GOB, 3 * 1024**3),
        "gob of too many entries": (GOB, lambda: gob_of(1_900_000)),
        "deep metadata": (STORE, lambda: HEADER % entry(metadata="@").replace('"@"', "[" * 400 + "]" * 400)),
        "many entries": (STORE, lambda: HEADER % listing(entry(), MANY)),
        "many empty objects": (STORE, lambda: HEADER % listing("{}", 60_000_000)),
        "many numbers": (
            STORE,
            lambda: HEADER % entry(x="@").replace('"@"', f"[{listing('1.5', 50_000_000)}]"),
        ),
        "one wide string": (STORE, lambda: HEADER % entry(text="@").replace("@", "🥐" + "a" * 250_000_000)),
        "many observations": (GRAPH, lambda: ENTITY % listing('"a"', 2_000_000)),
        "many entities": (GRAPH, lambda: (ENTITY % "" + "\n") * MANY),
        "deep graph": (GRAPH, lambda: ENTITY % ("[" * 500_000)),
        "many notes": (HERMES, lambda: "a\n§\n" * 1_000_000),
        "long note": (HERMES, lambda: "a " * limits.ENTRY_CHARS),
        "many records": (CHAMBER, lambda: f'{{"version": 1, "entries": [{listing("{}", 2_000_000)}]}}'),
        "many bullets": ("CLAUDE.md", lambda: "- a\n" * 2_000_000),
        "deep quotes": ("CLAUDE.md", lambda: ">" * 100_000),
        "long line": ("CLAUDE.md", lambda: "[a](" * 2_000_000),
        "many index lines": (".claude/agent-memory/a/MEMORY.md", lambda: "- [a](a.md)\n" * 600_000),
        "many mimi blocks": (".mimi/MEMORY.md", lambda: "## a\n" * 1_500_000),
    }


def capped(*words):
    """The finished process, and the processor seconds that it took."""

    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2)
        resource.setrlimit(resource.RLIMIT_CPU, (60, 60))

    before = os.times()
    command = [sys.executable, "-m", "memtui", *map(str, words)]
    process = subprocess.run(command, capture_output=True, text=True, preexec_fn=cap)
    return process, sum(os.times()[2:4]) - sum(before[2:4])


@pytest.mark.parametrize("case", BAD_FILES)
def test_a_file_past_a_limit(case, home, record_property):
    name, content = BAD_FILES[case]
    path = home / name
    path.parent.mkdir(parents=True, exist_ok=True)
    data = content() if callable(content) else HEADER[:-4]
    path.write_bytes(data if isinstance(data, bytes) else data.encode())
    if isinstance(content, int):
        os.truncate(path, content)
    process, seconds = capped("report", "--store", path)
    path.unlink()
    assert process.returncode == 2
    (message,) = process.stderr.splitlines()
    assert str(path.parent) in message and any(
        word in message for word in ("limit", "nested deeper", "split it")
    ), message
    record_property("processor seconds", round(seconds, 2))


@pytest.mark.parametrize("example", EXAMPLES)
@pytest.mark.parametrize("thing", ["named pipe", "device"])
def test_a_pipe_or_a_device_in_the_place_of_any_file(example, thing, home, project):
    path = EXAMPLES[example](home, project)
    with core_on(path) as core:
        files = sorted({Path(file_of(part)) for part in core.workspace.open_stores[0].snapshot.image})
    for file in files if THOROUGH else files[:1]:
        kept = file.rename(home / "kept")
        os.mkfifo(file) if thing == "named pipe" else file.symlink_to("/dev/zero")
        result = run("report", "--json", "--store", path)
        said = result.stderr + result.stdout
        assert thing in said or "link" in said, f"{file} was passed over in silence"
        for words in (["add", "Pears bruise.", "--force"], ["restore"], ["boot"]):
            assert run(*words, "--store", path).status in (0, 2)
        assert file.is_fifo() if thing == "named pipe" else file.is_char_device()
        kept.replace(file)
