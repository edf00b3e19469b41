"""The lines that the benchmark prints."""

from statistics import mean, median
from typing import NamedTuple


class Took(NamedTuple):
    wall: float
    processor: float


def _verdict(value, limit, strictly=False):
    if limit is None:
        return ""
    return f"target {limit:g}: {'met' if value < limit or (value == limit and not strictly) else 'MISSED'}"


def ratio(name, seconds, baseline, limit=None):
    times = f"{seconds * 1000:9.1f} ms{baseline * 1000:9.1f} ms"
    print(f"{name:44}{times}{seconds / baseline:7.2f}x  {_verdict(seconds / baseline, limit)}", flush=True)


def compare(name, times, baselines, limit):
    """By the clock, and in processor time, which other work on the machine disturbs less."""
    ratio(name, *(median(took.wall for took in side) for side in (times, baselines)), limit)
    ratio("  in processor time", *(mean(took.processor for took in side) for side in (times, baselines)))


def absolute(name, value, unit, under=None):
    print(f"{name:44}{value:9.1f} {unit:23} {_verdict(value, under, strictly=True)}", flush=True)
