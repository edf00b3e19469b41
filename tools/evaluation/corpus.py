"""The real memory in ../shared/corpus, split by project into a part to tune on and a part held out."""

import json
from functools import cache

from tests.support.environment import SHARED

CORPUS = SHARED / "corpus"
HELD_OUT = {
    "1morr+FMP", "40min+flocus", "AdielMag+ClashUp", "AlexSergey+opensa", "InfernalRabbit+compose-envkit",
    "baddenboy12+GroundWork", "brianbartilet+harqis-work", "cavo789+blog", "tomdowns+cbatool",
}  # fmt: skip


@cache
def projects(held_out=False):
    """Each project's record, by name: `files` maps a path to its text, and `paths` lists what git tracks."""
    files = sorted((CORPUS / "projects").glob("*.json"))
    return {file.stem: json.loads(file.read_bytes()) for file in files if (file.stem in HELD_OUT) == held_out}


def labels(held_out=False):
    rows = map(json.loads, (CORPUS / "labels.jsonl").read_text("utf-8").splitlines())
    return [row for row in rows if (row["project"] in HELD_OUT) == held_out]
