import json
import os
import subprocess
import sys
import tempfile
import threading
import time

import pytest
import tiktoken
from hypothesis import given
from hypothesis import strategies as st

from memtui.embeddings import token_table, tokens
from memtui.embeddings.tokens import TokenCounter, estimate
from tests.support.tokenizer import install_table, table_path


def loaded(offline=False):
    counter = TokenCounter(offline)
    counter.load()
    return counter


@pytest.fixture(scope="module")
def both(tmp_path_factory):
    """memtui's counter, and tiktoken's own encoding."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MEMTUI_CACHE", str(tmp_path_factory.mktemp("cache")))
        patch.setenv("TIKTOKEN_CACHE_DIR", str(install_table(tmp_path_factory.mktemp("table"))))
        counter = loaded(offline=True)
        assert counter.exact, "tiktoken would go to the network"
        return counter, tiktoken.get_encoding("cl100k_base")


@pytest.fixture
def host(server, home, monkeypatch):
    """No local table, and a loopback server in place of the real host."""
    monkeypatch.setattr(token_table, "URL", f"{server.url}/table")
    monkeypatch.setattr(tempfile, "tempdir", str(home))
    monkeypatch.delenv("MEMTUI_OFFLINE")
    server.body_for = lambda name: table_path().read_bytes()
    return server


def test_the_estimate_equals_the_owners(shared):
    rows = json.loads(shared("samples/agent-memory/tokens.json").read_text())["counts"]
    assert [estimate(row["text"]) for row in rows] == [row["tokens"] for row in rows]


def test_the_estimate_rounds_halves_to_even():
    assert [estimate("w " * words) for words in (0, 5, 15)] == [0, 6, 20]


@given(st.lists(st.text() | st.sampled_from(["<|endoftext|>", "\ud800", " \n", "it's 12345"])).map("".join))
def test_counts_equal_tiktokens_with_special_tokens_as_plain_text(both, text):
    counter, encoding = both
    assert counter.count(text) == len(encoding.encode(text, disallowed_special=()))


def test_a_long_text_is_counted_exactly_though_in_parts(both):
    counter, encoding = both
    for line in ("Prune the vines,  then water.\n\n    x = 1 \n", "葡萄を剪定する。\n"):
        text = line * (5 * tokens._WINDOW // len(line))
        assert counter.count(text) == len(encoding.encode(text))


def test_a_megabyte_of_one_character_is_counted(both):
    assert both[0].count("a" * 1_000_000) == 125_000
    assert 7000 < both[0].count(" " * 1_000_000) < 8000


def test_counts_turn_exact_once_the_table_is_fetched_and_it_is_fetched_once(host):
    counter, text = TokenCounter(), "antidisestablishmentarianism"
    assert (counter.name, counter.count(text)) == ("estimate", 1)
    counter.load()
    assert (counter.name, counter.count(text)) == ("cl100k_base", 6)
    assert loaded().exact
    assert host.downloads == ["table"]


def test_tiktokens_default_cache_is_used(host, home):
    install_table(home / "data-gym-cache")
    assert loaded().exact
    assert host.downloads == []


def test_offline_asks_nobody(host, monkeypatch):
    assert not loaded(offline=True).exact
    monkeypatch.setenv("MEMTUI_OFFLINE", "1")
    assert not loaded().exact
    assert host.downloads == []


def test_a_wrong_table_is_refused_and_not_asked_for_again_within_the_hour(host, cache):
    host.body_for = lambda name: table_path().read_bytes().replace(b"IQ==", b"Ig==")
    assert not loaded().exact and not loaded().exact
    assert len(host.downloads) == 1
    os.utime(cache / "cl100k_base.failed", (0, time.time() - 3700))
    assert not loaded().exact
    assert len(host.downloads) == 2


def test_a_host_that_never_answers_is_given_up(host, monkeypatch):
    monkeypatch.setattr(token_table, "FETCH_SECONDS", 0.05)
    host.body_for = lambda name: threading.Event().wait()
    assert loaded().name == "estimate"


def test_a_damaged_table_in_a_cache_that_cannot_be_written_is_fetched(host, cache, home, monkeypatch):
    cache.write_text("a file in the folder's place")
    (home / token_table.NAME_IN_TIKTOKEN_CACHE).write_bytes(table_path().read_bytes()[:-9])
    monkeypatch.setenv("TIKTOKEN_CACHE_DIR", str(home))
    assert loaded().exact
    assert host.downloads == ["table"]


def test_importing_loads_nothing_heavy():
    code = "import sys, memtui.embeddings.tokens, memtui.embeddings.vectors; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"numpy", "tiktoken", "fastembed"} & set(modules)
