"""Compares `memtui boot --for` with the real clients' requests, on seeded random layouts.

    python -m tools.compare_starts [AGENT...] [--layouts 200] [--first SEED]

It needs the clients that `.ci/run` installs. A layout that differs is kept, and its folder is printed.
"""

import argparse
import os
import shutil
import sys
import tempfile
from pathlib import Path

from memtui.agents.start.agents import AGENTS
from tests.support.environment import scratch_environment
from tests.support.layouts import RandomLayout, compare


def differs(agent: str, seed: int) -> bool:
    home = Path(tempfile.mkdtemp(prefix=f"start-{agent}-{seed}-")).resolve()
    os.environ.clear()
    os.environ.update(scratch_environment(home))
    layout = RandomLayout(seed)
    os.environ.update(layout.variables)
    os.chdir(layout.cwd)
    answer, sent, differences = compare(agent)
    os.chdir(home.parent)
    verdict = f"DIFFERENT in {layout.cwd}" if differences else "same"
    claim = "exact" if answer["exact"] else "approximate"
    print(f"{agent} {seed} {len(sent)} markers, {claim}, {verdict}", *differences, sep="\n  ", flush=True)
    if not differences:
        shutil.rmtree(home)
    return bool(differences)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("agents", nargs="*", default=list(AGENTS), metavar="AGENT")
    parser.add_argument("--layouts", type=int, default=200)
    parser.add_argument("--first", type=int, default=0, metavar="SEED")
    arguments = parser.parse_args()
    seeds, failed = range(arguments.first, arguments.first + arguments.layouts), 0
    for agent in arguments.agents:
        count = sum(differs(agent, seed) for seed in seeds)
        print(f"{agent} {AGENTS[agent].version}: {count} of {len(seeds)} layouts differ", flush=True)
        failed += count
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())
