"""python -m tools.evaluation: how well the detectors and the ranking do."""

import os
import tempfile
from pathlib import Path

from tests.support.environment import model_folder, scratch_environment
from tools.evaluation import pairs, real_pairs, recall, recall_notes, secrets, threats, upkeep

models = model_folder()
with tempfile.TemporaryDirectory() as home:
    os.environ.clear()
    os.environ.update(scratch_environment(Path(home)))
    cache = Path(os.environ["MEMTUI_CACHE"])
    cache.mkdir()
    (cache / "models").symlink_to(models)
    for part in (threats, secrets, pairs, real_pairs, upkeep, recall, recall_notes):
        print(f"\n== {part.__name__.rpartition('.')[2]} ==", flush=True)
        part.report()
