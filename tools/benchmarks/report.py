"""python -m tools.benchmarks.report: `memtui report` on a large real project, against release 0.1.0."""

import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from tests.support.environment import REPOSITORY, SHARED, model_folder, scratch_environment
from tools.benchmarks.table import ratio

RELEASE = "18af764"
PROJECT = "cratedigger"


def processor_time(code, home, project):
    """Of one report by the memtui in the folder `code`, the model's process included."""
    environment = {**scratch_environment(home), "PYTHONPATH": str(code)}
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [sys.executable, "-P", "-m", "memtui", "report"]
    subprocess.run(command, env=environment, cwd=project, check=True, capture_output=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def first_and_repeat(code, home):
    lay_out = [sys.executable, SHARED / "corpus" / "lay-out", home, PROJECT]
    project = subprocess.check_output(lay_out, text=True).strip()
    (home / ".memtui-cache").mkdir()
    (home / ".memtui-cache" / "models").symlink_to(model_folder())
    subprocess.run([sys.executable, "-m", "compileall", "-q", code / "memtui"], check=True)
    first, *repeats = (processor_time(code, home, project) for _ in range(6))
    return first, median(repeats)


def report():
    if not SHARED.is_dir():
        print("the report's benchmark needs ../shared/corpus")
        return
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        archive = subprocess.check_output(["git", "archive", "--prefix=release/", RELEASE], cwd=REPOSITORY)
        subprocess.run(["tar", "-x"], input=archive, cwd=folder, check=True)
        then = first_and_repeat(folder / "release", folder / "then")
        now = first_and_repeat(REPOSITORY, folder / "now")
    for name, seconds, baseline, quicker in zip(("first", "repeat"), now, then, (5, 3), strict=True):
        ratio(f"{name} report / release 0.1.0", seconds, baseline, round(1 / quicker, 2))


if __name__ == "__main__":
    report()
