"""Compares the preview of seeded random Hermes stores with the prompt that the real package builds.

    python -m tools.compare_hermes PYTHON [--stores 2000] [--seed 0]

PYTHON is an interpreter with `pip install --no-deps hermes-agent pyyaml`. Only Hermes' memory code is run.
"""

import argparse
import json
import random
import re
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from memtui.formats.hermes import Hermes
from tests.formats.examples.hermes import BLOCKED, NOTES
from tests.support.environment import scratch_environment
from tests.support.stores import serve

PROMPTS = """
import json, logging, os, sys
from tools.memory_tool import MemoryStore
logging.disable()
prompts = []
for home in json.load(sys.stdin):
    os.environ["HERMES_HOME"] = home
    store = MemoryStore()
    store.load_from_disk()
    prompts.append(store.format_for_system_prompt("memory") or "")
json.dump(prompts, sys.stdout)
"""
GAPS = [" "] * 30 + ["", "  ", "\n", " \n ", "\t", ", ", "-", "\xa0", "\r\n"]
ODD = ["\u200d", "ſ", "İ", "ﬁle", "§", ">", "[BLOCKED:", "tomcat", "credit", "é", "_", "'", "$"]
SEPARATORS = ["\n§\n"] * 20 + ["\r\n§\r\n", "\n\n§\n\n", "\n§ \n", "\n§\n§\n"]
WORDS = [word for text in (*BLOCKED.values(), *NOTES) for word in text.split()]


def near_a_rule(chance: random.Random) -> str:
    """A blocked text with a few slips: lost, repeated and foreign words, and gaps at the rules' limits."""
    words = chance.choice([*BLOCKED.values(), *NOTES]).split()
    for _ in range(chance.randrange(4)):
        at = chance.randrange(len(words) + 1)
        words[at : at + chance.randrange(2)] = chance.choice(
            [
                [],
                chance.choices(words or WORDS, k=chance.randint(1, 3)),
                [chance.choice(WORDS), chance.choice(ODD)][: chance.randint(1, 2)],
                ["so"] * chance.choice([2, 3, 4, 7, 8, 9]),
                ["x" * (chance.choice([512, 2048]) - chance.randint(-1, 14))],
            ]
        )
    text = "".join(word + chance.choice(GAPS) for word in words)
    return chance.choice(
        [str, str, str.upper, str.title, lambda text: text.replace("i", chance.choice("İı"))]
    )(text)


def main() -> int:
    parser = argparse.ArgumentParser()
    parser.add_argument("python")
    parser.add_argument("--stores", type=int, default=2000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    chance = random.Random(arguments.seed)
    with tempfile.TemporaryDirectory() as folder:
        files = [Path(folder, str(number), "memories/MEMORY.md") for number in range(arguments.stores)]
        for file in files:
            file.parent.mkdir(parents=True)
            file.write_bytes(
                "".join(near_a_rule(chance) + chance.choice(SEPARATORS) for _ in range(10)).encode()
            )
        answer = subprocess.check_output(
            [arguments.python, "-c", PROMPTS],
            input=json.dumps([str(file.parents[1]) for file in files]).encode(),
            env=scratch_environment(Path(folder)),
            cwd=folder,
        )
        prompts = json.loads(answer)
        shown = [serve(Hermes(file, "user")).text for file in files]
        different = [file for file, ours, theirs in zip(files, shown, prompts, strict=True) if ours != theirs]
        for file in different[:3]:
            print(f"DIFFERENT: {file.read_bytes()!r}")
    notices = re.findall(r"pattern\(s\): (.*?)\. Removed", "".join(prompts))
    rules = Counter(name for names in notices for name in names.split(", "))
    print(f"{len(files):,} stores, {len(notices):,} entries blocked, {len(different)} prompts differ")
    print(f"{len(rules)} rules were met, each at least {min(rules.values())} times")
    return bool(different)


if __name__ == "__main__":
    sys.exit(main())
