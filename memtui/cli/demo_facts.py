"""The demo's small store of one-line facts, which shows the recall preview ranking and fading them."""

from __future__ import annotations

import json
import time
from typing import NamedTuple

_DAY = 24


class _Fact(NamedTuple):
    hours_old: int
    type: str
    agent: str
    text: str


_EVENING = [
    _Fact(
        120 * _DAY,
        "project",
        "claude-code",
        "shop-api is the order and checkout backend: FastAPI, PostgreSQL 16 and a Redis job queue.",
    ),
    _Fact(96 * _DAY, "decision", "claude-code", "Order timestamps are stored in UTC; convert at the edge."),
    _Fact(90 * _DAY, "decision", "codex", "Prices are integers in cents. Never use floats for money."),
    _Fact(75 * _DAY, "decision", "claude-code", "Deploy only from main, and never without an approval."),
    _Fact(61 * _DAY, "fact", "cursor", "The public API is rate limited to 100 requests a minute."),
    _Fact(58 * _DAY, "fact", "codex", "Run make migrate before starting the API."),
    _Fact(44 * _DAY, "worklog", "codex", "Split the cart module; coupon rules now have their own tests."),
    _Fact(33 * _DAY, "fact", "cursor", "Staging uses the small database, so load tests there mean nothing."),
    _Fact(
        30 * _DAY,
        "issue",
        "claude-code",
        "test_refund_window is flaky near midnight because it reads the real clock.",
    ),
    _Fact(6 * _DAY, "state", "codex", "Search is behind the new_search flag while the index warms up."),
]
_NIGHT = [
    _Fact(6, "fact", "codex", "Before starting the API, run make migrate."),
    _Fact(5, "fact", "claude-code", "The public API is rate limited to 600 requests a minute."),
]


def facts_file(now: float, overnight: bool) -> str:
    entries = [
        {
            "id": f"mem_{number:04}",
            "type": fact.type,
            "text": fact.text,
            "metadata": {},
            "created_at": time.strftime(
                "%Y-%m-%dT%H:%M:%S+00:00", time.gmtime(now - fact.hours_old * 3600 - 600)
            ),
            "agent": fact.agent,
        }
        for number, fact in enumerate([*_EVENING, *_NIGHT * overnight], 1)
    ]
    return json.dumps({"format": 2, "embedder": "HashingEmbedder", "dim": 512, "entries": entries}, indent=2)
