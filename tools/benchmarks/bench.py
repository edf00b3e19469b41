"""A scratch project with a large agent-memory store, reviewed but for its newest entries, and scanned."""

import base64
import json
import os
import random
import shutil
import time
from contextlib import chdir, contextmanager
from unittest.mock import patch

import numpy as np

from memtui import HashingEmbedder
from memtui.actions.approve import Approve
from memtui.core import Core
from memtui.detectors import flags
from memtui.workspace.scope import Scope
from tests.support.environment import DOWNLOADS, model_folder, scratch_environment
from tests.support.tokenizer import install_table

IN_INBOX = 100
MOST_REALLY_EMBEDDED = 10_000
"""A larger store would take the model a quarter of an hour: its vectors are sums of word vectors."""

_THINGS = """invoice basket courier refund ledger voucher parcel warehouse tariff session cursor webhook
    schema replica bucket worker router banner locale receipt supplier catalogue thumbnail password export
    forecast roster quota cluster gateway scheduler mailbox template manifest snapshot checksum""".split()  # noqa: SIM905
_KINDS = "service table queue job cache client index report module handler dashboard script".split()  # noqa: SIM905
_DEEDS = "reads rebuilds validates retries archives compresses signs batches mirrors throttles".split()  # noqa: SIM905
_OCCASIONS = (
    "every night", "after each deploy", "on start-up", "when a customer cancels", "before the monthly close",
    "if the upstream times out", "during a failover", "for trial accounts", "once the backlog is empty",
)  # fmt: skip
_TYPES = ("fact", "fact", "fact", "decision", "issue", "project", "state", "worklog")


def sentence(chance):
    def thing():
        return f"{chance.choice(_THINGS)} {chance.choice(_KINDS)}"

    def name():
        return "".join(chance.choice("bdfgklmnprstvz") + chance.choice("aeiou") for _ in range(3))

    first = f"The {name()} {thing()} {chance.choice(_DEEDS)} the {thing()} {chance.choice(_OCCASIONS)}."
    second = f" Its settings are in {name()}_{chance.choice(_THINGS)}, which the {thing()} also uses."
    return first + second * (chance.random() < 0.4)


def record(number, text, kind="fact", age=0.0):
    return {
        "id": f"mem_{number:04}",
        "type": kind,
        "text": text,
        "metadata": {},
        "created_at": time.strftime("%Y-%m-%dT%H:%M:%S+00:00", time.gmtime(time.time() - age)),
        "agent": "codex",
        "embedding": base64.b64encode(HashingEmbedder().embed([text]).astype("<f2").tobytes()).decode(),
    }


class Bench:
    """Vectors are kept between runs in the checkout's .cache; all else is made anew."""

    def __init__(self, size):
        self.size = size
        self.home = DOWNLOADS.resolve() / "benchmark" / f"home-{size}"
        self.project = self.home / "project"
        self.store = self.project / ".agent_memory" / "store.json"
        cache = DOWNLOADS.resolve() / "benchmark" / f"cache-{size}"
        shutil.rmtree(self.home, ignore_errors=True)
        self.store.parent.mkdir(parents=True)
        (self.project / ".git").mkdir()
        if not (cache / "models").exists():
            cache.mkdir(exist_ok=True)
            (cache / "models").symlink_to(model_folder())
        self.environment = scratch_environment(self.home) | {
            "MEMTUI_CACHE": str(cache),
            "TIKTOKEN_CACHE_DIR": str(install_table(cache / "tiktoken")),
            "COLORTERM": "truecolor",
        }
        chance = random.Random(size)
        self.records = [
            record(
                number, sentence(chance), chance.choice(_TYPES), (size - number) / size * 200 * 86_400 + 60
            )
            for number in range(1, size + 1)
        ]
        self.stage().replace(self.store)
        self._review()

    def stage(self):
        """The store's next content, in a file beside it that is ready to be renamed over it."""
        document = {"format": 2, "embedder": "HashingEmbedder", "dim": 512, "entries": self.records}
        staged = self.store.with_suffix(".tmp")
        staged.write_text(json.dumps(document, indent=2))
        return staged

    @contextmanager
    def core(self):
        with (
            patch.dict(os.environ, self.environment, clear=True),
            chdir(self.project),
            Core(Scope([str(self.store)])) as core,
        ):
            core.wait_for_tools()
            yield core

    def _review(self):
        with self.core() as core:
            if self.size > MOST_REALLY_EMBEDDED:
                _stand_in_for_the_model(core)
            core.scan()
            core.run(Approve(core.queues().entries[:-IN_INBOX]))


def _stand_in_for_the_model(core):
    core.scanner.flags.load_cached(core.workspace.open_stores)
    entries = [tracked.entry for tracked in core.queues().entries if not core.queues().is_scanned(tracked)]
    random_state, words = np.random.default_rng(0), {}
    for start in range(0, len(entries), 5000):
        chunk = entries[start : start + 5000]
        matrix = np.zeros((len(chunk), 384), np.float32)
        for row, entry in enumerate(chunk):
            for word in entry.text.split():
                if word not in words:
                    words[word] = random_state.standard_normal(384, np.float32)
                matrix[row] += words[word] * (len(word) > 3)
        core.text_tools.vectors.remember(
            [entry.full_text for entry in chunk], matrix / np.linalg.norm(matrix, axis=1)[:, None]
        )
        found = zip((entry.fingerprint for entry in chunk), flags.flags_of(chunk, ()), strict=True)
        core.scanner.cache.put(flags.version(()) + "+", dict(found))
