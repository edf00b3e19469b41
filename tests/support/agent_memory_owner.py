"""A little agent-memory, written from its description and sharing no code with memtui.

It is the second process of the tests, the judge of what an agent is given, and the benchmark's stand-in:
like agent-memory it decodes, decays and encodes entry by entry, and sorts in numpy. Each format takes only
its own lock.

    python -m tests.support.agent_memory_owner PATH FORMAT NAME COUNT
"""

import base64
import fcntl
import hashlib
import json
import os
import re
import sys
import time
import uuid
from contextlib import contextmanager
from datetime import UTC, datetime
from itertools import pairwise
from pathlib import Path

import numpy as np

DIM = 512
TYPES = {"project", "decision", "issue", "state", "handoff", "worklog", "fact"}
HALF_LIVES = {"state": 7, "handoff": 7, "worklog": 21}
STOP = (
    "a add added an and are as at be but by for from has have if in into is it its like make new of on or "
    "other so sure than that the their then there these they this to up was will with you your"
)
STOP_WORDS = set(STOP.split())
CONFIG = {
    "backend": "hashing",
    "features_version": 1,
    "dim": DIM,
    "normalization": "l2",
    "hash": "blake2b-64",
}
KEYS = ("id", "type", "text", "metadata", "created_at", "agent")
KEYS_3 = (*KEYS, "updated_at", "updated_by", "revision", "status", "superseded_by", "source", "history")


def unit(vector):
    length = np.linalg.norm(vector)
    return vector / length if length else vector


def embed(text):
    words = [word for word in re.findall("[a-z0-9]+", text.lower()) if word not in STOP_WORDS]
    features = words + ["_".join(pair) for pair in pairwise(words)]
    features += [f"#{word}#"[i : i + 3] for word in words for i in range(len(word))]
    vector = np.zeros(DIM, np.float32)
    for feature in features:
        number = int(hashlib.blake2b(feature.encode(), digest_size=8).hexdigest(), 16)
        vector[number % DIM] += 1 if number >= 2**63 else -1
    return unit(vector)


def count_tokens(text):
    return round(len(re.findall(r"\w+|[^\w\s]", text)) * 1.3)


def stamp(now):
    return datetime.fromtimestamp(now, UTC).isoformat(timespec="seconds")


def age_in_days(entry, now):
    try:
        moment = datetime.fromisoformat(entry.get("updated_at") or entry["created_at"])
    except ValueError:
        return 0
    return max(now - (moment if moment.tzinfo else moment.replace(tzinfo=UTC)).timestamp(), 0) / 86400


def check_format_3(entries):
    """Raises AssertionError where the owner would refuse the whole file."""
    json.dumps(entries, allow_nan=False)
    assert len({entry["id"] for entry in entries}) == len(entries)
    for entry in entries:
        assert len(entry["history"]) <= 20
        for state in (entry, *entry["history"]):
            assert state["type"] in TYPES and state["status"] in ("active", "superseded")
            assert all(
                isinstance(state[key], str) for key in ("id", "text", "created_at", "agent", "updated_by")
            )
            assert isinstance(state["metadata"], dict) and isinstance(state["source"], dict)
            assert type(state["revision"]) is int and state["revision"] >= 1
            assert state["status"] == "active" or state["superseded_by"]
        for state in entry["history"]:
            assert (
                state["id"] == entry["id"]
                and "history" not in state
                and state["revision"] < entry["revision"]
            )


