"""Codex's memories in each of its two folders, with a note that waits for consolidation."""

SUMMARY = """\
v1

## User Profile

Runs the night shift at a bakery, and writes its planning tool.

## User preferences

- Flour is weighed in whole grams.
- Answers should be short. [ad-hoc note]

## General Tips

- Run `make proof` before a push.
  - It needs the oven simulator.
- The rye starter is fed at six.

## What's in Memory

### bakehouse

#### 2026-03-02

- rollout_summaries/2026-03-02T04-10-00-Ab3d-ovens.md — Why deck two runs hot; thread_id=KEEPME-0001
"""
NOTE = "extensions/ad_hoc/notes/2026-03-03T05-00-00-salt.md"
ON = "[features]\nmemories = true\n"


def write(folder, summary=SUMMARY, config=ON):
    files = {
        "memory_summary.md": summary,
        NOTE: "Salt is two parts in a hundred.\n",
        "extensions/ad_hoc/instructions.md": "KEEPME\n",
        "rollout_summaries/2026-03-02T04-10-00-Ab3d-ovens.md": "thread_id: KEEPME-0001\n\nDeck two is hot.\n",
        "../config.toml": config,
    }
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(text.encode())
    return folder / "memory_summary.md"


EXAMPLES = {
    "v1": lambda home, project: write(home / ".codex/memories"),
    "v2": lambda home, project: write(home / ".codex/memories_v2"),
}
MALFORMED = {"not-utf8": ("", b"v1\n\n- caf\xe9\n"), "nul": ("", b"v1\n\0\0")}