class Owner:
    def __init__(self, path, version=2, name="agent"):
        self.path, self.version, self.name = Path(path), version, name
        self.entries, self.matrix, self._seen = [], np.zeros((0, DIM), np.float32), None
        self.reload()

    def _status(self):
        status = self.path.stat() if self.path.exists() else None
        return status and (status.st_mtime_ns, status.st_size, status.st_ino)

    def reload(self):
        if (status := self._status()) == self._seen or status is None:
            return
        payload = json.loads(self.path.read_text("utf-8"))
        same_embedder = (payload["embedder"], payload["dim"]) == ("HashingEmbedder", DIM)
        entries, vectors, defaults = [], [], self._new("", "", "", "")
        for raw in payload["entries"]:
            entries.append({key: raw.get(key, default) for key, default in defaults.items()})
            vectors.append(self._decode(raw.get("embedding") if same_embedder else None, raw["text"]))
        self.matrix = np.array(vectors, np.float32).reshape(len(entries), DIM)
        if self.version == 3:
            check_format_3(entries)
            assert np.isfinite(self.matrix).all()
        self.entries, self._seen = entries, status

    @staticmethod
    def _decode(stored, text):
        if stored is None:
            return embed(text)
        if isinstance(stored, str):
            stored = np.frombuffer(base64.b64decode(stored), np.float16)
        return unit(np.array(stored, np.float32))

    def _new(self, text, kind, entry_id, created):
        values = (entry_id, kind, text, {}, created, self.name, None, "", 1, "active", None, {}, [])
        return dict(zip(KEYS_3 if self.version == 3 else KEYS, values, strict=False))

    def save(self):
        payload = {"format": self.version, "embedder": "HashingEmbedder"}
        payload |= {"embedding_config": CONFIG} if self.version == 3 else {}
        encoded = (base64.b64encode(vector.astype(np.float16).tobytes()).decode() for vector in self.matrix)
        entries = [{**entry, "embedding": code} for entry, code in zip(self.entries, encoded, strict=True)]
        temporary = self.path.with_name(f"{self.path.name}.{os.getpid()}.tmp")
        text = json.dumps({**payload, "dim": DIM, "entries": entries}, indent=2, ensure_ascii=False)
        temporary.write_text(text, "utf-8")
        os.replace(temporary, self.path)
        self._seen = self._status()

    @contextmanager
    def lock(self, wait=10):
        self.path.parent.mkdir(parents=True, exist_ok=True)
        take = self._take_guard if self.version == 3 else self._take_lock_file
        deadline = time.monotonic() + wait
        while not (release := take()):
            if time.monotonic() > deadline:
                raise TimeoutError(f"{self.name} could not lock {self.path}")
            time.sleep(0.02)
        try:
            self.reload()
            yield
        finally:
            release()

    def _take_guard(self):
        guard = open(f"{self.path}.guard", "ab", buffering=0)  # noqa: SIM115 (closing it is the release)
        if not guard.tell():
            guard.write(b"\0")
        try:
            fcntl.flock(guard, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return guard.close()
        return guard.close

    def _take_lock_file(self):
        lock = Path(f"{self.path}.lock")
        try:
            if lock.exists() and time.time() - lock.stat().st_mtime > 60:
                lock.unlink()
            lock.touch(exist_ok=False)
        except (FileExistsError, FileNotFoundError):
            return None
        return lock.unlink

    def _next_id(self):
        if self.version == 3:
            return f"mem_{uuid.uuid4().hex}"
        numbers = [int(entry["id"][4:]) for entry in self.entries if re.fullmatch(r"mem_\d+", entry["id"])]
        return f"mem_{max(numbers, default=0) + 1:04d}"

    def _repeats(self, text, kind, vector):
        if self.version == 2:
            return bool((np.einsum("ij,j", self.matrix, vector) >= 0.97).any())
        active = (entry for entry in self.entries if entry["status"] == "active" and not entry["source"])
        return any(entry["type"] == kind and entry["text"].split() == text.split() for entry in active)

    def write(self, text, kind="fact", now=None):
        """The new id, or None for a duplicate."""
        vector = embed(text)
        with self.lock():
            if self._repeats(text, kind, vector):
                return None
            self.entries.append(self._new(text, kind, self._next_id(), stamp(now or time.time())))
            self.matrix = np.vstack([self.matrix, vector])
            self.save()
            return self.entries[-1]["id"]

    def fill(self, memories):
        """Save a whole store of (text, type, time) at once."""
        ids = (f"mem_{number + 1:0{32 if self.version == 3 else 4}d}" for number in range(len(memories)))
        self.entries = [self._new(text, kind, next(ids), stamp(when)) for text, kind, when in memories]
        self.matrix = np.array([embed(entry["text"]) for entry in self.entries]).reshape(-1, DIM)
        self.path.parent.mkdir(parents=True, exist_ok=True)
        self.save()
        return self

    def _row(self, entry_id):
        return [entry["id"] for entry in self.entries].index(entry_id)

    def update(self, entry_id, text):
        with self.lock():
            entry = self.entries[row := self._row(entry_id)]
            if self.version == 3:
                state = {key: value for key, value in entry.items() if key != "history"}
                entry.update(history=[*entry["history"], state][-20:], revision=entry["revision"] + 1)
                entry.update(updated_at=stamp(time.time()), updated_by=self.name)
            entry["text"], self.matrix[row] = text, embed(text)
            self.save()

    def forget(self, entry_id):
        with self.lock():
            del self.entries[row := self._row(entry_id)]
            self.matrix = np.delete(self.matrix, row, axis=0)
            self.save()

    def line(self, entry):
        label = " · ".join(filter(None, (entry["type"], entry["agent"])))
        if self.version == 2:
            return f"- [{label}] {entry['text']}"
        source, date = entry["source"], (entry["updated_at"] or entry["created_at"])[:10]
        details = (
            entry["id"],
            f"r{entry['revision']}",
            date,
            source.get("path"),
            source.get("commit", "")[:12],
        )
        return f"- [{label}] {entry['text']} ({' · '.join(filter(None, details))})"

    def recall(self, query, now=None, k=5, budget=300, floor=0.15, count=count_tokens):
        """(entry, score) pairs, best first."""
        self.reload()
        now = now or time.time()
        cosines = np.einsum("ij,j", self.matrix, embed(query))
        decays = [
            0.5 ** (age_in_days(entry, now) / half_life)
            if (half_life := HALF_LIVES.get(entry["type"]))
            else 1.0
            for entry in self.entries
        ]
        scores = np.where(cosines > 0, cosines * np.array(decays), cosines)
        hits = []
        for row in np.argsort(-scores):
            entry, score = self.entries[row], float(scores[row])
            if len(hits) == k or score < floor:
                break
            if entry.get("status") == "superseded":
                continue
            if budget is None:
                hits.append((entry, score))
                continue
            entries = [*(hit for hit, _ in hits), entry]
            if self.version == 3:
                cost = count("\n".join(map(self.line, entries)))
            else:
                cost = sum(count(each["text"]) for each in entries)
            if cost <= budget:
                hits.append((entry, score))
        return hits


def distinct_text(name, number):
    """Far enough from every other not to be dropped as a duplicate."""
    return (
        f"{name} note {number}: build {hashlib.sha256(f'{name} {number}'.encode()).hexdigest()[:24]} passed"
    )


if __name__ == "__main__":
    path, version, name, count = sys.argv[1:]
    owner = Owner(path, int(version), name)
    for number in range(int(count)):
        if owner.write(distinct_text(name, number)) is None:
            sys.exit(f"note {number} was dropped as a duplicate")
